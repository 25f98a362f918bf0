import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import average_precision_score, roc_auc_score

from ontotail.metrics.bootstrap import resample_weights
from ontotail.metrics.ranking import micro, per_label

FORMS = {
    "distinct": lambda x: x,
    "many ties": np.round,  # with -0.0 among them
    "binary": lambda x: x > 0.5,
    "constant": np.zeros_like,
    "tiny": lambda x: np.exp(x - 80),
}


def oracle(scores, truth):
    if truth.all() or not truth.any():
        return [np.nan, np.nan]
    return [roc_auc_score(truth, scores), average_precision_score(truth, scores)]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("seed", range(3))
def test_metrics_equal_scikit_learn_on_the_set_and_its_resamples(form, seed):
    rng = np.random.default_rng(seed)
    truth = rng.random((40, 6)) < [0, 0.04, 0.1, 0.5, 0.9, 1]
    scores = FORMS[form](rng.normal(size=truth.shape) + truth).astype(np.float32)
    weights = resample_weights(40, 4, seed)
    by_label = per_label(scores, sparse.csr_array(truth), weights)
    pooled = micro(scores, sparse.csr_array(truth), weights)
    for sample, counts in enumerate(weights.T):
        s, y = np.repeat(scores, counts, axis=0), np.repeat(truth, counts, axis=0)
        np.testing.assert_allclose(
            by_label[:, :, sample].T, list(map(oracle, s.T, y.T)), atol=1e-12
        )
        np.testing.assert_allclose(pooled[:, sample], oracle(s.ravel(), y.ravel()))
