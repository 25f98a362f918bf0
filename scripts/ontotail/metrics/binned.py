"""AUROC and average precision: by label frequency, and pooled."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from ontotail.metrics import ranking
from ontotail.metrics.bootstrap import Measure

BINS = ((5, 10), (11, 25), (26, 50), (51, 100), (101, 250), (251, 500), (501, 1000))
RARE = 25  # the most training positives of a label that counts as rare in pooled measures


def by_frequency(
    values: np.ndarray, truth: sparse.csr_array, train_positives: np.ndarray, weights: np.ndarray
) -> Iterator[Measure]:
    """The mean of `ranking.per_label`'s values in each of the paper's bins."""
    counts = label_weights(values[0], truth, weights)
    for low, high in BINS:
        scored = (low <= train_positives) & (train_positives <= high) & (counts[:, 0] > 0)
        totals = np.nansum(values[:, scored] * counts[scored], axis=1)
        with np.errstate(invalid="ignore"):
            means = totals / counts[scored].sum(axis=0)
        for metric, mean in zip(ranking.METRICS, means, strict=True):
            yield Measure("binned", "", f"{low}-{high}", metric, scored.sum(), len(weights), mean)


def label_weights(metric: np.ndarray, truth: sparse.csr_array, weights: np.ndarray) -> np.ndarray:
    """Each label's weight in each bootstrap sample: its positives drawn / its test positives.

    It is 0 where the label's `metric` is undefined. docs/evaluation.md gives the reason.
    """
    drawn = truth.T @ weights
    return np.where(np.isnan(metric), 0, drawn / np.maximum(drawn[:, :1], 1))


def pooled(scores: np.ndarray, truth: sparse.csr_array, weights: np.ndarray) -> Iterator[Measure]:
    return micro_measures(ranking.micro(scores, truth, weights), truth)


def micro_measures(values: np.ndarray, truth: sparse.csr_array) -> Iterator[Measure]:
    for metric, samples in zip(ranking.METRICS, values, strict=True):
        yield Measure("micro", "", "micro", metric, truth.shape[1], truth.shape[0], samples)
