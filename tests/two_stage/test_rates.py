"""Local precision rates, on simulated scores whose densities are known."""

import numpy as np
import pytest
from scipy import sparse, stats
from scipy.special import expit
from sklearn.metrics import average_precision_score, precision_recall_curve

from ontotail.methods.two_stage.rates import LocalRates
from ontotail.metrics.calls import RECALLS, call_measures, precision_and_recall
from ontotail.ontology import Dag
from ontotail.scores import Scores

# For each label: its prior, and the densities of a positive's and a negative's log-odds.
LABELS = [
    (0.3, stats.norm(1), stats.norm(-1)),
    (0.05, stats.norm(3, 1.5), stats.norm(0, 1.5)),
    (0.1, stats.logistic(-1), stats.logistic(-4)),
    (0.5, stats.laplace(0.5), stats.laplace(-1.5)),
]


def simulated(size, seed, labels=LABELS):
    rng, columns = np.random.default_rng(seed), []
    for prior, positive, negative in labels:
        true = rng.random(size) < prior
        x = np.where(true, *(d.rvs(size, random_state=rng) for d in (positive, negative)))
        rate = prior * positive.pdf(x) / (prior * positive.pdf(x) + (1 - prior) * negative.pdf(x))
        columns.append((expit(x).astype("f"), true, rate))
    return (np.column_stack(part) for part in zip(*columns, strict=True))


def named(scores):
    return Scores(np.arange(len(scores)), np.arange(scores.shape[1]), scores)


def fitted(size, labels=LABELS):
    scores, truth, _ = simulated(size, 0, labels)
    return LocalRates.fit(
        named(scores), sparse.csr_array(truth), np.array([p for p, *_ in labels]) * size
    )


def test_the_estimates_approach_the_true_rates():
    scores, _, true_rates = simulated(5000, 1)
    errors = [abs(fitted(size)(scores) - true_rates).mean() for size in (100, 3000, 100_000)]
    assert errors[0] > 2 * errors[1] > 4 * errors[2]
    assert errors[2] < 0.005


def test_they_move_the_pooled_ranking_and_not_a_labels_own():
    scores, truth, true_rates = simulated(5000, 1)
    rates = fitted(3000)(scores)
    before, after, ideal = (
        average_precision_score(truth, x, average="micro") for x in (scores, rates, true_rates)
    )
    assert before + 0.1 < after == pytest.approx(ideal, abs=0.005)
    own = [average_precision_score(truth, x, average=None) for x in (scores, rates)]
    np.testing.assert_allclose(*own, atol=1e-4)


def test_rare_labels_borrow_each_others_curve():
    labels = [(0.004, stats.norm(0), stats.norm(-3))] * 300
    scores, _, true_rates = simulated(2000, 1, labels)
    assert abs(fitted(400, labels)(scores) - true_rates)[true_rates > 0.05].mean() < 0.05


@pytest.mark.parametrize("values", [(0, 1), (0.5, 0.5)])
def test_scores_of_one_or_two_values(values):
    truth = np.random.default_rng(0).random((4000, 3)) < 0.2
    scores = np.where(truth | (np.arange(4000)[:, None] % 4 == 0), *values[::-1]).astype("f")
    rates = LocalRates.fit(named(scores), sparse.csr_array(truth), np.full(3, 9))(scores)
    for value in values:
        assert rates[scores == value].mean() == pytest.approx(
            truth[scores == value].mean(), abs=0.01
        )


def test_the_curve_is_scikit_learns():
    scores, truth, _ = simulated(300, 2)
    scores = scores.round(2)
    precision, recall, _ = precision_recall_curve(truth.ravel(), scores.ravel())
    reaching = [np.flatnonzero(recall >= wanted - 1e-12).max() for wanted in RECALLS]
    _, *found = precision_and_recall(named(scores), sparse.csr_array(truth))
    np.testing.assert_allclose(found, [precision[reaching], recall[reaching]])


def test_measures_of_calls():
    dag = Dag(sparse.csr_array(np.array([[0, 0, 0], [0, 0, 0], [1, 1, 0]], bool)))
    calls, truth = (
        sparse.csr_array(np.array(rows, bool))
        for rows in ([[1, 0, 1], [1, 1, 1], [0, 0, 1]], [[1, 1, 1], [1, 0, 0], [0, 0, 0]])
    )
    found = {m.metric: m.samples[0] for m in call_measures("", calls, dag, truth, np.ones((3, 1)))}
    assert found == {"precision": 3 / 6, "recall": 3 / 4, "f1": 0.6, "inconsistent": 2}
