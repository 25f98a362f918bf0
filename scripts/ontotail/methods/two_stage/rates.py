"""Local precision rates (Jiang, Liu, Zhou and Huang), which rank all labels' scores together.

With G(u) the precision above the score's percentile u, a label's rate is G(u) - (1 - u) G'(u).
That equals P(label | score), which is what is fitted here: a curve through knots that all labels
share, on held-out scores. A rare label's curve is shrunk towards that of equally frequent labels.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.optimize import isotonic_regression
from scipy.special import expit, logit

from ontotail.methods.two_stage.shrinkage import shrunk_coefficients
from ontotail.scores import AnyScores

_MOST_KNOTS = 24
_BINS_PER_KNOT = 6
_LEAST_SLOPE = 0.02  # so that a label's own ranking, and its AUROC and AP, stay as they were


@dataclass(frozen=True)
class LocalRates:
    knots: np.ndarray  # log-odds of the score
    curves: np.ndarray  # labels x knots: log-odds of the rate, minus _LEAST_SLOPE x the knot

    @classmethod
    def fit(cls, held_out: AnyScores, truth: sparse.csr_array, train_positives: np.ndarray) -> Self:
        labels = truth.shape[1]
        edges = _edges(held_out, truth)
        shape, by_label = (labels, len(edges) + 1), truth.tocsc()
        trials, successes, sums = np.zeros(shape), np.zeros(shape), np.zeros(shape[1])
        for columns, scores in held_out.by_labels(labels):
            for label, x in enumerate(np.ascontiguousarray(_log_odds(scores).T), columns.start):
                bins = np.searchsorted(edges, x, side="right")
                true = by_label.indices[by_label.indptr[label] : by_label.indptr[label + 1]]
                trials[label] = np.bincount(bins, minlength=shape[1])
                successes[label] = np.bincount(bins[true], minlength=shape[1])
                sums += np.bincount(bins, x, shape[1])
        used = trials.any(axis=0)
        centres = sums[used] / trials[:, used].sum(axis=0)
        count = min(-(-len(centres) // _BINS_PER_KNOT) + 1, len(centres))
        knots = centres[np.linspace(0, len(centres) - 1, count).round().astype(int)]
        design = np.column_stack([np.interp(centres, knots, hat) for hat in np.eye(count)])

        # A label's curve differs from the shared one by a constant, plus smooth noise.
        place = np.linspace(0, 1, count)
        covariance = 1 + np.exp(-2 * abs(place[:, None] - place))
        counts = successes[:, used], trials[:, used]
        curves = shrunk_coefficients(design, covariance, *counts, train_positives)
        p = expit(curves @ design.T)
        weights = (counts[1] * p * (1 - p)) @ design + 0.1
        curves -= _LEAST_SLOPE * knots
        rising = [isotonic_regression(y, weights=w).x for y, w in zip(curves, weights, strict=True)]
        return cls(knots, np.array(rising))

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        """Instances x labels."""
        odds = np.ascontiguousarray(_log_odds(scores).T)
        for x, curve in zip(odds, self.curves, strict=True):
            x[:] = np.interp(x, self.knots, curve) + _LEAST_SLOPE * x
        return np.ascontiguousarray(expit(odds).T)


def _log_odds(scores: np.ndarray) -> np.ndarray:
    return logit(scores.clip(np.float32(1e-37), np.float32(1 - 2**-24)))


def _edges(held_out: AnyScores, truth: sparse.csr_array) -> np.ndarray:
    """The bins' edges: quantiles of the positives' scores, and a few of all scores."""
    true, some = [], []
    for rows, scores in held_out.by_instances(truth.shape[1]):
        true.append(scores[truth[rows].nonzero()])
        some.append(scores.ravel()[:: scores.size // 100_000 + 1])
    bins = _BINS_PER_KNOT * int(np.clip(truth.nnz**0.25, 2, _MOST_KNOTS))
    shares = (1 - np.cos(np.linspace(0, np.pi, bins))) / 2  # closer together at the ends
    edges = [
        np.quantile(values, shares[::stride], method="lower")
        for values, stride in ((np.concatenate(true), 1), (np.concatenate(some), 8))
        if len(values)
    ]
    return np.unique(_log_odds(np.concatenate(edges)))
