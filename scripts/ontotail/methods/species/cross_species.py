"""The cross-species ensemble: the stacker, on `Evidence`, trained with organisms held out.

Its examples are training proteins, scored with their organism or a whole clade hidden. There are
two stackers and two regressions: the `fast` mode does without embeddings.
"""

from dataclasses import asdict, replace
from functools import cached_property
from typing import Self

import numpy as np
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
_MOST_EPOCHS = 30  # at each learning rate; only a small data set would take more


class CrossSpecies(Predictor):
    DONOR_DATA = ("labels", "directions", "taxa")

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
            else:
                names, sample = self.examples(dataset, mode, fitted, job.seed)
                self.state[mode] = asdict(fit_stacker(names, sample, job.seed, _MOST_EPOCHS))
        return self

    def adopt_donors(self) -> None:
        for mode in MODES:
            self._regress(mode, self._parts(self.donors.inputs, mode))

    def score(self, inputs: Inputs) -> np.ndarray:
        mode = "fast" if inputs.directions is None else "full"
        found, dag = self.candidates(inputs, mode), self.donors.dag
        raw = np.zeros((len(inputs), self.width), np.float32)
        raw[found.rows, found.terms] = expit(Stacker(**self.state[mode]).of_pairs(found.features))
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
    ) -> tuple[list[str], Sample]:
        """The features' names, and pairs of training protein and term."""
        rng, organisms, samples = np.random.default_rng(seed), self._organisms, []
        twin = read_npz(dataset.folder / "inferred.npz")["twin"]
        for hidden, queries, taxa in list(holdouts(organisms, rng))[:: 1 + (mode == "fast")]:
            inputs = self.donors.inputs.subset(queries)
            hits, inferred = inputs.hits, inputs.inferred_hits
            # A hidden donor must not come back as an inferred one.
            returns = np.isin(twin[inferred["subject"]], dataset.training_rows[hidden])
            hits, inferred = hits[~hidden[hits["subject"]]], inferred[~returns]
            rest = Evidence(organisms, ~hidden), fitted.weights(hidden)
            for part in replace(inputs, taxa=taxa, hits=hits, inferred_hits=inferred).parts():
                found, own = self.candidates(part, mode, *rest), queries[part.rows]
                true = organisms.carried[own].toarray()[found.rows, found.terms]
                known = organisms.annotated[own[found.rows], organisms.aspect[found.terms]]
                # Half the positives and the likelier negatives, weighted to keep probabilities.
                rate = np.where(true, 1, np.clip(2 * found.support, 0.1, 1))
                kept = np.flatnonzero(known & (rng.random(len(rate)) < rate / 2))
                values = np.column_stack([values[kept] for values in found.features.values()])
                samples.append(Sample(values, true[kept], 1 / rate[kept], own[found.rows[kept]]))
        return list(found.features), Sample.joined(samples)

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
