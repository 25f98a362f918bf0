"""The cross-species ensemble: the stacker, on `Evidence`, trained with organisms held out.

There are two stackers. The `fast` one does without embeddings.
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
from ontotail.methods.species.evidence import Candidates, Evidence
from ontotail.methods.species.holdouts import Holdout, holdouts
from ontotail.methods.species.organisms import Organisms
from ontotail.methods.species.regression import Regression, expanded, expansion, raw_features

MODES = {"full": False, "fast": True}


class CrossSpecies(Predictor):
    DONOR_DATA = ("labels", "directions", "taxa")

    @classmethod
    def fit(cls, dataset: Dataset, job: Job) -> Self:
        self = super().fit(dataset, job)
        for mode, fast in MODES.items():
            raw = raw_features(self.donors.inputs, fast)
            self.arrays |= {f"{mode}.{k}": v for k, v in expansion(raw, fast, job.seed).items()}
            regression = self._regress(mode, raw)
            if job.earlier:
                self.state[mode] = job.earlier.state[mode]
            else:
                names, sample = self.examples(dataset, mode, regression, job.seed)
                self.state[mode] = asdict(fit_stacker(names, sample, job.seed))
        return self

    def adopt_donors(self) -> None:
        for mode, fast in MODES.items():
            self._regress(mode, raw_features(self.donors.inputs, fast))

    def score(self, inputs: Inputs) -> np.ndarray:
        mode = "fast" if inputs.directions is None else "full"
        found = self._candidates(self._evidence, inputs, mode, self.arrays[f"{mode}.weights"])
        return self.scores_of(
            len(inputs), found, Stacker(**self.state[mode]).of_pairs(found.features)
        )

    def scores_of(self, size: int, found: Candidates, logits: np.ndarray) -> np.ndarray:
        raw, dag = np.zeros((size, self.width), np.float32), self.donors.dag
        raw[found.rows, found.terms] = expit(logits)
        # Each of these keeps a child at or under its parents, and so does their mean.
        return (dag.raised_to_descendants(raw) + dag.capped_by_ancestors(raw)) / 2

    def examples(
        self, dataset: Dataset, mode: str, regression: Regression, seed: int
    ) -> tuple[list[str], Sample]:
        """The features' names, and pairs of training protein and term with their truth."""
        rng, organisms, samples = np.random.default_rng(seed), self._organisms, []
        twin = read_npz(dataset.folder / "inferred.npz")["twin"]
        for holdout in list(holdouts(organisms, rng))[:: 1 + MODES[mode]]:
            evidence, weights = (
                Evidence(organisms, ~holdout.hidden),
                regression.weights(holdout.hidden),
            )
            for part in self._queries(
                holdout, np.isin(twin, dataset.training_rows[holdout.hidden])
            ).parts():
                found, own = (
                    self._candidates(evidence, part, mode, weights),
                    holdout.queries[part.rows],
                )
                truth = organisms.carried[own].toarray()[found.rows, found.terms]
                known = organisms.annotated[own[found.rows], organisms.aspect[found.terms]]
                # Positives and the likelier negatives, weighted so that probabilities stay true.
                rate = np.where(truth, 1, np.clip(2 * found.support, 0.1, 1)) / 2
                kept = np.flatnonzero(known & (rng.random(len(rate)) < rate))
                inputs = np.column_stack([values[kept] for values in found.features.values()])
                samples.append(
                    Sample(
                        inputs,
                        truth[kept],
                        1 / rate[kept],
                        own[found.rows[kept]] * 8 + organisms.aspect[found.terms[kept]],
                    )
                )
        return list(found.features), Sample.joined(samples)

    def _queries(self, holdout: Holdout, hidden_inferred: np.ndarray) -> Inputs:
        """A hidden donor must not come back as an inferred one."""
        inputs = self.donors.inputs.subset(holdout.queries)
        found = inputs.inferred_hits
        return replace(
            inputs, taxa=holdout.taxa, inferred_hits=found[~hidden_inferred[found["subject"]]]
        )

    def _regress(self, mode: str, raw: np.ndarray) -> Regression:
        """On all donors."""
        regression = Regression(self._organisms, self._expanded(mode, raw))
        self.arrays[f"{mode}.terms"] = regression.terms
        self.arrays[f"{mode}.weights"] = regression.weights(np.zeros(len(raw), bool))
        return regression

    def _expanded(self, mode: str, raw: np.ndarray) -> np.ndarray:
        return expanded(raw, *(self.arrays[f"{mode}.{x}"] for x in ("mean", "spread", "random")))

    def _candidates(
        self, evidence: Evidence, inputs: Inputs, mode: str, weights: np.ndarray
    ) -> Candidates:
        features = self._expanded(mode, raw_features(inputs, MODES[mode]))
        deviations = np.zeros((len(inputs), self.width), np.float32)
        deviations[:, self.arrays[f"{mode}.terms"]] = features @ weights
        return evidence(inputs, deviations, MODES[mode])

    @cached_property
    def _organisms(self) -> Organisms:
        return Organisms(self.donors)

    @cached_property
    def _evidence(self) -> Evidence:
        return Evidence(self._organisms, np.ones(len(self.donors), bool))
