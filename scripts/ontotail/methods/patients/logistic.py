"""The paper's disease baseline: an L2 logistic regression for each code, on its own.

A patient is the set of codes in the whole history and the metadata. Each regression sees ten
negatives for a positive, and chooses its penalty by cross-validation.
"""

from typing import Self

import numpy as np
from scipy.special import expit, logit

from ontotail.dataset import Dataset
from ontotail.inputs import Inputs
from ontotail.methods.patients.sampling import CaseControl
from ontotail.methods.predictor import Job, Predictor
from ontotail.shards import merged_rows

# Features x labels: 0.6 GB, and three times that while they are saved. Past this limit, a
# regression takes only the commonest features and its own code.
_MOST_WEIGHTS = 150_000_000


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
    """The arrays that `Logistic` saves, and how many codes chose each penalty."""
    from ontotail.methods.patients.solver import FOLDS, PENALTIES, regression  # it loads Numba

    labels, patients = len(sample.prior), (sample.counts[sample.pool] > 0).sum(axis=0)
    shared = np.zeros(len(patients), bool)
    shared[np.argsort(-patients, kind="stable")[: _MOST_WEIGHTS // labels]] = True
    weights, own = np.zeros((shared.sum(), labels), np.float32), np.zeros(labels, np.float32)

    def one(label: int) -> tuple[float, float]:
        """Fills in the label's weights. Returns how far they move its bias, and the penalty."""
        x, y = sample.of(label)
        if min(y.sum(), (~y).sum()) < FOLDS:
            return 0, np.inf
        x.data = shared[x.indices] | (x.indices == label)  # the first features are the labels
        x.eliminate_zeros()
        fitted, intercept, penalty = regression(x, y)
        weights[:, label], own[label] = fitted[shared], 0 if shared[label] else fitted[label]
        return intercept - logit(y.mean()), penalty

    shifts, penalties = zip(*sample.for_each_label(one), strict=True)
    # The sample has far more positives than the population. That shifts only the intercept.
    bias = (sample.prior + shifts).astype(np.float32)
    arrays = {
        "features": np.flatnonzero(shared),
        "weights": weights,
        "own_weights": own,
        "bias": bias,
    }
    return arrays, {str(penalty): penalties.count(penalty) for penalty in PENALTIES}
