"""AUROC and average precision under many weightings of the instances at once.

Resampling only changes how often each instance counts, so the scores are sorted once and every
bootstrap sample is one column of weights. Ties count as in scikit-learn.
"""

import numpy as np
from numba import njit
from scipy import sparse

METRICS = ("auroc", "ap")


def per_label(scores: np.ndarray, truth: sparse.csr_array, weights: np.ndarray) -> np.ndarray:
    """Metrics x labels x weightings. NaN where a label lacks a positive or a negative.

    `scores` and `truth` are instances x labels; `weights` is instances x weightings, each
    a whole number under 256: as bytes, they stay in the CPU's cache.
    """
    result = np.full((len(METRICS), scores.shape[1], weights.shape[1]), np.nan)
    counts, total = weights.astype(np.uint8), weights.sum(axis=0, dtype=np.int64)
    by_label = zip(np.ascontiguousarray(scores.T), truth.T.toarray(order="C"), strict=True)
    for label, (values, positive) in enumerate(by_label):
        if positive.any():
            result[:, label] = _areas(_ranked(values[:, None], positive[:, None]), counts, total)
    return result


def micro(scores: np.ndarray, truth: sparse.csr_array, weights: np.ndarray) -> np.ndarray:
    """Metrics x weightings, over all (instance, label) pairs pooled."""
    total = scores.shape[1] * weights.sum(axis=0, dtype=np.int64)
    return _areas(_ranked(scores, truth.toarray()), weights.astype(np.uint8), total)


def _ranked(scores: np.ndarray, positive: np.ndarray) -> np.ndarray:
    """The pairs from best to worst, each packed as (rank key: 32 bits, instance: 31, positive: 1).

    Sorting plain integers is several times faster than an argsort, and needs no look-ups after.
    """
    keys = _pack((scores.astype(np.float32, copy=False) + 0.0).view(np.uint32), positive)
    keys.sort()
    return keys


@njit(cache=True)
def _pack(bits: np.ndarray, positive: np.ndarray) -> np.ndarray:
    instances, labels = bits.shape
    keys = np.empty(instances * labels, np.int64)
    for i in range(instances):
        for j in range(labels):
            # IEEE 754 magnitudes order as integers do.
            magnitude = np.int64(bits[i, j] & 0x7FFFFFFF)
            rank = magnitude if bits[i, j] >> 31 else -magnitude
            keys[i * labels + j] = (rank << 32) | (i << 1) | positive[i, j]
    return keys


@njit(cache=True)
def _add(sums: np.ndarray, keys: np.ndarray, weights: np.ndarray, recent: np.ndarray) -> None:
    """Add the keys' instance weights to `sums`, 256 at a time through the 16-bit `recent`."""
    for start in range(0, len(keys), 256):
        for key in keys[start : start + 256]:
            weight = weights[(key & 0xFFFFFFFF) >> 1]
            for s in range(len(recent)):
                recent[s] += weight[s]
        for s in range(len(recent)):
            sums[s] += recent[s]
            recent[s] = 0


@njit(cache=True, error_model="numpy")
def _areas(keys: np.ndarray, weights: np.ndarray, total: np.ndarray) -> np.ndarray:
    """AUROC and AP in one pass down the sorted `keys`. `total` is the weight of all pairs."""
    samples = weights.shape[1]
    seen = np.zeros(samples, np.int64)  # weight at or above the current score
    above = np.zeros(samples, np.int64)  # weight strictly above it
    tied = np.zeros(samples, np.int64)  # positive weight at the current score
    hits = np.zeros(samples, np.int64)  # positive weight at or above it
    ranks = np.zeros(samples)  # sum of the positives' mid-ranks
    precisions = np.zeros(samples)
    recent = np.zeros(samples, np.uint16)
    start = counted = 0  # the keys before `counted` are in `seen`
    while start < len(keys):
        stop, any_positive = start, False
        while stop < len(keys) and keys[stop] >> 32 == keys[start] >> 32:
            any_positive |= keys[stop] & 1 == 1
            stop += 1
        if any_positive:
            _add(seen, keys[counted:start], weights, recent)
            for s in range(samples):
                above[s], tied[s] = seen[s], 0
            _add(seen, keys[start:stop], weights, recent)
            counted = stop
            for key in keys[start:stop]:
                if key & 1:
                    weight = weights[(key & 0xFFFFFFFF) >> 1]
                    for s in range(samples):
                        tied[s] += weight[s]
            for s in range(samples):
                hits[s] += tied[s]
                ranks[s] += tied[s] * 0.5 * (above[s] + seen[s])
                precisions[s] += tied[s] * (hits[s] / max(seen[s], 1))
        start = stop
    result = np.full((2, samples), np.nan)
    for s in range(samples):
        if 0 < hits[s] < total[s]:
            # Mann-Whitney: AUROC = 1 - (the mean number of negatives above a positive) / negatives.
            result[0, s] = 1 - (ranks[s] / hits[s] - hits[s] / 2) / (total[s] - hits[s])
            result[1, s] = precisions[s] / hits[s]
    return result
