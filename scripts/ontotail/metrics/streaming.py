"""Pooled AUROC and average precision of scores that are too many to sort at once."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from ontotail.scores import Blocks

_STEPS = 256


def micro(blocks: Callable[[], Blocks], truth: sparse.csr_array, weights: np.ndarray) -> np.ndarray:
    """Like `ranking.micro`, from `blocks()`, which yields the scores a few instances at a time.

    The value on the test set itself is exact. The bootstrap samples only set the width of an
    interval, so they are measured with scores rounded to 256 quantiles of the positives' scores,
    and then shifted by the error that this rounding causes on the test set.
    """
    if not 0 < truth.nnz < np.prod(truth.shape):
        return np.full((2, weights.shape[1]), np.nan)
    true = np.concatenate([scores[truth[rows].nonzero()] for rows, scores in blocks()])
    levels, positives = np.unique(true, return_counts=True)
    edges = np.unique(np.quantile(true, np.arange(_STEPS) / _STEPS, method="lower"))
    under, up_to = np.zeros((2, len(levels)), np.int64)
    rounded = np.zeros((2, len(edges) + 1, weights.shape[1]))
    for rows, scores in blocks():
        ordered = np.sort(scores, axis=None)
        under += np.searchsorted(ordered, levels, side="left")
        up_to += np.searchsorted(ordered, levels, side="right")
        counts = np.zeros((2, len(edges) + 1, len(scores)))
        for row, values in enumerate(np.sort(scores, axis=1)):
            counts[0, :, row] = np.diff(
                np.searchsorted(values, edges), prepend=0, append=len(values)
            )
        cells = truth[rows].nonzero()
        np.add.at(counts[1], (np.searchsorted(edges, scores[cells], side="right"), cells[0]), 1)
        rounded += counts @ weights[rows]
    pairs, hits = rounded
    coarse = _areas(hits, pairs.cumsum(axis=0) - pairs, pairs.cumsum(axis=0), pairs.sum(axis=0))
    exact = _areas(positives[:, None], under[:, None], up_to[:, None], float(np.prod(truth.shape)))
    return coarse + exact - coarse[:, :1]


def _areas(
    positives: np.ndarray, under: np.ndarray, up_to: np.ndarray, pairs: np.ndarray | float
) -> np.ndarray:
    """AUROC and AP from counts at each distinct score, lowest first: the positives with that score,
    the pairs that score lower (`under`), and the pairs that score no higher (`up_to`).
    """
    total = positives.sum(axis=0).astype(float)
    at_least = positives[::-1].cumsum(axis=0)[::-1]
    with np.errstate(invalid="ignore", divide="ignore"):
        rank = (positives * ((under + up_to) / 2)).sum(axis=0) / total
        precision = (positives * (at_least / np.maximum(pairs - under, 1))).sum(axis=0) / total
        return np.array([(rank - total / 2) / (pairs - total), precision])
