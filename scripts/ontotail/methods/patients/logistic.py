"""The paper's disease baseline: an L2 logistic regression for each code, on its own.

A patient is the set of codes in the whole history and the metadata. Each regression sees ten
negatives for a positive, and chooses its penalty by cross-validation.
"""

from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import expit, log_expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

from ontotail.dataset import Dataset
from ontotail.inputs import Inputs
from ontotail.methods.patients.sampling import CaseControl
from ontotail.methods.predictor import Job, Predictor
from ontotail.shards import merged_rows

PENALTIES = (1000.0, 100.0, 10.0, 1.0, 0.1)
_FOLDS = 3
# Features x labels, in 1 GB. Past it, a regression takes the commonest features and its own code.
_MOST_WEIGHTS = 250_000_000


class Logistic(Predictor):
    @classmethod
    def fit(cls, dataset: Dataset, job: Job) -> Self:
        self = super().fit(dataset, job)
        sample = CaseControl.draw(dataset, job.settings["max_positives"], job.seed)
        self.arrays, self.state["codes_by_penalty"] = _regressions(sample)
        return self

    @property
    def width(self) -> int:
        return self.donors.vocabulary

    def score(self, inputs: Inputs) -> np.ndarray:
        codes, fitted = merged_rows(inputs.bags, len(inputs)), self.arrays
        own = codes[:, : self.width].toarray() * fitted["own_weights"]
        return expit(codes[:, fitted["features"]] @ fitted["weights"] + own + fitted["bias"])


def _regressions(sample: CaseControl) -> tuple[dict[str, np.ndarray], dict[str, int]]:
    """The weights and biases, and how many codes chose each penalty."""
    labels, patients = len(sample.prior), (sample.counts[sample.pool] > 0).sum(axis=0)
    shared = np.zeros(len(patients), bool)
    shared[np.argsort(-patients, kind="stable")[: _MOST_WEIGHTS // labels]] = True
    weights, own = np.zeros((shared.sum(), labels), np.float32), np.zeros(labels, np.float32)

    def one(label: int) -> tuple[float, float]:
        """Fills in the label's weights. Returns how far they move its bias, and the penalty."""
        x, y = sample.of(label)
        if min(y.sum(), (~y).sum()) < _FOLDS:
            return 0, np.inf
        x.data = shared[x.indices] | (x.indices == label)  # the first features are the labels
        x.eliminate_zeros()
        fitted, intercept, penalty = regression(x, y)
        weights[:, label], own[label] = fitted[shared], 0 if shared[label] else fitted[label]
        return intercept - logit(y.mean()), penalty

    shifts, penalties = zip(*sample.for_each_label(one), strict=True)
    # A sample has far more positives than the population, which only the intercept feels.
    bias = (sample.prior + shifts).astype(np.float32)
    arrays = {
        "features": np.flatnonzero(shared),
        "weights": weights,
        "own_weights": own,
        "bias": bias,
    }
    return arrays, {str(penalty): penalties.count(penalty) for penalty in PENALTIES}


def regression(x: sparse.csr_array, y: np.ndarray) -> tuple[np.ndarray, float, float]:
    """The weights, the intercept and the penalty, which falls while the held-out loss does."""
    # A rare code's few patients have few of the features.
    width, (used, columns) = x.shape[1], np.unique(x.indices, return_inverse=True)
    entries = np.ones(x.nnz), columns.astype(np.int32), x.indptr.astype(np.int32)
    x = sparse.csr_array(entries, (len(y), max(len(used), 1)))
    folds = [(x[a], y[a], x[b], y[b]) for a, b in StratifiedKFold(_FOLDS).split(y, y)]

    def fitted(penalty: float, x: sparse.csr_array, y: np.ndarray) -> LogisticRegression:
        # liblinear penalises the intercept too, unless it is scaled up.
        settings = {"solver": "liblinear", "intercept_scaling": 100, "tol": 1e-6}
        return LogisticRegression(C=1 / penalty, **settings).fit(x, y)

    best, lowest = PENALTIES[0], np.inf
    for penalty in PENALTIES:
        loss = sum(_log_loss(fitted(penalty, a, b), c, d) for a, b, c, d in folds)
        if loss >= lowest:
            break
        best, lowest = penalty, loss
    model = fitted(best, x, y)
    weights = np.zeros(width)
    weights[used] = model.coef_[0, : len(used)]
    return weights, model.intercept_[0], best


def _log_loss(model: LogisticRegression, x: sparse.csr_array, y: np.ndarray) -> float:
    return float(-log_expit(np.where(y, 1, -1) * (x @ model.coef_[0] + model.intercept_)).sum())
