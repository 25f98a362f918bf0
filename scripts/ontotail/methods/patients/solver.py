"""An L2 logistic regression on features of 0 and 1, with its penalty chosen by cross-validation."""

from typing import Any

import numpy as np
from numba import njit
from scipy import sparse
from scipy.special import log_expit

PENALTIES = (1000.0, 100.0, 10.0, 1.0, 0.1)
FOLDS = 3
# A fit ends when an epoch corrects the probabilities by less than this share of the residuals.
_TOLERANCE, _FOLD_TOLERANCE = 0.01, 0.02
_MOST_EPOCHS = 200


def regression(x: sparse.csr_array, y: np.ndarray) -> tuple[np.ndarray, float, float]:
    """The weights, the intercept and the penalty, for features that are all 0 or 1.

    The penalty is lowered for as long as the cross-validated log loss falls. The patients must be
    sorted by `y` or shuffled, since every third one goes to the same fold.
    """
    entries = x.indptr.astype(np.uint32), x.indices.astype(np.uint32), x.shape[1]
    fold, sign = np.arange(len(y)) % FOLDS, np.where(y, 1, -1)

    def held_out_loss(number: int, penalty: float) -> float:
        rows = np.flatnonzero(fold != number)
        logits = _solve(*entries, y, rows, penalty, _FOLD_TOLERANCE)[2]
        return float(-log_expit((sign * logits)[fold == number]).sum())

    best, lowest = PENALTIES[0], np.inf
    for penalty in PENALTIES:
        loss = sum(held_out_loss(number, penalty) for number in range(FOLDS))
        if loss >= lowest:
            break
        best, lowest = penalty, loss
    weights, intercept, _ = _solve(*entries, y, np.arange(len(y)), best, _TOLERANCE)
    return weights, intercept, best


@njit(cache=True, nogil=True, fastmath=True)
def _solve(
    starts: np.ndarray,
    columns: np.ndarray,
    features: int,
    y: np.ndarray,
    rows: np.ndarray,
    penalty: float,
    tolerance: float,
) -> tuple[np.ndarray, float, np.ndarray]:
    """Minimise the log loss of `rows` + penalty |w|^2 / 2. Gives w, b and every row's logit.

    This is dual coordinate descent. At the optimum, w = sum of (y_i - p_i) x_i / penalty and
    logit(p_i) = b + w . x_i. The first equation is kept true throughout, while each patient's p_i
    in turn is moved to meet the second. The intercept b has no penalty, so it moves until the
    residuals y_i - p_i sum to zero.
    """
    np.random.seed(0)  # noqa: NPY002 - Numba's own generator, of this thread
    weights, rate = np.zeros(features, np.float32), y[rows].mean()
    fitted, residual = np.where(y, 8.0, -8.0), np.zeros(len(y))  # logit(p), and y - p
    intercept = np.log(rate / (1 - rate))
    intercept_step = 3 / (len(rows) * rate * (1 - rate)) + 3 / penalty

    def logit_of(row: int) -> float:
        total: Any = np.float32(0)
        for column in columns[starts[row] : starts[row + 1]]:
            total += weights[column]
        return float(total)

    for _ in range(_MOST_EPOCHS):
        moved = 0.0
        for row in np.random.permutation(rows):  # noqa: NPY002
            own = columns[starts[row] : starts[row + 1]]
            # A change in the residual moves this patient's logit by `gain` times as much.
            target, gain = intercept + logit_of(row), len(own) / penalty + intercept_step
            p, change, step = y[row] - residual[row], 0.0, 1.0
            while abs(step) > 0.3:  # Newton's method, in steps of at most 1
                step = (target + gain * change - fitted[row]) / (1 + gain * p * (1 - p))
                fitted[row] += max(-1.0, min(step, 1.0))
                p = 1 / (1 + np.exp(-fitted[row]))
                change = y[row] - p - residual[row]
            for column in own:
                weights[column] += np.float32(change / penalty)
            intercept += intercept_step * change
            residual[row] += change
            moved += abs(change) * (1 + gain * p * (1 - p))
        intercept += intercept_step * residual.sum()
        if moved < tolerance * np.abs(residual).sum():
            break
    return weights, intercept, intercept + np.array([logit_of(row) for row in range(len(y))])
