"""All that Stage II and the local precision rates learn from one method's validation scores."""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Self

import numpy as np
from scipy import sparse

from ontotail.dataset import Dataset
from ontotail.formats.files import read_npz, write_npz
from ontotail.methods.two_stage.correction import Correction
from ontotail.methods.two_stage.marginals import Marginals
from ontotail.methods.two_stage.rates import LocalRates
from ontotail.metrics.calls import best_threshold, called
from ontotail.ontology import Dag
from ontotail.scores import AnyScores

_MOST_PAIRS = 15_000_000  # of validation instance and label, in the fit of the marginals
_PARTS = {"rates": LocalRates, "marginals": Marginals, "correction": Correction}


@dataclass(frozen=True)
class StageTwo:
    """It takes scores as instances x `terms`, which are the first columns of a method's scores."""

    terms: np.ndarray  # the vocabulary, then its ancestors if the method scores those
    threshold: float  # a score at or above this is a raw call
    rates: LocalRates
    marginals: Marginals
    correction: Correction

    @classmethod
    def fit(cls, dataset: Dataset, valid: AnyScores, threshold: float | None = None) -> Self:
        """A `threshold` applies to scores and marginals alike. By default each maximises F1."""
        terms = dataset.with_ancestors
        if not np.array_equal(valid.labels[: len(terms)], terms):
            terms = dataset.labels.index
        carried, rows = dataset.carried(terms), dataset.rows("valid")
        truth, training = carried[rows], carried[dataset.training_rows]
        positives = dataset.terms.loc[terms, "train_positives"].to_numpy()
        # A data set in shards holds no training labels, so its network is counted on validation.
        network = Dag.from_edges(terms, dataset.edges), training if training.nnz else truth

        step = len(rows) * len(terms) // _MOST_PAIRS + 1
        blocks = valid.by_instances(len(terms))
        sample = np.vstack([block[-at.start % step :: step].copy() for at, block in blocks])
        marginals = Marginals.fit(*network, positives, sample, truth[::step])
        raw_threshold = threshold or best_threshold(valid, dataset.truth[rows])
        calls = called(valid, len(terms), raw_threshold)
        return cls(
            terms.to_numpy(str),
            raw_threshold,
            LocalRates.fit(valid, truth, positives),
            replace(marginals, threshold=threshold or marginals.threshold),
            Correction.fit(*network, positives, calls, truth),
        )

    def posterior(self, scores: np.ndarray) -> np.ndarray:
        return self.marginals(scores, self.rates(scores))

    def likeliest(self, scores: np.ndarray, seconds: float) -> tuple[sparse.csr_array, np.ndarray]:
        """The MAP, and whether each instance's was proven within `seconds`."""
        return self.correction(sparse.csr_array(scores >= self.threshold), seconds)

    def save(self, path: Path) -> None:
        parts = {
            f"{name}_{field.name}": getattr(getattr(self, name), field.name)
            for name, kind in _PARTS.items()
            for field in fields(kind)
        }
        write_npz(path, terms=self.terms, threshold=self.threshold, **parts)

    @classmethod
    def load(cls, path: Path) -> Self:
        stored = read_npz(path)
        parts = {
            name: kind(*(stored[f"{name}_{field.name}"] for field in fields(kind)))
            for name, kind in _PARTS.items()
        }
        return cls(stored["terms"], float(stored["threshold"]), **parts)
