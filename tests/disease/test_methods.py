import numpy as np
import pandas as pd
import pytest
import torch
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score

from ontotail.methods.neural import heads
from ontotail.methods.neural.network import Batch
from ontotail.methods.patients import (
    boosting,
    cooccurrence,
    logistic,
    patient_net,
    recurrence,
    solver,
)
from ontotail.methods.patients.history import Counts, History
from ontotail.methods.patients.sampling import CaseControl
from ontotail.metrics.bootstrap import resample_weights
from ontotail.metrics.first_diagnoses import first_diagnoses
from ontotail.ontology import Dag
from ontotail.scores import Scores
from support.simulated import random_dag


@pytest.mark.parametrize("shared", [False, True])
def test_the_encoder_is_the_papers(shared):
    rng = np.random.default_rng(0)
    settings = {
        "embedding": 4,
        "layers": 1,
        "hidden": 5,
        "activation": "relu",
        "shared_weights": shared,
    }
    counts = heads.Counts(np.ones(6), np.full(6, 2), 3)
    network = patient_net.build(
        "bayesian", settings, random_dag(rng, 6), counts, features=9, bags=3
    )
    encoder, present = network.encoder, rng.random((2, 3, 9)) < 0.3
    present[0, 1] = False
    table = torch.cat([network.head.embedding, encoder.embedding][not shared :])
    means = torch.tensor(present / present.sum(2, keepdims=True).clip(1)).float() @ table
    expected = encoder.dense[2](encoder.dense[0](means.flatten(1)).relu()).relu()
    found = encoder(sparse.csr_array(present.reshape(6, 9)))
    torch.testing.assert_close(found, expected)
    found.sum().backward()
    assert (network.head.embedding.grad is not None) == shared


def test_the_loss_on_eligible_pairs_is_the_bayesian_heads():
    rng, settings = np.random.default_rng(0), {"embedding": 4, "layers": 0, "hidden": 1}
    settings |= {"activation": "identity", "shared_weights": True}
    dag = random_dag(rng, 20)
    truth = sparse.csr_array(dag.propagate(rng.random((30, 20)) < 0.1))
    network = patient_net.build("bayesian", settings, dag, truth, features=25, bags=2)
    bags = sparse.csr_array(rng.random((60, 25)) < 0.3)
    found = network.loss(Batch(bags, patient_net.eligible_pairs(truth, network.device, dag), None))
    expected = network.head.loss(network.encoder(bags), torch.tensor(truth.toarray()))
    torch.testing.assert_close(found, expected)


@pytest.mark.parametrize("penalty", solver.PENALTIES)
def test_a_regression_equals_scikit_learns(penalty, monkeypatch):
    monkeypatch.setattr(solver, "PENALTIES", (penalty,))
    rng = np.random.default_rng(0)
    x = rng.random((330, 60)) < rng.random(60) ** 4
    x[:, 0], x[:5] = True, False  # nearly everyone has the root, and some have nothing
    y = rng.random(330) < expit(x @ rng.normal(size=60) - 2)
    weights, bias, _ = solver.regression(sparse.csr_array(x), y)
    oracle = LogisticRegression(C=1 / penalty, tol=1e-8, solver="newton-cholesky").fit(x, y)
    np.testing.assert_allclose(expit(x @ weights + bias), oracle.predict_proba(x)[:, 1], atol=0.02)


def test_cooccurrence_is_the_smoothed_lift():
    # Three labels and a drug. Labels 0 and 1 share 6 patients, and the drug goes with label 2.
    together = np.array([[9, 6, 0], [6, 9, 2], [0, 2, 9], [0, 0, 8]], np.float32)
    model = cooccurrence._factorised(np.array([0, 1, 2, 5]), together, np.array([6, 8, 2]))
    scores = model.scores(sparse.csr_array([[1, 0, 0, 1, 0, 0], [1, 0, 0, 0, 0, 1]], dtype=bool))
    of_label = np.log([1, (6 + 2) / (6 * 8 / 16 + 2), 2 / (6 * 2 / 16 + 2)])
    of_drug = np.log([2 / (3 + 2), 2 / (4 + 2), (8 + 2) / (1 + 2)])
    np.testing.assert_allclose(scores, [of_label, (of_label + of_drug) / 2**0.5], atol=1e-5)


def test_recurrence_is_learnt_from_the_pair_the_chapter_and_the_patient():
    rng = np.random.default_rng(0)
    ancestors = sparse.csr_array([[1, 0, 0, 1], [0, 1, 0, 1], [0, 0, 1, 0]], dtype=bool)
    labels, days = rng.integers(3, size=20_000), rng.normal(5, 3, (20_000, 1))
    history = sparse.csr_array(rng.random((20_000, 4)) < 0.5)
    logits = 0.3 * days[:, 0] - 2 + (labels < 2) - history @ np.array([0, 1, 0, 0])
    pairs, recurred = recurrence.Pairs(days, labels, history), rng.random(20_000) < expit(logits)
    model = recurrence.fit_recurrence([pairs], recurred, ancestors, np.array([5, 50, 500]))
    np.testing.assert_allclose(model.logits(pairs), logits, atol=0.25)
    never = recurrence.fit_recurrence([pairs], recurred & False, ancestors, np.ones(3))
    assert not never.logits(pairs).any()


