"""The cross-species ensemble: the stacker, on `Evidence`, trained with organisms held out.

Its examples are training proteins, scored with their organism or a whole clade hidden; and the
validation proteins, whose own scores come from a stacker that saw none of their organism. There
are two of everything: the `fast` mode does without embeddings.
"""

from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import expit

from ontotail.dataset import Dataset
from ontotail.formats.files import read_npz
from ontotail.inputs import Inputs
from ontotail.methods.ensemble.stacker import Sample, Stacker, fit_stacker
from ontotail.methods.predictor import Job, Predictor
from ontotail.methods.species import regression
from ontotail.methods.species.evidence import Candidates, Evidence
from ontotail.methods.species.holdouts import holdouts
from ontotail.methods.species.organisms import Organisms
from ontotail.methods.transfer.embedding_knn import unit_length

MODES = ("full", "fast")
_FOLDS = 3  # of the validation set
_VALIDATION_PROTEINS = 4500  # the most that serve as examples


class CrossSpecies(Predictor):
    DONOR_DATA = ("labels", "directions", "taxa")

    # The fold of each validation protein, and for each fold the stacker that did not see it.
    _validation: tuple[np.ndarray, list[Stacker]]

    @classmethod
    def fit(cls, dataset: Dataset, job: Job) -> Self:
        self = super().fit(dataset, job)
        self.arrays["axes"] = regression.profile_axes(self._organisms, job.seed)
        for mode in MODES:
            parts = self._parts(self.donors.inputs, mode)
            self.arrays |= {
                f"{mode}.{k}": v for k, v in regression.expansion(parts, job.seed).items()
            }
            fitted = self._regress(mode, parts)
            if job.earlier:
                self.state[mode] = job.earlier.state[mode]
                continue
            names, sample, fold = self.examples(dataset, mode, fitted, job.seed)
            self.state[mode] = asdict(fit_stacker(names, sample, job.seed))
            if mode == "full":
                others = (
                    sample.where(np.append(fold, -1)[sample.instance] != n) for n in range(_FOLDS)
                )
                self._validation = fold, [fit_stacker(names, one, job.seed) for one in others]
        return self

    def adopt_donors(self) -> None:
        for mode in MODES:
            self._regress(mode, self._parts(self.donors.inputs, mode))

    def score(self, inputs: Inputs) -> np.ndarray:
        mode = "fast" if inputs.directions is None else "full"
        found = self.candidates(inputs, mode)
        return self.scores_of(
            len(inputs), found, Stacker(**self.state[mode]).of_pairs(found.features)
        )

    def held_out_part(self, job: Job, split: str, part: Inputs) -> np.ndarray:
        if split != "valid":
            return self.score(part)
        found, (fold, stackers) = self.candidates(part, "full"), self._validation
        logits = [stacker.of_pairs(found.features) for stacker in stackers]
        return self.scores_of(len(part), found, np.choose(fold[part.rows][found.rows], logits))

    def scores_of(self, size: int, found: Candidates, logits: np.ndarray) -> np.ndarray:
        raw, dag = np.zeros((size, self.width), np.float32), self.donors.dag
        raw[found.rows, found.terms] = expit(logits)
        # Each of these keeps a child at or under its parents, and so does their mean.
        return (dag.raised_to_descendants(raw) + dag.capped_by_ancestors(raw)) / 2

    def candidates(
        self,
        inputs: Inputs,
        mode: str,
        evidence: Evidence | None = None,
        weights: np.ndarray | None = None,
    ) -> Candidates:
        """From all donors, unless the `evidence` and regression `weights` of fewer are given."""
        weights = self.arrays[f"{mode}.weights"] if weights is None else weights
        deviations = np.zeros((len(inputs), self.width), np.float32)
        features = self._expanded(mode, self._parts(inputs, mode))
        deviations[:, self.arrays[f"{mode}.terms"]] = features @ weights
        return (evidence or self._evidence)(inputs, deviations, mode == "fast")

    def examples(
        self, dataset: Dataset, mode: str, fitted: regression.Regression, seed: int
    ) -> tuple[list[str], Sample, np.ndarray]:
        """The features' names; pairs of protein and term; and each validation protein's fold.

        A pair's `instance` is its protein's place in the validation set, or -1.
        """
        rng, organisms = np.random.default_rng(seed), self._organisms
        valid = dataset.inputs.subset(dataset.rows("valid"))
        organism, sizes = np.unique(valid.taxa, return_inverse=True, return_counts=True)[1:]
        by_organism = np.argsort(np.argsort(-sizes, kind="stable"))[organism]
        fold = (by_organism if len(sizes) >= _FOLDS else rng.permutation(len(valid))) % _FOLDS

        def scored() -> Iterator[tuple[Candidates, sparse.csr_array, np.ndarray]]:
            """With each protein's terms, and its `instance`."""
            twin = read_npz(dataset.folder / "inferred.npz")["twin"]
            for hidden, queries, taxa in list(holdouts(organisms, rng))[:: 1 + (mode == "fast")]:
                inputs = self.donors.inputs.subset(queries)
                hits, inferred = inputs.hits, inputs.inferred_hits
                # A hidden donor must not come back as an inferred one.
                returns = np.isin(twin[inferred["subject"]], dataset.training_rows[hidden])
                hits, inferred = hits[~hidden[hits["subject"]]], inferred[~returns]
                rest = Evidence(organisms, ~hidden), fitted.weights(hidden)
                for part in replace(inputs, taxa=taxa, hits=hits, inferred_hits=inferred).parts():
                    truth = organisms.carried[queries[part.rows]]
                    yield self.candidates(part, mode, *rest), truth, np.full(len(part), -1)
            # Small organisms get the same share of the examples as large ones, if they can.
            lots = rng.random(len(valid)) * sizes[organism]
            chosen = np.sort(np.argsort(lots)[:_VALIDATION_PROTEINS])
            truth = dataset.carried(self.donors.terms.index)[dataset.rows("valid")[chosen]]
            for part in valid.subset(chosen).parts():
                yield self.candidates(part, mode), truth[part.rows], chosen[part.rows]

        samples = []
        for found, carried, instance in scored():
            true = carried.toarray()[found.rows, found.terms]
            known = (carried @ organisms.telling)[found.rows, organisms.aspect[found.terms]]
            # Half the positives and the likelier negatives, weighted so that probabilities hold.
            rate = np.where(true, 1, np.clip(2 * found.support, 0.1, 1))
            kept = np.flatnonzero(known & (rng.random(len(rate)) < rate / 2))
            inputs = np.column_stack([values[kept] for values in found.features.values()])
            samples.append(Sample(inputs, true[kept], 1 / rate[kept], instance[found.rows[kept]]))
        return list(found.features), Sample.joined(samples), fold

    def _parts(self, inputs: Inputs, mode: str) -> list[np.ndarray]:
        """What the regression reads of each protein."""
        parts = [regression.composition(inputs.sequences)]
        parts.append(regression.homologues_profile(inputs, self._profiles))
        return parts if mode == "fast" else [*parts, inputs.directions]

    def _expanded(self, mode: str, parts: list[np.ndarray]) -> np.ndarray:
        expansion = (self.arrays[f"{mode}.{name}"] for name in ("mean", "spread", "random"))
        return regression.expanded(np.hstack(parts, dtype=np.float32), *expansion)

    def _regress(self, mode: str, parts: list[np.ndarray]) -> regression.Regression:
        """On all donors."""
        fitted = regression.Regression(self._organisms, self._expanded(mode, parts))
        self.arrays[f"{mode}.terms"] = fitted.terms
        self.arrays[f"{mode}.weights"] = fitted.weights(np.zeros(len(self.donors), bool))
        return fitted

    @cached_property
    def _profiles(self) -> np.ndarray:
        """Each donor's terms along the main axes, with a length of one."""
        axes = self.arrays["axes"]
        return unit_length(self._organisms.carried[:, : len(axes)] @ axes)

    @cached_property
    def _organisms(self) -> Organisms:
        return Organisms(self.donors)

    @cached_property
    def _evidence(self) -> Evidence:
        return Evidence(self._organisms, np.ones(len(self.donors), bool))
