"""AUROC and average precision: by label frequency, pooled, and by identity to the training set."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse

from ontotail.metrics import ranking
from ontotail.metrics.bootstrap import Measure

BINS = ((5, 10), (11, 25), (26, 50), (51, 100), (101, 250), (251, 500), (501, 1000))
IDENTITY_BINS = {"no hit": 0, "0-20%": 0.2, "20-40%": 0.4, "40-60%": 0.6, "60-100%": 1}
RARE = 25  # the most training positives of a label that counts as rare in the identity table


def by_frequency(
    values: np.ndarray, truth: sparse.csr_array, train_positives: np.ndarray, weights: np.ndarray
) -> Iterator[Measure]:
    """The mean of `ranking.per_label`'s values in each of the paper's bins.

    A label counts as often as its positives are drawn: once in the test set itself, and not at
    all in a sample that misses them. docs/evaluation.md says why.
    """
    drawn = truth.T @ weights
    counts = np.where(np.isnan(values[0]), 0, drawn / np.maximum(drawn[:, :1], 1))
    for low, high in BINS:
        scored = (low <= train_positives) & (train_positives <= high) & (counts[:, 0] > 0)
        with np.errstate(invalid="ignore"):
            means = np.nansum(values[:, scored] * counts[scored], axis=1) / counts[scored].sum(
                axis=0
            )
        for metric, mean in zip(ranking.METRICS, means, strict=True):
            yield Measure("binned", "", f"{low}-{high}", metric, scored.sum(), len(weights), mean)


def pooled(scores: np.ndarray, truth: sparse.csr_array, weights: np.ndarray) -> Iterator[Measure]:
    return micro_measures(ranking.micro(scores, truth, weights), truth)


def micro_measures(values: np.ndarray, truth: sparse.csr_array) -> Iterator[Measure]:
    for metric, samples in zip(ranking.METRICS, values, strict=True):
        yield Measure("micro", "", "micro", metric, truth.shape[1], truth.shape[0], samples)


def by_identity(
    scores: np.ndarray,
    truth: sparse.csr_array,
    train_positives: np.ndarray,
    identity: np.ndarray,
    weights: np.ndarray,
) -> Iterator[Measure]:
    """Pooled AP of all labels and of the rare ones, among instances alike in `identity`."""
    strata = pd.cut(identity, [-1, *IDENTITY_BINS.values()], labels=list(IDENTITY_BINS))
    columns = {"ap": train_positives >= 0, "rare_ap": train_positives <= RARE}
    for name in IDENTITY_BINS:
        rows = np.flatnonzero(strata == name)
        for metric, chosen in columns.items():
            _, samples = ranking.micro(
                scores[rows][:, chosen], truth[rows][:, chosen], weights[rows]
            )
            yield Measure("identity", "", name, metric, chosen.sum(), len(rows), samples)