def test_the_penalty_follows_the_signal():
    rng = np.random.default_rng(0)
    x = sparse.csr_array(rng.random((550, 30)) < 0.1)
    telling, noise = x[:, [0]].toarray()[:, 0], rng.random(550) < 0.1
    assert solver.regression(x, noise)[2] >= 10
    weights, _, penalty = solver.regression(x, telling ^ (rng.random(550) < 0.02))
    assert penalty <= 1
    assert weights.argmax() == 0


def test_the_saved_trees_give_lightgbms_scores():
    rng = np.random.default_rng(0)
    counts = rng.poisson(0.7, (400, 12)).astype(np.uint16) * (np.arange(12) != 2)
    y = (counts[:, 5] > 1) ^ (counts[:, 9] > 0) ^ (rng.random(400) < 0.1)
    model, features = boosting.boosted(sparse.csr_array(counts), y, {"num_iterations": 9})
    nodes = boosting.nodes_of(model, features)
    starts = np.array([0, 0, len(nodes)])  # the first label has no tree
    found = boosting.leaf_sums(np.ascontiguousarray(counts.T, np.uint16), nodes, starts)
    np.testing.assert_allclose(
        found[1], model.predict(counts[:, features], raw_score=True), atol=1e-5
    )
    assert not found[0].any()
    assert roc_auc_score(y, found[1]) > 0.85


def test_past_the_limit_a_regression_keeps_the_commonest_features_and_its_own(monkeypatch):
    rng = np.random.default_rng(0)
    x = rng.random((600, 4)) < [0.1, 0.1, 0.5, 0.1]
    carriers = sparse.csc_array(np.column_stack([x[:, 0], x[:, 2]]) ^ (rng.random((600, 2)) < 0.02))
    sample = CaseControl(sparse.csr_array(x), carriers, np.arange(600), np.zeros(2), 500, 0)
    monkeypatch.setattr(logistic, "_MOST_WEIGHTS", 2)
    fitted, _ = logistic._regressions(sample)
    assert fitted["features"].tolist() == [2]
    assert (np.array([fitted["own_weights"], fitted["weights"][0]]) > 3).tolist() == [
        [1, 0],
        [0, 1],
    ]


def test_the_history_of_a_code_and_its_relatives():
    terms = pd.Index(["a1", "a2", "b1", "a", "b", "root"])
    edges = pd.DataFrame({"child": terms[:5], "parent": ["a", "a", "b", "root", "root"]})
    dag, days = Dag.from_edges(terms, edges), np.zeros((3, 6))
    days[0, 0], days[1, 0], days[1, 2] = 2, 1, 4  # two periods, then the metadata
    bags, history = sparse.csr_array(days @ dag.ancestors, dtype=np.uint8), History(dag, 3)
    features = history.features(bags, 1, {})
    for name, expected in {
        "days of code": [3, 0, 4],
        "recent days of code": [2, 0, 4],
        "days of siblings": [0, 3, 0],
        "days of cousins": [4, 4, 3],
        "days of all codes": [7],
    }.items():
        np.testing.assert_allclose(np.expm1(features[name][0]), expected, rtol=1e-5)
    assert features["share of periods"].tolist() == [[1, 0, 0.5]]
    counts = Counts(*history.counts(bags, dag.propagate(np.array([[1, 1, 0, 0, 0, 0]])))[:, :3])
    assert (counts.recurred.tolist(), counts.followed_sibling.tolist()) == ([1, 0, 0], [0, 1, 0])


def test_first_diagnoses_are_measured_among_those_who_lack_the_code():
    rng = np.random.default_rng(0)
    scores = rng.integers(0, 20, (200, 3)).astype(np.float32) / 20
    truth, had = rng.random((2, 200, 3)) < 0.3
    weights = resample_weights(200, 2, 0)
    stored = Scores(np.arange(200), np.arange(3), scores)
    given = stored, *map(sparse.csr_array, (truth, had)), np.array([5, 11, 26]), weights
    found = {(m.bin, m.metric): m.samples for m in first_diagnoses(*given)}
    for metric, oracle in (("auroc", roc_auc_score), ("ap", average_precision_score)):
        for label, name in enumerate(["5-10", "11-25", "26-50"]):
            new = ~had[:, label]
            y, x = truth[new, label], scores[new, label]
            expected = [oracle(y, x, sample_weight=w) for w in weights[new].T]
            np.testing.assert_allclose(found[name, metric], expected)
        assert found["micro", metric][0] == pytest.approx(oracle(truth[~had], scores[~had]))
