"""Stage II beside brute force on the Bayesian network itself."""

from itertools import product

import numpy as np
import pytest
from scipy import sparse

from ontotail.methods.two_stage.consistency import Solver
from ontotail.methods.two_stage.correction import log_ratios
from ontotail.methods.two_stage.network import source_probabilities
from ontotail.ontology import Dag


def random_dag(rng, size, tree):
    parents = np.tril(rng.random((size, size)) < rng.uniform(0.15, 0.6), -1)
    if tree:
        parents &= np.arange(size) == (parents * rng.random((size, size))).argmax(axis=1)[:, None]
    order = rng.permutation(size)
    return Dag(sparse.csr_array(parents[order][:, order]))


def log_posterior(sets, dag, ratio, q):
    """Of each row of `sets`, as the supplement's equation S2.2 has it."""
    chance = np.where(sets @ dag.parents.toarray(), 1, q)
    with np.errstate(divide="ignore"):
        return (sets * ratio + np.log(np.where(sets, chance, 1 - chance))).sum(axis=-1)


def solved(dag, ratio, q, seconds=10):
    return Solver(dag, -np.log(q), seconds)(ratio - np.log1p(-q))


@pytest.mark.parametrize("tree", [True, False], ids=["trees", "DAGs"])
def test_the_map_equals_brute_force(tree):
    rng, interesting = np.random.default_rng(tree), 0
    every_set = {size: np.array([*product([False, True], repeat=size)]) for size in range(1, 11)}
    for _ in range(2000):
        size = rng.integers(1, 11)
        dag, q = random_dag(rng, size, tree), np.exp(-rng.uniform(0.05, 5, size))
        ratio = rng.normal(0.5, 3, size)
        if rng.random() < 0.3:  # with ties
            ratio, q = ratio.round(), np.full(size, 0.1)
        on, proven = solved(dag, ratio, q)
        best = log_posterior(every_set[size], dag, ratio, q).max()
        assert proven
        assert log_posterior(on, dag, ratio, q) == pytest.approx(best, abs=1e-5)
        interesting += on.any() and (on != dag.propagate(ratio[None] > 0).toarray()).any()
    assert interesting > 500


def test_a_label_that_was_not_called_can_explain_two_that_were():
    dag = Dag(sparse.csr_array(np.array([[0, 0, 0], [0, 0, 0], [1, 1, 0]], bool)))
    assert solved(dag, np.array([4.0, 4, -1]), np.full(3, 0.01))[0].all()


def test_out_of_time_the_answer_is_consistent_and_says_so():
    rng = np.random.default_rng(0)
    parents = np.zeros((900, 900), bool)
    parents[300:, :300] = rng.random((600, 300)) < 0.02
    dag, q = Dag(sparse.csr_array(parents)), np.full(900, 0.001)
    ratio = np.r_[rng.uniform(1, 3, 300), np.zeros(600)]
    on, proven = solved(dag, ratio, q, seconds=1e-9)
    assert not proven
    assert log_posterior(on, dag, ratio, q) >= log_posterior(on & False, dag, ratio, q) > -np.inf


def test_the_chance_of_a_label_is_counted_where_no_child_is_on():
    dag = Dag(sparse.csr_array(np.array([[0, 0], [1, 0]], bool)))
    truth = sparse.csr_array(np.array([[1, 1]] * 3 + [[1, 0]] * 2 + [[0, 0]] * 4, bool))
    np.testing.assert_allclose(source_probabilities(truth, dag), [2.5 / 7, 3.5 / 10])


def test_error_rates_are_a_labels_own_where_it_has_the_data_and_shared_where_not():
    rng = np.random.default_rng(0)
    truth = rng.random((20_000, 21)) < np.r_[np.full(20, 0.3), 0]
    found, false = np.r_[np.linspace(0.3, 0.9, 20), 0], 0.05
    calls = rng.random(truth.shape) < np.where(truth, found, false)
    ratios = log_ratios(sparse.csr_array(calls), sparse.csr_array(truth), np.full(21, 50))
    expected = np.log([(1 - found) / (1 - false), found.clip(0.01) / false])
    np.testing.assert_allclose(ratios[:, :20], expected[:, :20], atol=0.12)
    assert ratios[1, 20] == pytest.approx(np.log(0.6 / false), abs=0.15)
