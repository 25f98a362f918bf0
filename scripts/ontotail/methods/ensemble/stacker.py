"""The stacker: one small network from the donors' evidence to log-odds, which all terms share.

So a rare term borrows from the rest. It learns from training instances, held out from the donors a
tenth at a time, which gives it several times the examples of the validation set.
"""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ontotail.donors import Donors
from ontotail.errors import OntotailError
from ontotail.methods.ensemble.evidence import Evidence, Features

_EXAMPLES = 7500  # training instances that the stacker learns from; more did not help
_THINNING = 0.25  # a term's pairs are sampled by its frequency to minus this power
_CONSTANT = 1e-4  # a feature with a smaller standard deviation counts as constant
_HIDDEN = 48
_BATCH = 2048
_STEPS = 2000  # at each learning rate
_LEARNING_RATES = (0.01, 0.003, 0.0005)
_PENALTY = 3.0  # L2, over the whole sample, so that it matters only where that is small


@dataclass(frozen=True)
class Stacker:
    """A network with one hidden layer, from `Evidence` to log-odds."""

    # Each feature's range in training, to which it is clipped: a network's answer outside that
    # range is arbitrary, and a related proteome has far closer hits than a paralogue is.
    features: dict[str, list[float]]
    hidden_weights: list[list[float]]  # features x hidden
    hidden_bias: list[float]
    weights: list[float]
    bias: float

    def __call__(self, evidence: Features) -> np.ndarray:
        seen = (evidence[name].clip(low, high) for name, (low, high) in self.features.items())
        columns = np.broadcast_arrays(*seen, np.float32(1))
        first = np.array([*self.hidden_weights, self.hidden_bias], np.float32).T
        second = np.array(self.weights, np.float32)
        # An instance at a time, which stays in the CPU's cache.
        hidden = (first @ np.array(rows) for rows in zip(*columns, strict=True))
        return (
            np.array([second @ np.maximum(values, 0, out=values) for values in hidden]) + self.bias
        )

    def of_pairs(self, evidence: Features) -> np.ndarray:
        """The same, where each feature has one value for each pair of instance and term."""
        size = len(next(iter(evidence.values())))
        rows = {name: np.resize(x, (size // 4096 + 1, 4096)) for name, x in evidence.items()}
        return self(rows).ravel()[:size]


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


def training_sample(donors: Donors, rng: np.random.Generator) -> tuple[list[str], Sample]:
    """The evidence for training instances, each from donors that do not include it."""
    own = rng.permutation(np.flatnonzero(~donors.instances["reference"]))
    size, samples = min(-(-len(own) // 10), _EXAMPLES // 5), []
    for start in range(0, min(len(own), _EXAMPLES - size // 2), size):
        others, held_out = donors.holding_out(np.sort(own[start : start + size]))
        evidence, carriers = Evidence(others), others.carried.sum(axis=0)
        for part in held_out.parts():
            features, rows = evidence(part), held_out.rows[part.rows]
            truth = donors.carried[rows].toarray()
            columns = np.broadcast_arrays(*features.values())
            samples.append(sample_pairs(columns, features["kernel"], truth, carriers, rows, rng))
    return list(features), Sample.joined(samples)


def sample_pairs(
    columns: Sequence[np.ndarray] | np.ndarray,
    estimate: np.ndarray,
    truth: np.ndarray,
    carriers: np.ndarray,
    instances: np.ndarray,
    rng: np.random.Generator,
) -> Sample:
    """Positives and a sample of negatives, each weighted by 1 / its chance of being drawn.

    Common terms are thinned, which needs no weight: both stages know a term's frequency.
    """
    rate = np.where(truth, 1, np.clip(8 * estimate, 0.015, 1))
    thinning = carriers.clip(min=5) ** -_THINNING
    kept = rate * ((carriers > 0) * thinning / thinning.max()).astype(np.float32)
    rows, terms = np.nonzero(rng.random(rate.shape, np.float32) < kept)
    inputs = np.column_stack([column[rows, terms] for column in columns])
    return Sample(inputs, truth[rows, terms], 1 / rate[rows, terms], instances[rows])


def fit_stacker(
    features: list[str], sample: Sample, seed: int, most_epochs: int | None = None
) -> Stacker:
    from sklearn.exceptions import ConvergenceWarning  # `predict` needs no scikit-learn
    from sklearn.neural_network import MLPClassifier
    from sklearn.preprocessing import StandardScaler

    require_both_kinds(sample)
    scaler = StandardScaler().fit(sample.inputs)
    # Scaling a constant feature (the words of unnamed terms) would magnify its rounding errors.
    scaler.scale_[scaler.scale_ < _CONSTANT] = 1
    x, batch = scaler.transform(sample.inputs), min(_BATCH, len(sample.inputs))
    epochs = min(-(-_STEPS * batch // len(x)), most_epochs or _STEPS)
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


def require_both_kinds(sample: Sample) -> None:
    if len(np.unique(sample.truth)) < 2:
        raise OntotailError(
            "the ensemble needs instances that differ in their terms, in training and in validation"
        )
