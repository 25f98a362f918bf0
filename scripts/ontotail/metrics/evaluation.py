"""Every measure of one model on held-out instances."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from ontotail.dataset import Dataset
from ontotail.errors import OntotailError
from ontotail.formats.files import read_npz, write_npz
from ontotail.metrics import binned, ranking, streaming
from ontotail.metrics.bootstrap import Measure
from ontotail.metrics.cafa import Cafa
from ontotail.metrics.calibration import calibration
from ontotail.metrics.organisms import by_organism
from ontotail.scores import AnyScores, Scores, SparseScores, TiledScores

IDENTITY_BINS = {"no hit": 0, "0-20%": 0.2, "20-40%": 0.4, "40-60%": 0.6, "60-100%": 1}


@dataclass(frozen=True)
class Evaluation:
    per_label: np.ndarray  # `ranking.METRICS` x labels
    measures: list[Measure]

    def save(self, path: Path) -> None:
        columns = zip(Measure._fields, zip(*self.measures, strict=True), strict=True)
        write_npz(path, per_label=self.per_label, **{name: np.array(c) for name, c in columns})

    @classmethod
    def load(cls, path: Path) -> Self:
        stored = read_npz(path)
        rows = zip(*(stored[name] for name in Measure._fields), strict=True)
        return cls(stored["per_label"], [Measure(*row) for row in rows])


def evaluate(
    dataset: Dataset,
    scores: AnyScores,
    rows: np.ndarray,
    weights: np.ndarray,
    identity: np.ndarray | None = None,
    organisms: bool = False,
) -> Evaluation:
    """`scores` are for these `rows` of the data set. Terms past the vocabulary count in CAFA only.

    `identity` is each protein's sequence identity to its nearest training protein, or 0 for no hit.
    """
    truth, positives = dataset.truth[rows], dataset.labels["train_positives"].to_numpy()
    size, by_label, parts = len(positives), truth.tocsc(), []
    for columns, values in scores.by_labels(size):
        if not ((values >= 0) & (values <= 1)).all():
            raise OntotailError("a model gave scores that are not between 0 and 1")
        parts.append(ranking.per_label(values, by_label[:, columns], weights))
    per_label = np.concatenate(parts, axis=1)
    measures = [*binned.by_frequency(per_label, truth, positives, weights)]
    measures += pooled_areas(scores, truth, weights)
    if not isinstance(scores, TiledScores):
        cafa = Cafa(dataset, rows, pd.Index(scores.labels))
        tally = cafa.tally(block for _, block in scores.by_instances(len(scores.labels)))
        measures += cafa.measures_of(tally, weights)
        if organisms:
            measures += by_organism(dataset, scores, rows, weights, cafa, tally)
        if identity is not None:
            measures += by_identity(scores, truth, positives, identity[rows], weights)
    aspects = pd.factorize(dataset.labels["namespace"])[0] if organisms else None
    measures += calibration(scores.by_instances(size), truth, weights, aspects)
    return Evaluation(per_label[:, :, 0], measures)


def by_identity(
    scores: Scores | SparseScores,
    truth: sparse.csr_array,
    train_positives: np.ndarray,
    identity: np.ndarray,
    weights: np.ndarray,
) -> Iterator[Measure]:
    """Pooled AP of all labels and of the rare ones, in each bin of sequence `identity`."""
    strata = pd.cut(identity, [-1, *IDENTITY_BINS.values()], labels=list(IDENTITY_BINS))
    labels = {"ap": train_positives >= 0, "rare_ap": train_positives <= binned.RARE}
    for name in IDENTITY_BINS:
        rows = np.flatnonzero(strata == name)
        for metric, chosen in labels.items():
            columns = np.flatnonzero(chosen)
            part = replace(scores, ids=scores.ids[rows], scores=scores.scores[rows][:, columns])
            _, ap = pooled_areas(part, truth[rows][:, columns], weights[rows])
            yield Measure("identity", "", name, metric, len(columns), len(rows), ap.samples)


def pooled_areas(
    scores: AnyScores, truth: sparse.csr_array, weights: np.ndarray
) -> Iterator[Measure]:
    size = truth.shape[1]
    if isinstance(scores, Scores):
        return binned.pooled(scores.scores[:, :size], truth, weights)
    micro = streaming.micro(lambda: scores.by_instances(size), truth, weights)
    return binned.micro_measures(micro, truth)
