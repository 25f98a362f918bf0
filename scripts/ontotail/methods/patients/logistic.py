"""The paper's disease baseline: an L2 logistic regression for each code, on its own.

A patient is the set of codes in the whole history and the metadata. Each regression sees ten
negatives for a positive, and chooses its penalty by cross-validation.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import expit, log_expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

from ontotail.dataset import Dataset
from ontotail.inputs import Inputs
from ontotail.methods.predictor import Job, Predictor
from ontotail.shards import Shards, merged_rows

NEGATIVES = 10
PENALTIES = (1000.0, 100.0, 10.0, 1.0, 0.1)
_FOLDS = 3
_POOL = 30_000  # random training patients, from whom all regressions draw their negatives


class Logistic(Predictor):
    @classmethod
    def fit(cls, dataset: Dataset, job: Job) -> Self:
        self = super().fit(dataset, job)
        self.arrays, self.state["codes_by_penalty"] = _regressions(dataset, job)
        return self

    @property
    def width(self) -> int:
        return self.donors.vocabulary

    def score(self, inputs: Inputs) -> np.ndarray:
        codes = merged_rows(inputs.bags, len(inputs))
        return expit(codes @ self.arrays["weights"] + self.arrays["bias"])


def _regressions(dataset: Dataset, job: Job) -> tuple[dict[str, np.ndarray], dict[str, int]]:
    """The weights and biases, and how many codes chose each penalty."""
    shards, rng = Shards(dataset.folder), np.random.default_rng(job.seed)
    training, positives = dataset.rows("train"), dataset.labels["train_positives"].to_numpy()
    most = job.settings["max_positives"]
    x, carriers, pool = _sample(shards, training, positives, most, rng)

    weights = np.zeros((shards.features, len(positives)), np.float32)

    def one(label: int) -> tuple[float, float]:
        """Fills in the label's weights. Returns how far they move its bias, and the penalty."""
        own = np.random.default_rng([job.seed, label])
        found = carriers.indices[carriers.indptr[label] : carriers.indptr[label + 1]]
        ill = own.permutation(found)[:most]
        well = own.permutation(pool[~np.isin(pool, found, kind="table")])[: NEGATIVES * len(ill)]
        if min(len(ill), len(well)) < _FOLDS:
            return 0, np.inf
        y = np.arange(len(ill) + len(well)) < len(ill)
        weights[:, label], intercept, penalty = regression(x[np.concatenate([ill, well])], y)
        return intercept - logit(y.mean()), penalty

    with ThreadPoolExecutor(int(os.environ.get("OMP_NUM_THREADS", 1))) as threads:
        shifts, penalties = zip(*threads.map(one, range(len(positives))), strict=True)
    # A sample has far more positives than the population, which only the intercept feels.
    bias = logit((positives + 0.5) / (len(training) + 1)) + shifts

    chosen = {str(penalty): penalties.count(penalty) for penalty in PENALTIES}
    return {"weights": weights, "bias": bias.astype(np.float32)}, chosen


def _sample(
    shards: Shards, rows: np.ndarray, positives: np.ndarray, most: int, rng: np.random.Generator
) -> tuple[sparse.csr_array, sparse.csc_array, np.ndarray]:
    """Some patients' features and labels, and those among them who are a random pool.

    They hold about `most` carriers of each label, so their number does not grow with the data's.
    """
    parts = []
    for shard, places in shards.walk(rows):
        truth = shard.truth[places][:, : len(positives)].tocoo()
        drawn = rng.random(truth.nnz) < most / positives[truth.col]
        pooled = rng.random(len(places)) < _POOL / len(rows)
        kept = np.union1d(truth.row[drawn], np.flatnonzero(pooled))
        # A carrier who was drawn for another label would not be a random one for this.
        truth.data = drawn | pooled[truth.row]
        truth.eliminate_zeros()
        features = merged_rows(shard.bags_of(places[kept]), len(kept))
        parts.append((features, truth.tocsr()[kept], pooled[kept]))
    x, labels, pool = zip(*parts, strict=True)
    return sparse.vstack(x), sparse.vstack(labels, "csc"), np.flatnonzero(np.concatenate(pool))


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
