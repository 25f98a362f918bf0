"""Bootstrap samples of the test set, and intervals from them."""

from typing import NamedTuple

import numpy as np


class Measure(NamedTuple):
    """One number in a result table."""

    table: str
    namespace: str
    bin: str
    metric: str
    labels: int  # how many were scored
    instances: int
    samples: np.ndarray  # its value on the test set itself, then on each bootstrap sample


def resample_weights(instances: int, samples: int, seed: int) -> np.ndarray:
    """Instances x (1 + samples): ones, then how often each instance is drawn in each sample.

    Models evaluated with one `seed` get the same samples, so their differences are paired.
    """
    uniform = np.full(instances, 1 / instances)
    weights, rng = np.ones((instances, 1 + samples), np.int32), np.random.default_rng(seed)
    for sample in range(1, 1 + samples):
        weights[:, sample] = rng.multinomial(instances, uniform)
    return weights


def interval(samples: np.ndarray) -> tuple[float, float, float]:
    """The estimate and its 95% percentile interval, shifted by (estimate - the samples' mean)."""
    estimate, resampled = samples[0], samples[1:][~np.isnan(samples[1:])]
    if len(resampled) == 0:
        return estimate, np.nan, np.nan
    low, high = estimate + np.quantile(resampled - resampled.mean(), [0.025, 0.975])
    return estimate, low, high
