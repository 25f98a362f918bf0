"""Fitting the ensemble that `stacker.py` describes.

The stacker learns from training instances, held out from the donors a tenth at a time: that gives
it several times the examples of the validation set. The networks have seen those instances, so
they join in the blend, which is fitted on the validation set. A validation instance is scored by a
blend that did not see it.
"""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import NamedTuple

import numpy as np
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from ontotail.dataset import Dataset
from ontotail.errors import OntotailError
from ontotail.methods.donors import Donors, Queries, score_in_parts
from ontotail.methods.ensemble.evidence import Evidence
from ontotail.methods.ensemble.stacker import Ensemble, Stacker
from ontotail.methods.job import Fitted, Job
from ontotail.methods.transfer.kernel import in_directions

FOLDS = 5  # of the validation set
_EXAMPLES = 7500  # training instances that the stacker learns from; more did not help
_THINNING = 0.25  # a term's pairs are sampled by its frequency to minus this power
_CONSTANT = 1e-4  # a feature with less spread is one
_HIDDEN = 48
_BATCH = 2048
_STEPS = 2000  # at each learning rate
_LEARNING_RATES = (0.01, 0.003, 0.0005)
_PENALTY = 3.0  # L2, over the whole sample, so that it matters only where that is small


class Sample(NamedTuple):
    """Pairs of instance and term."""

    inputs: np.ndarray
    truth: np.ndarray
    weight: np.ndarray
    instance: np.ndarray

    @classmethod
    def joined(cls, samples: Iterable["Sample"]) -> "Sample":
        return cls(*map(np.concatenate, zip(*samples, strict=True)))

    def where(self, wanted: np.ndarray) -> "Sample":
        return Sample(*(values[wanted] for values in self))


def fit(dataset: Dataset, job: Job) -> Fitted:
    donors, queries = in_directions(dataset)
    if len(valid := queries["valid"]) < 2 * FOLDS and not job.earlier:
        raise OntotailError(
            f"the ensemble needs {2 * FOLDS} validation instances, not {len(valid)}"
        )
    chance = np.random.default_rng(job.seed)
    stacker = (
        job.earlier["stacker"]
        if job.earlier
        else asdict(fit_stacker(*training_sample(donors, chance), job.seed))
    )
    ensemble = Ensemble(donors, stacker)
    stacked = score_in_parts(dataset, queries, lambda _, part: ensemble.stacked(part))

    def inputs(split: str, part: Queries) -> np.ndarray:
        members = [member[split].scores[part.rows] for member in job.members]
        return ensemble.inputs(stacked[split].scores[part.rows], members)

    if job.earlier:
        blend = np.array(job.earlier["blend"])
    else:
        fold = chance.permutation(len(valid)) % FOLDS
        truth = dataset.carried(dataset.training_terms)[valid.rows]
        carriers = donors.carried.sum(axis=0)
        sample = Sample.joined(
            _sample(x, expit(x[0]), truth[part.rows].toarray(), carriers, part.rows, chance)
            for part in valid.parts()
            for x in [inputs("valid", part)]
        )
        blend = _fit_blend(sample)
        without = np.array(
            [_fit_blend(sample.where(fold[sample.instance] != n)) for n in range(FOLDS)]
        )

    for split, whole in queries.items():
        for part in whole.parts():
            weights = without[fold[part.rows]] if split == "valid" else blend
            stacked[split].scores[part.rows] = ensemble.scores(inputs(split, part), weights)
    return Fitted(stacked, {"stacker": stacker, "blend": blend.tolist()})


def training_sample(donors: Donors, chance: np.random.Generator) -> tuple[list[str], Sample]:
    """The evidence for training instances, each from donors that do not include it."""
    own = chance.permutation(np.flatnonzero(~donors.instances["reference"]))
    size, samples = min(-(-len(own) // 10), _EXAMPLES // 5), []
    for start in range(0, min(len(own), _EXAMPLES - size // 2), size):
        others, held_out = donors.holding_out(np.sort(own[start : start + size]))
        evidence, carriers = Evidence(others), others.carried.sum(axis=0)
        for part in held_out.parts():
            features, rows = evidence(part), held_out.rows[part.rows]
            truth = donors.carried[rows].toarray()
            columns = np.broadcast_arrays(*features.values())
            samples.append(_sample(columns, features["kernel"], truth, carriers, rows, chance))
    return list(features), Sample.joined(samples)


def _sample(
    columns: Sequence[np.ndarray] | np.ndarray,
    guess: np.ndarray,
    truth: np.ndarray,
    carriers: np.ndarray,
    instances: np.ndarray,
    chance: np.random.Generator,
) -> Sample:
    """Positives and the likelier negatives, weighted so that probabilities stay true.

    Common terms are thinned, which needs no weight: both stages know a term's frequency.
    """
    rate = np.where(truth, 1, np.clip(8 * guess, 0.015, 1))
    thinning = carriers.clip(min=5) ** -_THINNING
    kept = rate * ((carriers > 0) * thinning / thinning.max()).astype(np.float32)
    rows, terms = np.nonzero(chance.random(rate.shape, np.float32) < kept)
    inputs = np.column_stack([column[rows, terms] for column in columns])
    return Sample(inputs, truth[rows, terms], 1 / rate[rows, terms], instances[rows])


def fit_stacker(features: list[str], sample: Sample, seed: int) -> Stacker:
    _require_both_kinds(sample)
    scaler = StandardScaler().fit(sample.inputs)
    # Such as the words of terms with no names: scaling would blow its rounding errors up.
    scaler.scale_[scaler.scale_ < _CONSTANT] = 1
    x, batch = scaler.transform(sample.inputs), min(_BATCH, len(sample.inputs))
    epochs = -(-_STEPS * batch // len(x))
    network = MLPClassifier(
        (_HIDDEN,),
        alpha=_PENALTY * batch / len(x),
        batch_size=batch,
        max_iter=epochs,
        n_iter_no_change=epochs * len(_LEARNING_RATES),
        random_state=np.random.RandomState(seed),
        warm_start=True,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for rate in _LEARNING_RATES:
            network.set_params(learning_rate_init=rate).fit(x, sample.truth, sample.weight)
    first, second = network.coefs_[0] / scaler.scale_[:, None], network.coefs_[1][:, 0]
    shift, bias = network.intercepts_[0] - scaler.mean_ @ first, network.intercepts_[1].item()
    ranges = np.column_stack([sample.inputs.min(axis=0), sample.inputs.max(axis=0)]).tolist()
    limits = dict(zip(features, ranges, strict=True))
    return Stacker(limits, first.tolist(), shift.tolist(), second.tolist(), bias)


def _fit_blend(sample: Sample) -> np.ndarray:
    _require_both_kinds(sample)
    regression = LogisticRegression(fit_intercept=False, solver="newton-cholesky")
    return regression.fit(sample.inputs.astype(float), sample.truth, sample.weight).coef_[0]


def _require_both_kinds(sample: Sample) -> None:
    if len(np.unique(sample.truth)) < 2:
        raise OntotailError(
            "the ensemble needs instances that differ in their terms, in training and in validation"
        )
