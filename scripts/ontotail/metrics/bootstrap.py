"""Binned and micro metrics of one model, with bootstrap samples of the test set.

docs/methods.md explains the two departures from a plain percentile interval.
"""

from __future__ import annotations

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
from scipy import sparse

from ontotail.formats.files import replacing
from ontotail.metrics import ranking

BINS = {
    f"{low}-{high}": (low, high)
    for low, high in ((5, 10), (11, 25), (26, 50), (51, 100), (101, 250), (251, 500), (501, 1000))
}


@dataclass(frozen=True)
class Evaluation:
    """In `binned` and `micro`, sample 0 is the test set itself and the rest are resamples."""

    per_label: np.ndarray  # metrics x labels
    binned: np.ndarray  # metrics x bins x samples
    micro: np.ndarray  # metrics x samples
    scored: np.ndarray  # for each bin, how many labels have a positive and a negative

    def save(self, path: Path) -> None:
        with replacing(path) as scratch, scratch.open("wb") as handle:
            np.savez(handle, **vars(self))

    @classmethod
    def load(cls, path: Path) -> Evaluation:
        with np.load(path) as stored:
            return cls(*(stored[field.name] for field in fields(cls)))


def resample_weights(instances: int, samples: int, seed: int) -> np.ndarray:
    """Instances x (1 + samples): ones, then how often each instance is drawn in each sample."""
    chances = np.full(instances, 1 / instances)
    drawn = np.random.default_rng(seed).multinomial(instances, chances, size=samples)
    return np.ascontiguousarray(np.vstack([np.ones(instances), drawn]).T, dtype=np.int32)


def evaluate(
    scores: np.ndarray,
    truth: sparse.csr_array,
    train_positives: np.ndarray,
    samples: int,
    seed: int,
) -> Evaluation:
    """Models evaluated with one `seed` meet the same samples, so their differences are paired."""
    if not np.isfinite(scores).all():
        raise ValueError("scores must be finite")
    weights = resample_weights(len(scores), samples, seed)
    values = ranking.per_label(scores, truth, weights)
    # A label counts as often as its positives are drawn: once in the test set itself, and not
    # at all in a sample that misses them.
    drawn = truth.T @ weights
    counts = np.where(np.isnan(values[0]), 0, drawn / np.maximum(drawn[:, :1], 1))
    members = np.array(
        [(low <= train_positives) & (train_positives <= high) for low, high in BINS.values()]
    )
    mean = sparse.csr_array(members)
    with np.errstate(invalid="ignore"):
        binned = [mean @ (np.nan_to_num(metric) * counts) / (mean @ counts) for metric in values]
    return Evaluation(
        values[:, :, 0],
        np.array(binned),
        ranking.micro(scores, truth, weights),
        (members & (counts[:, 0] > 0)).sum(axis=1),
    )


def interval(samples: np.ndarray, floor: float = 0.0) -> tuple[float, float, float]:
    """The estimate `samples[0]` and its 95% interval, moved by the resamples' own bias."""
    estimate, resampled = samples[0], samples[1:][~np.isnan(samples[1:])]
    if len(resampled) == 0:
        return estimate, np.nan, np.nan
    bounds = estimate + np.quantile(resampled - resampled.mean(), [0.025, 0.975])
    low, high = np.clip(bounds, floor, 1.0)
    return estimate, low, high
