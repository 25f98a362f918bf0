import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from ontotail.metrics.bootstrap import evaluate, interval
from ontotail.metrics.tables import across_seeds


def test_bins_count_training_positives_and_leave_out_unscored_labels():
    truth = sparse.csr_array(np.array([[1, 1, 0, 1, 1], [0, 0, 0, 0, 0]], dtype=bool))
    scores = np.array([[1, 0, 1, 1, 1], [0, 1, 0, 0, 0]])
    result = evaluate(scores, truth, np.array([5, 10, 7, 11, 1001]), samples=20, seed=0)
    assert result.scored.tolist() == [2, 1, 0, 0, 0, 0, 0]
    np.testing.assert_equal(result.binned[:, :3, 0], [[0.5, 1, np.nan], [0.75, 1, np.nan]])


def test_intervals_cover_about_as_often_as_they_claim():
    """Simulated test sets of rare labels, where a plain percentile interval covers AP 70% of times.

    The true value is the mean over all test sets.
    """
    rng = np.random.default_rng(0)
    instances, labels = 300, 250
    positives = rng.integers(5, 11, labels)
    separation, has_homologue = rng.normal(1.3, 0.6, labels), rng.beta(1, 3, labels)
    intervals = []
    for seed in range(200):
        rate = positives / (8 * instances) * rng.gamma(2, 0.5, (instances, 1))
        truth = rng.random(rate.shape) < rate
        signal = separation + 4 * (rng.random(rate.shape) < has_homologue)
        good = rng.normal(size=rate.shape) + truth * signal
        first, second = (
            evaluate(scores, sparse.csr_array(truth), positives, samples=200, seed=seed)
            for scores in (good, good + 0.7 * rng.normal(size=rate.shape))
        )
        series = [*first.binned[:, 0], *first.micro, *(first.binned - second.binned)[:, 0]]
        intervals.append([interval(samples, floor=-1) for samples in series])
    value, low, high = np.array(intervals).T
    true = value.mean(axis=1, keepdims=True)
    coverage = ((low <= true) & (true <= high)).mean(axis=1)
    assert ((coverage >= 0.9) & (coverage <= 0.99)).all(), coverage


def test_mean_and_spread_over_seeds():
    row = {"model": "flat", "bin": "5-10", "metric": "ap", "low": 0, "high": 1, "labels": 9}
    tables = [pd.DataFrame([row | {"value": value}]) for value in (0.1, 0.2, 0.6, np.nan)]
    [mean] = across_seeds(tables)[["value", "low", "high", "sd", "seeds"]].to_numpy()
    assert mean == pytest.approx([0.3, 0.1, 0.6, 0.07**0.5, 3])
