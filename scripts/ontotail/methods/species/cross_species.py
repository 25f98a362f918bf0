"""The cross-species ensemble: the stacker, on `Evidence`, trained with organisms held out.

Its examples are training proteins, scored with their organism or a whole clade hidden. There are
two stackers and two regressions. The `fast` mode does without embeddings, which cost more than all
else and add nothing where a protein has a clear homologue.
"""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import expit

from ontotail.dataset import Dataset
from ontotail.inputs import Inputs, unit_length
from ontotail.methods.ensemble.stacker import Sample, Stacker, fit_stacker
from ontotail.methods.predictor import Job, Predictor
from ontotail.methods.species import regression
from ontotail.methods.species.evidence import Candidates, Evidence
from ontotail.methods.species.holdouts import holdouts
from ontotail.methods.species.organisms import Organisms
from ontotail.tasks.protein.hits import SIGNIFICANT

MODES = ("full", "fast")
_REMOTE = 0.3  # a training protein is remote if no significant hit has this identity
_MOST_EPOCHS = 30  # at each learning rate; only a small data set would take more


class CrossSpecies(Predictor):
    SETTINGS: ClassVar[Mapping[str, Any]] = {"embed_below_identity": 0.2}
    DONOR_DATA = ("labels", "directions", "taxa")

    @classmethod
    def fit(cls, dataset: Dataset, job: Job) -> Self:
        self = super().fit(dataset, job)
        self.arrays["axes"] = regression.profile_axes(self._organisms, job.seed)
        fitted = {}
        for mode in MODES:
            parts = self._parts(self.donors.inputs, mode)
            expansion = regression.expansion(parts, job.seed)
            self.arrays |= {f"{mode}.{name}": values for name, values in expansion.items()}
            fitted[mode] = self._regress(mode, parts)
        if job.earlier:
            self.state |= {mode: job.earlier.state[mode] for mode in MODES}
            return self
        names, samples = {}, {mode: list[Sample]() for mode in MODES}
        for mode, features, sample in self._examples(dataset, fitted, job.seed):
            names[mode] = features
            samples[mode].append(sample)
        for mode in MODES:
            stacker = fit_stacker(names[mode], Sample.joined(samples[mode]), job.seed, _MOST_EPOCHS)
            self.state[mode] = asdict(stacker)
        return self

    def adopt_donors(self) -> None:
        for mode in MODES:
            self._regress(mode, self._parts(self.donors.inputs, mode))

    def needs_vectors(self, inputs: Inputs) -> np.ndarray:
        return _without_homologue(inputs, self.settings["embed_below_identity"])

    def score(self, inputs: Inputs) -> np.ndarray:
        embedded = self.needs_vectors(inputs) & (inputs.directions is not None)
        raw = np.zeros((len(inputs), self.width), np.float32)
        for mode, chosen in zip(MODES, (embedded, ~embedded), strict=True):
            if len(part := inputs.subset(np.flatnonzero(chosen))):
                found = self._candidates(part, mode, self._evidence, self.arrays[f"{mode}.weights"])
                log_odds = Stacker(**self.state[mode]).of_pairs(found.features)
                raw[part.rows[found.rows], found.terms] = expit(log_odds)
        return self.donors.dag.consistent(raw)

    def _candidates(
        self, inputs: Inputs, mode: str, evidence: Evidence, weights: np.ndarray
    ) -> Candidates:
        """`weights` are the regression's, from the same donors as the `evidence`."""
        deviations = np.zeros((len(inputs), self.width), np.float32)
        features = self._expanded(mode, self._parts(inputs, mode))
        deviations[:, self.arrays[f"{mode}.terms"]] = features @ weights
        return evidence(inputs, deviations, mode == "fast")

    def _examples(
        self, dataset: Dataset, fitted: Mapping[str, regression.Regression], seed: int
    ) -> Iterator[tuple[str, list[str], Sample]]:
        """A mode, its features' names, and some pairs of training protein and term."""
        rng, organisms = np.random.default_rng(seed), self._organisms
        for hidden, queries, taxa in holdouts(organisms, rng):
            inputs = self.donors.inputs.subset(queries)
            hits, inferred = inputs.hits, inputs.inferred_hits
            # A hidden donor must not come back as an inferred one.
            returns = np.isin(dataset.twins[inferred["subject"]], dataset.training_rows[hidden])
            hits, inferred = hits[~hidden[hits["subject"]]], inferred[~returns]
            inputs = replace(inputs, taxa=taxa, hits=hits, inferred_hits=inferred)
            evidence = Evidence(organisms, ~hidden)
            # The full stacker learns from the remote proteins, and the fast one from the rest.
            # Each also gets half of the other's, so either can score any protein.
            remote, others = _without_homologue(inputs, _REMOTE), np.arange(len(inputs)) % 2 == 0
            for mode, chosen in zip(MODES, (remote, ~remote), strict=True):
                some = inputs.subset(np.flatnonzero(chosen | others))
                weights = fitted[mode].weights(hidden)
                for part in some.parts():
                    found = self._candidates(part, mode, evidence, weights)
                    own = queries[some.rows[part.rows]]
                    yield mode, list(found.features), self._sampled(found, own, rng)

    def _sampled(self, found: Candidates, own: np.ndarray, rng: np.random.Generator) -> Sample:
        """A sample of the pairs, each weighted by 1 / its chance of being drawn.

        `own` is each protein's row among the donors. It counts only where its aspect is annotated.
        """
        organisms = self._organisms
        true = organisms.carried[own].toarray()[found.rows, found.terms]
        known = organisms.annotated[own[found.rows], organisms.aspect[found.terms]]
        rate = np.where(true, 1, np.clip(2 * found.support, 0.1, 1))
        kept = np.flatnonzero(known & (rng.random(len(rate)) < rate / 2))
        values = np.column_stack([values[kept] for values in found.features.values()])
        return Sample(values, true[kept], 1 / rate[kept], own[found.rows[kept]])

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


def _without_homologue(inputs: Inputs, identity: float) -> np.ndarray:
    """Which proteins have no significant hit with at least this identity."""
    hits = inputs.hits
    close = (hits["identity"] >= identity) & (hits["evalue"] <= SIGNIFICANT)
    return np.bincount(hits["query"][close], minlength=len(inputs)) == 0
