"""The patients' ensemble: a blend of the members with three models that all labels share.

Those three learn from the training patients: the stacker on the patient's own `History` of the
label, `Cooccurrence` with the other codes in the history, and `Recurrence`. The blend is a logistic
regression on the validation patients, since the members have seen the training ones. A validation
patient is scored by a blend that did not see them.
"""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import expit

from ontotail.dataset import Dataset
from ontotail.errors import OntotailError
from ontotail.inputs import Inputs
from ontotail.methods.ensemble.ensemble import FOLDS, fit_blend
from ontotail.methods.ensemble.evidence import Features
from ontotail.methods.ensemble.stacker import Sample, Stacker, fit_stacker, sample_pairs
from ontotail.methods.patients.cooccurrence import Cooccurrence, fit_cooccurrence
from ontotail.methods.patients.history import History
from ontotail.methods.patients.recurrence import Pairs, Recurrence, fit_recurrence
from ontotail.methods.predictor import Job, Predictor
from ontotail.shards import Shard, Shards, merged_rows

_MOST_PAIRS = 100_000_000  # of patient and label, from which each stage draws its examples
_PAIRS_AT_ONCE = 1_000_000
_TRAINING_FOLDS = 10
_COUNTED_AT_ONCE = 4096  # patients


class PatientEnsemble(Predictor):
    """logit P(label) = sum over inputs k of x_k (a_k + b_k frequency + c_k had)

    `frequency` is the label's, on a log scale, and `had` is 1 if the history has the label. The
    blend's weights are a, then b, then c.
    """

    _validation_blends: np.ndarray  # for each validation patient

    @classmethod
    def fit(cls, dataset: Dataset, job: Job) -> Self:
        self, patients = super().fit(dataset, job), len(dataset.rows("valid"))
        if patients < 2 * FOLDS:
            raise OntotailError(
                f"the ensemble needs {2 * FOLDS} validation patients, not {patients}"
            )
        rng = np.random.default_rng(job.seed)
        self._fit_on_histories(dataset, rng, job.seed)
        self.arrays |= fit_cooccurrence(dataset)._asdict()

        sample, fold = self._blend_sample(dataset, job, rng), rng.permutation(patients) % FOLDS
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

    @cached_property
    def _frequency(self) -> np.ndarray:
        return np.log(self._positives / 50, dtype=np.float32) / 2

    def _fit_on_histories(self, dataset: Dataset, rng: np.random.Generator, seed: int) -> None:
        """The stacker and `Recurrence`. A patient's labels' rates come from the other folds."""
        history, labels = self._history, self.donors.vocabulary
        counts, patients = self._count_and_draw(dataset, rng)
        self.arrays, samples, pairs, recurred = history.label_features(counts), [], [], []
        folds = np.array_split(rng.permutation(len(patients)), min(_TRAINING_FOLDS, len(patients)))
        for fold in folds:
            rates = history.label_features(
                counts - history.counts(patients.bags_of(fold), patients.truth[fold])
            )
            for rows in _in_parts(fold, _PAIRS_AT_ONCE // labels + 1):
                bags, truth = patients.bags_of(rows), patients.truth[rows][:, :labels].toarray()
                x = history.features(bags, len(rows), rates)
                # A rough risk, so that the negatives most like positives are the ones kept.
                risk = x["had"] + np.exp(x["incidence"]) * np.where(x["days of siblings"], 4, 1)
                columns = np.broadcast_arrays(*x.values())
                samples.append(sample_pairs(columns, risk, truth, self._positives, rows, rng))
                had = np.nonzero(x["had"])
                pairs.append(_pairs_at(had, x, merged_rows(bags, len(rows))))
                recurred.append(truth[had])
        self.state["stacker"] = asdict(fit_stacker(list(x), Sample.joined(samples), seed))
        ancestors = self.donors.dag.ancestors[:labels]
        recurrence = fit_recurrence(pairs, np.concatenate(recurred), ancestors, self._positives)
        self.arrays |= recurrence._asdict()

    def _count_and_draw(
        self, dataset: Dataset, rng: np.random.Generator
    ) -> tuple[np.ndarray, Shard]:
        """`History.counts` of all training patients, and a random sample of those patients."""
        training, counts, drawn = dataset.rows("train"), np.zeros(()), []
        share = _MOST_PAIRS / (len(training) * self.donors.vocabulary)
        for shard, places in Shards(dataset.folder).walk(training):
            for rows in _in_parts(places, _COUNTED_AT_ONCE):
                counts = counts + self._history.counts(shard.bags_of(rows), shard.truth[rows])
            rows = places[rng.random(len(places)) < share]
            drawn.append((shard.bags_of(rows), shard.truth[rows]))
        return counts, Shard(*(sparse.vstack(parts, "csr") for parts in zip(*drawn, strict=True)))

    def _blend_sample(self, dataset: Dataset, job: Job, rng: np.random.Generator) -> Sample:
        """Pairs of validation patient and label, with a column for each of the blend's weights."""
        samples: list[Sample] = []
        truth = dataset.truth[dataset.rows("valid")]
        share = _MOST_PAIRS / np.prod(truth.shape)
        for part in dataset.parts("valid"):
            if samples and rng.random() >= share:
                continue
            for rows, x, had in self._blend_inputs(part, job.member_scores("valid", part)):
                patients = part.rows[rows]
                columns = [*x.swapaxes(0, 1), np.broadcast_to(self._frequency, had.shape), had]
                risk, true = expit(columns[0]), truth[patients].toarray()
                samples.append(sample_pairs(columns, risk, true, self._positives, patients, rng))
        sample = Sample.joined(samples)
        x, frequency, had = np.split(sample.inputs, [-2, -1], axis=1)
        return sample._replace(inputs=np.hstack([x, x * frequency, x * had]))

    def _blend_inputs(
        self, inputs: Inputs, members: Mapping[str, np.ndarray]
    ) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """For a few patients at a time: their rows, x as patients x inputs x labels, and `had`."""
        labels, stacker = self.donors.vocabulary, Stacker(**self.state["stacker"])
        bags_of = np.arange(inputs.bags.shape[0]).reshape(len(inputs), -1)
        for rows in _in_parts(np.arange(len(inputs)), _PAIRS_AT_ONCE // labels + 1):
            bags = inputs.bags[bags_of[rows].ravel()]
            features = self._history.features(bags, len(rows), self.arrays)
            scores = (members[x][rows, :labels].clip(1e-11, 1 - 1e-6) for x in sorted(members))
            logits = (np.log(p / (1 - p)) for p in scores)
            x = [stacker(features), *logits, np.ones_like(features["had"])]
            x += self._from_other_codes(features, merged_rows(bags, len(rows)))
            yield rows, np.stack(x, axis=1, dtype=np.float32), features["had"]

    def _from_other_codes(self, features: Features, codes: sparse.csr_array) -> list[np.ndarray]:
        """The scores of `Cooccurrence`, and the logits of `Recurrence` where `had` is 1."""
        cooccurrence = Cooccurrence(*(self.arrays[name] for name in Cooccurrence._fields))
        recurrence = Recurrence(*(self.arrays[name] for name in Recurrence._fields))
        named = {name: features[name] for name in self.state["stacker"]["features"]}
        had, logits = np.nonzero(features["had"] > 0), np.zeros_like(features["had"])
        logits[had] = recurrence.logits(_pairs_at(had, named, codes))
        return [cooccurrence.scores(codes), logits]

    def _blended(
        self, inputs: Inputs, members: Mapping[str, np.ndarray], blends: np.ndarray
    ) -> np.ndarray:
        """`blends` holds the blend's weights for each patient.

        A label's ancestor keeps the Bayesian head's score, or takes the label's if that is higher.
        """
        scores = members["bayesian"].copy()
        weights = blends.reshape(len(blends), 3, -1).astype(np.float32)
        for rows, x, had in self._blend_inputs(inputs, members):
            a, b, c = (weights[rows] @ x).swapaxes(0, 1)
            scores[rows, : self.donors.vocabulary] = expit(a + b * self._frequency + c * had)
        return self.donors.dag.raised_to_descendants(scores)


def _pairs_at(cells: tuple[np.ndarray, ...], features: Features, codes: sparse.csr_array) -> Pairs:
    """`cells` are the pairs' patients and labels, and `codes` is patients x features."""
    columns = [column[cells] for column in np.broadcast_arrays(*features.values())]
    return Pairs(np.column_stack(columns), cells[1], codes[cells[0]])


def _in_parts(rows: np.ndarray, size: int) -> list[np.ndarray]:
    return np.array_split(rows, -(-len(rows) // size))
