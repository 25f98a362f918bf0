"""The patients' ensemble: their own history, stacked, then blended with the members.

The stacker, which all labels share, reads `History`, and learns from training patients. The members
have seen those, so they join in a logistic regression that is fitted on the validation patients.
A validation patient is scored by a blend that did not see them.
"""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from ontotail.dataset import Dataset
from ontotail.errors import OntotailError
from ontotail.inputs import Inputs
from ontotail.methods.ensemble.ensemble import FOLDS, fit_blend
from ontotail.methods.ensemble.stacker import Sample, Stacker, fit_stacker, sample_pairs
from ontotail.methods.patients.history import History
from ontotail.methods.predictor import Job, Predictor
from ontotail.shards import Shard, Shards

_MOST_PAIRS = 100_000_000  # of patient and label, from which each stage draws its examples
_PAIRS_AT_ONCE = 500_000
_TRAINING_FOLDS = 10
_COUNTED_AT_ONCE = 4096  # patients


class PatientEnsemble(Predictor):
    _validation_blends: np.ndarray  # for each validation patient

    @classmethod
    def fit(cls, dataset: Dataset, job: Job) -> Self:
        self, valid = super().fit(dataset, job), dataset.rows("valid")
        if len(valid) < 2 * FOLDS:
            raise OntotailError(
                f"the ensemble needs {2 * FOLDS} validation patients, not {len(valid)}"
            )
        rng = np.random.default_rng(job.seed)
        self._fit_stacker(dataset, rng, job.seed)

        samples: list[Sample] = []
        truth, share = dataset.truth[valid], _MOST_PAIRS / (len(valid) * self.donors.vocabulary)
        for part in dataset.parts("valid"):
            if not samples or rng.random() < share:
                for rows, x in self._blend_inputs(part, job.member_scores("valid", part)):
                    patients = part.rows[rows]
                    true = truth[patients].toarray()
                    samples.append(
                        sample_pairs(x, expit(x[0]), true, self._positives, patients, rng)
                    )
        sample, fold = Sample.joined(samples), rng.permutation(len(valid)) % FOLDS
        self.state["blend"] = fit_blend(sample).tolist()
        blends = [fit_blend(sample.where(fold[sample.instance] != n)) for n in range(FOLDS)]
        self._validation_blends = np.array(blends)[fold]
        return self

    def combine(self, inputs: Inputs, members: Mapping[str, np.ndarray]) -> np.ndarray:
        return self._blended(inputs, members, np.tile(self.state["blend"], (len(inputs), 1)))

    def held_out_part(self, job: Job, split: str, part: Inputs) -> np.ndarray:
        if split != "valid":
            return super().held_out_part(job, split, part)
        return self._blended(
            part, job.member_scores(split, part), self._validation_blends[part.rows]
        )

    @cached_property
    def _history(self) -> History:
        return History(self.donors.dag, self.donors.vocabulary)

    @cached_property
    def _positives(self) -> np.ndarray:
        return self.donors.terms["train_positives"].to_numpy()[: self.donors.vocabulary]

    def _fit_stacker(self, dataset: Dataset, rng: np.random.Generator, seed: int) -> None:
        """A patient's examples take the labels' rates from training patients in other folds."""
        history, labels, training = self._history, self.donors.vocabulary, dataset.rows("train")
        counts, drawn = np.zeros(()), []
        for shard, places in Shards(dataset.folder).walk(training):
            for rows in _in_parts(places, _COUNTED_AT_ONCE):
                counts = counts + history.counts(shard.bags_of(rows), shard.truth[rows])
            rows = places[rng.random(len(places)) < _MOST_PAIRS / (len(training) * labels)]
            drawn.append((shard.bags_of(rows), shard.truth[rows]))
        patients = Shard(*(sparse.vstack(parts, "csr") for parts in zip(*drawn, strict=True)))
        self.arrays, samples = history.label_features(counts), []
        for fold in np.array_split(
            rng.permutation(len(patients)), min(_TRAINING_FOLDS, len(patients))
        ):
            others = history.label_features(
                counts - history.counts(patients.bags_of(fold), patients.truth[fold])
            )
            for rows in _in_parts(fold, _PAIRS_AT_ONCE // labels + 1):
                x = history.features(patients.bags_of(rows), len(rows), others)
                # A rough risk, so that the negatives most like positives are the ones kept.
                risk = x["had"] + np.exp(x["incidence"]) * np.where(x["days of siblings"], 4, 1)
                columns, truth = np.broadcast_arrays(*x.values()), patients.truth[rows][:, :labels]
                samples.append(
                    sample_pairs(columns, risk, truth.toarray(), self._positives, rows, rng)
                )
        self.state["stacker"] = asdict(fit_stacker(list(x), Sample.joined(samples), seed))

    def _blend_inputs(
        self, inputs: Inputs, members: Mapping[str, np.ndarray]
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """A few patients' rows at a time, with their inputs x patients x labels.

        The inputs are the log-odds of the stacker and of each member, and a constant: each alone,
        times the label's log frequency, and times whether the history has the code.
        """
        labels, stacker = self.donors.vocabulary, Stacker(**self.state["stacker"])
        frequency = np.log(self._positives / 50, dtype=np.float32) / 2
        each = np.arange(inputs.bags.shape[0]).reshape(len(inputs), -1)
        for rows in _in_parts(np.arange(len(inputs)), _PAIRS_AT_ONCE // labels + 1):
            features = self._history.features(
                inputs.bags[each[rows].ravel()], len(rows), self.arrays
            )
            scores = (
                members[name][rows, :labels].clip(1e-11, 1 - 1e-6) for name in sorted(members)
            )
            logits = np.array(
                [stacker(features), *map(logit, scores), np.ones_like(features["had"])], np.float32
            )
            yield rows, np.concatenate([logits, logits * frequency, logits * features["had"]])

    def _blended(
        self, inputs: Inputs, members: Mapping[str, np.ndarray], blends: np.ndarray
    ) -> np.ndarray:
        """`blends` holds the weights of the inputs for each patient.

        A label's ancestor keeps the Bayesian head's score, or takes the label's if that is higher.
        """
        scores = members["bayesian"].copy()
        for rows, x in self._blend_inputs(inputs, members):
            blended = np.einsum("ipt,pi->pt", x, blends[rows].astype(np.float32))
            scores[rows, : self.donors.vocabulary] = expit(blended)
        return self.donors.dag.raised_to_descendants(scores)


def _in_parts(rows: np.ndarray, size: int) -> list[np.ndarray]:
    return np.array_split(rows, -(-len(rows) // size))
