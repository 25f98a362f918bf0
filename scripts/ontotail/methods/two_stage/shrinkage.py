"""A logistic regression for each label, shrunk towards one that all labels share."""

import numpy as np
from scipy.special import expit, log_expit

_GROUPS = 20  # the shared fit pools the labels into about this many groups, by frequency
_SHARED_SPREAD = 5.0  # the prior standard deviation of the shared coefficients
_SPREADS = (0.05, 0.15, 0.3, 0.6, 1.2, 2.5)  # those tried for a label's own coefficients
_LABELS_TO_CHOOSE = 600  # the spread is chosen on a sample of this many labels


def shrunk_coefficients(
    design: np.ndarray,
    covariance: np.ndarray,
    successes: np.ndarray,
    trials: np.ndarray,
    train_positives: np.ndarray,
) -> np.ndarray:
    """Labels x coefficients. `design` is bins x coefficients, and the counts are labels x bins.

    A label's coefficients have the prior Normal(a + b x its log frequency, spread^2 x covariance).
    All labels share a, b and the spread, which maximises the marginal likelihood (empirical Bayes).
    """
    frequency = np.log1p(train_positives)
    frequency = (frequency - frequency.mean()) / 2
    group = np.unique(np.round(frequency * _GROUPS / 4), return_inverse=True)[1]
    members = group == np.arange(group.max() + 1)[:, None]
    typical = members @ frequency / members.sum(axis=1)
    precision = np.linalg.inv(covariance)
    shared, _ = posterior_mode(
        np.kron(np.column_stack([np.ones(len(typical)), typical]), design),
        np.kron(np.diag([_SHARED_SPREAD**-2, 1]), precision),
        np.zeros((1, 2 * design.shape[1])),
        *((members @ counts).reshape(1, -1) for counts in (successes, trials)),
    )
    means = np.column_stack([np.ones(len(frequency)), frequency]) @ shared.reshape(2, -1)

    def fitted(spread: float, rows: slice) -> tuple[np.ndarray, float]:
        counts = successes[rows], trials[rows]
        return posterior_mode(design, precision / spread**2, means[rows], *counts)

    some = slice(None, None, len(means) // _LABELS_TO_CHOOSE + 1)
    return fitted(max(_SPREADS, key=lambda spread: fitted(spread, some)[1]), slice(None))[0]


def posterior_mode(
    design: np.ndarray,
    precision: np.ndarray,
    means: np.ndarray,
    successes: np.ndarray,
    trials: np.ndarray,
) -> tuple[np.ndarray, float]:
    """Logistic regression with a normal prior, by Newton's method, for each row of counts.

    Also returns Laplace's estimate of the log marginal likelihood of all the rows.
    """
    size = design.shape[1]
    products = (design[:, :, None] * design[:, None]).reshape(len(design), -1)

    def log_posterior(x: np.ndarray, rows: np.ndarray) -> np.ndarray:
        odds, away = x @ design.T, x - means[rows]
        likelihood = successes[rows] * odds + trials[rows] * log_expit(-odds)
        return likelihood.sum(axis=1) - (away @ precision * away).sum(axis=1) / 2

    x, rows = means.copy(), np.arange(len(means))
    best, step_size = log_posterior(x, rows), np.ones(len(means))
    curvature = np.empty((len(means), size, size))
    for _ in range(200):
        p = expit(x[rows] @ design.T)
        slope = (successes[rows] - trials[rows] * p) @ design - (x - means)[rows] @ precision
        variances = trials[rows] * p * (1 - p)
        curvature[rows] = (variances @ products).reshape(-1, size, size) + precision
        step = np.linalg.solve(curvature[rows], slope[..., None])[..., 0]
        tried = x[rows] + step_size[rows, None] * step
        better = (value := log_posterior(tried, rows)) >= best[rows]
        x[rows[better]], best[rows[better]] = tried[better], value[better]
        step_size[rows] = np.where(better, 1, step_size[rows] / 4)
        if not len(rows := rows[(slope * step).sum(axis=1) > 1e-4]):
            break
    volume = np.linalg.slogdet(precision)[1] - np.linalg.slogdet(curvature)[1]
    return x, float((best + volume / 2).sum())
