import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.calibration import calibration_curve
from sklearn.metrics import average_precision_score

from ontotail.metrics import binned, ranking
from ontotail.metrics.bootstrap import interval, resample_weights
from ontotail.metrics.calibration import calibration
from ontotail.metrics.evaluation import by_identity
from ontotail.metrics.tables import across_seeds
from ontotail.scores import Scores


def measures(scores, truth, positives, samples, seed):
    """By bin and metric."""
    truth, weights = sparse.csr_array(truth), resample_weights(len(scores), samples, seed)
    by_label = ranking.per_label(scores, truth, weights)
    found = (
        *binned.by_frequency(by_label, truth, positives, weights),
        *binned.pooled(scores, truth, weights),
    )
    return {(measure.bin, measure.metric): measure for measure in found}


def test_bins_count_training_positives_and_leave_out_unscored_labels():
    truth = sparse.csr_array(np.array([[1, 1, 0, 1, 1], [0, 0, 0, 0, 0]], dtype=bool))
    scores = np.array([[1, 0, 1, 1, 1], [0, 1, 0, 0, 0]])
    result = measures(scores, truth, np.array([5, 10, 7, 11, 1001]), samples=20, seed=0)
    first = list(result.values())[:6]
    assert [measure.labels for measure in first] == [2, 2, 1, 1, 0, 0]
    np.testing.assert_equal([m.samples[0] for m in first], [0.5, 0.75, 1, 1, np.nan, np.nan])


def test_intervals_cover_about_as_often_as_they_claim():
    """On simulated test sets of rare labels. The true value is the mean over all test sets."""
    rng = np.random.default_rng(0)
    instances, labels = 300, 250
    positives = rng.integers(5, 11, labels)
    separation, has_homologue = rng.normal(1.3, 0.6, labels), rng.beta(1, 3, labels)
    intervals, plain = [], []
    for seed in range(200):
        rate = positives / (8 * instances) * rng.gamma(2, 0.5, (instances, 1))
        truth = rng.random(rate.shape) < rate
        signal = separation + 4 * (rng.random(rate.shape) < has_homologue)
        good = rng.normal(size=rate.shape) + truth * signal
        first, second = (
            measures(scores, truth, positives, samples=200, seed=seed)
            for scores in (good, good + 0.7 * rng.normal(size=rate.shape))
        )
        keys = [key for key in first if key[0] in ("5-10", "micro")]
        series = [first[key].samples for key in keys]
        series += [first[key].samples - second[key].samples for key in keys]
        intervals.append(list(map(interval, series)))
        weights = resample_weights(instances, 200, seed)
        ap = np.nanmean(ranking.per_label(good, sparse.csr_array(truth), weights)[1], axis=0)
        plain.append([ap[0], *np.quantile(ap[1:], [0.025, 0.975])])
    value, low, high = np.array(intervals).T
    true = value.mean(axis=1, keepdims=True)
    coverage = ((low <= true) & (true <= high)).mean(axis=1)
    assert ((coverage >= 0.9) & (coverage <= 0.99)).all(), coverage
    value, low, high = np.array(plain).T
    assert ((low <= value.mean()) & (value.mean() <= high)).mean() < 0.8


def test_results_by_identity_pool_the_pairs_of_each_stratum():
    rng = np.random.default_rng(0)
    truth = rng.random((60, 4)) < 0.4
    scores = (rng.random(truth.shape) + 0.3 * truth).astype(np.float32)
    identity, positives = np.repeat([0, 0.2, 0.21], 20), np.array([5, 25, 26, 900])
    found = by_identity(
        Scores(np.arange(60), np.arange(4), scores),
        sparse.csr_array(truth),
        positives,
        identity,
        resample_weights(60, 3, 0),
    )
    values = {(m.bin, m.metric): m.samples[0] for m in found}
    assert values["no hit", "ap"] == pytest.approx(
        average_precision_score(truth[:20].ravel(), scores[:20].ravel())
    )
    assert values["0-20%", "rare_ap"] == pytest.approx(
        average_precision_score(truth[20:40, :2].ravel(), scores[20:40, :2].ravel())
    )
    assert np.isnan(values["60-100%", "ap"])


def test_calibration_equals_scikit_learns_curve():
    rng = np.random.default_rng(0)
    scores = rng.random((200, 20)) ** 3
    truth = rng.random(scores.shape) < scores / 2
    found = pd.DataFrame(
        calibration([(slice(None), scores)], sparse.csr_array(truth), np.ones((200, 1)))
    )
    values = found["samples"].str[0].groupby(found["metric"]).agg(list)
    observed, predicted = calibration_curve(truth.ravel(), scores.ravel(), n_bins=10)
    np.testing.assert_allclose([values["observed"], values["predicted"]], [observed, predicted])
    gap, pairs = abs(observed - predicted), np.histogram(scores, 10, (0, 1))[0]
    assert values["ece"] == pytest.approx([np.average(gap[n:], weights=pairs[n:]) for n in (0, 1)])


def test_mean_and_spread_over_seeds():
    row = {"model": "flat", "bin": "5-10", "metric": "ap", "low": 0, "high": 1, "labels": 9}
    tables = [pd.DataFrame([row | {"value": value}]) for value in (0.1, 0.2, 0.6, np.nan)]
    [mean] = across_seeds(tables)[["value", "low", "high", "sd", "seeds"]].to_numpy()
    assert mean == pytest.approx([0.3, 0.1, 0.6, 0.07**0.5, 3])
