"""The ensemble: the donors' stacked evidence, blended with its members by logistic regression.

The members have seen the training instances, so the blend is fitted on the validation set. A
validation instance is scored by a blend that did not see it.
"""

from collections.abc import Mapping
from dataclasses import asdict
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import expit, logit

from ontotail.dataset import Dataset
from ontotail.errors import OntotailError
from ontotail.inputs import Inputs
from ontotail.methods.ensemble.evidence import Evidence
from ontotail.methods.ensemble.stacker import (
    Sample,
    Stacker,
    fit_stacker,
    require_both_kinds,
    sample_pairs,
    training_sample,
)
from ontotail.methods.predictor import Job, Predictor

FOLDS = 5  # of the validation set


class Ensemble(Predictor):
    DONOR_DATA = ("labels", "hits", "directions")

    # For each validation instance: the stacker's log-odds, and the blend that did not see it.
    _validation: tuple[np.ndarray, np.ndarray]

    @classmethod
    def fit(cls, dataset: Dataset, job: Job) -> Self:
        self, valid = super().fit(dataset, job), dataset.rows("valid")
        if job.earlier:
            self.state |= {name: job.earlier.state[name] for name in ("stacker", "blend")}
            return self
        if len(valid) < 2 * FOLDS:
            raise OntotailError(
                f"the ensemble needs {2 * FOLDS} validation instances, not {len(valid)}"
            )
        rng = np.random.default_rng(job.seed)
        self.state["stacker"] = asdict(fit_stacker(*training_sample(self.donors, rng), job.seed))

        fold, truth = rng.permutation(len(valid)) % FOLDS, dataset.carried(dataset.training_terms)
        stacked, samples = np.empty((len(valid), self.width), np.float32), []
        for part in dataset.parts("valid"):
            stacked[part.rows] = self._stacked(part)
            x = self._blend_inputs(stacked[part.rows], job.member_scores("valid", part))
            true = truth[valid[part.rows]].toarray()
            samples.append(sample_pairs(x, expit(x[0]), true, self._carriers, part.rows, rng))
        sample = Sample.joined(samples)
        self.state["blend"] = fit_blend(sample).tolist()
        blends = [fit_blend(sample.where(fold[sample.instance] != n)) for n in range(FOLDS)]
        self._validation = stacked, np.array(blends)[fold]
        return self

    def combine(self, inputs: Inputs, members: Mapping[str, np.ndarray]) -> np.ndarray:
        return self._blended(self._stacked(inputs), members, np.array(self.state["blend"]))

    def held_out_part(self, job: Job, split: str, part: Inputs) -> np.ndarray:
        if split != "valid":
            return super().held_out_part(job, split, part)
        stacked, blends = (values[part.rows] for values in self._validation)
        return self._blended(stacked, job.member_scores(split, part), blends)

    @cached_property
    def _evidence(self) -> Evidence:
        return Evidence(self.donors)

    @cached_property
    def _carriers(self) -> np.ndarray:
        return self.donors.carried.sum(axis=0)

    def _stacked(self, inputs: Inputs) -> np.ndarray:
        return Stacker(**self.state["stacker"])(self._evidence(inputs))

    def _blend_inputs(self, stacked: np.ndarray, members: Mapping[str, np.ndarray]) -> np.ndarray:
        """Inputs x instances x terms: each log-odds, alone and times the term's log frequency.

        A member knows the vocabulary only. For a rarer term, the stacker stands in for it.
        """
        logits = [stacked, *(stacked.copy() for _ in members), np.ones_like(stacked)]
        for values, scores in zip(logits[1:], members.values(), strict=False):
            values[:, : scores.shape[1]] = logit(scores.clip(1e-11, 1 - 1e-6))
        frequency = np.log(self._carriers.clip(min=1) / 50, dtype=np.float32) / 2
        return np.array([*logits, *(values * frequency for values in logits)])

    def _blended(
        self, stacked: np.ndarray, members: Mapping[str, np.ndarray], blend: np.ndarray
    ) -> np.ndarray:
        """`blend` holds the weights of the inputs, for all instances or for each."""
        x = self._blend_inputs(stacked, members)
        weights = np.broadcast_to(blend.astype(np.float32), (x.shape[1], len(x)))
        return self.donors.dag.consistent(expit(np.einsum("ipt,pi->pt", x, weights)))


def fit_blend(sample: Sample) -> np.ndarray:
    from sklearn.linear_model import LogisticRegression  # `predict` needs no scikit-learn

    require_both_kinds(sample)
    regression = LogisticRegression(fit_intercept=False, solver="newton-cholesky")
    return regression.fit(sample.inputs.astype(float), sample.truth, sample.weight).coef_[0]
