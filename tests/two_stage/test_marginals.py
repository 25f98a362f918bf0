"""Stage II's marginals, beside a sum over every set of labels in the Bayesian network itself."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.optimize import fsolve
from scipy.special import expit, logit, softmax
from sklearn.metrics import average_precision_score

from ontotail.errors import InputError
from ontotail.inputs import Inputs
from ontotail.methods.two_stage import network
from ontotail.methods.two_stage.marginals import Marginals
from ontotail.methods.two_stage.rates import LocalRates
from ontotail.methods.two_stage.stage_two import StageTwo
from ontotail.ontology import Dag, incidence
from ontotail.prediction.stage_two import FILE, labels
from ontotail.scores import Scores
from ontotail.tasks.encoder import Block
from support.simulated import random_dag

SIZE = 8
SETS = np.array([*product([False, True], repeat=SIZE)])


def brute_force(dag, q, evidence, weight):
    """Solves l = weight x (logit evidence - (logit marginal - l)) for the log ratios l."""
    on = np.where(SETS @ dag.parents.toarray(), 1, q)
    with np.errstate(divide="ignore"):
        log_prior = np.log(np.where(SETS, on, 1 - on)).sum(axis=1)

    def marginals(ratios):
        return softmax(log_prior + SETS @ ratios) @ SETS

    def excess(ratios):
        return weight * (logit(evidence) - logit(marginals(ratios)) + ratios) - ratios

    solved = fsolve(excess, np.zeros(SIZE), factor=1)
    assert abs(excess(solved)).max() < 1e-6
    return marginals(solved)


def test_on_a_forest_the_marginals_equal_brute_force(monkeypatch):
    monkeypatch.setattr(network, "_TOLERANCE", 1e-9)
    rng = np.random.default_rng(0)
    for _ in range(80):
        forest = network.spanning_forest(random_dag(rng, SIZE), rng.random(SIZE))
        q, weight = rng.uniform(0.01, 0.5, SIZE), rng.uniform(0, 0.9)
        evidence = expit(rng.normal(-1, 2, SIZE))
        found = network.posterior(forest, q, evidence[None], weight)[0]
        np.testing.assert_allclose(found, brute_force(forest, q, evidence, weight), atol=1e-5)


@pytest.mark.parametrize(("weight", "limit"), [(0.6, 0.02), (0.9, 0.01)])
def test_on_a_dag_they_are_near_brute_force(weight, limit):
    rng, errors, without_network = np.random.default_rng(0), [], []
    for _ in range(100):
        dag, q = random_dag(rng, SIZE), rng.uniform(0.02, 0.15, SIZE)
        known = dag.propagate(rng.random((2000, SIZE)) < q)
        forest = network.spanning_forest(dag, known.sum(axis=0))
        noisy = expit(logit(known.mean(axis=0)) + rng.normal(0, 1, (1, SIZE)))
        evidence = dag.raised_to_descendants(noisy)
        exact = brute_force(dag, q, evidence[0], weight)
        on_forest = network.source_probabilities(known, forest)
        found = dag.raised_to_descendants(network.posterior(forest, on_forest, evidence, weight))
        errors.append(abs(found - exact).mean())
        without_network.append(abs(evidence - exact).mean())
    assert np.mean(errors) < min(limit, np.mean(without_network))


def test_many_certain_children_do_not_overflow():
    parents = np.zeros((500, 500), bool)
    parents[1:, 0] = True
    evidence = np.array([np.ones(500), np.zeros(500), np.arange(500) > 0], "f")
    found = network.posterior(Dag(sparse.csr_array(parents)), np.full(500, 0.01), evidence, 0.9)
    assert np.isfinite(found).all() and found[0].min() > 0.999 and found[1].max() < 0.001


def test_they_are_consistent_and_undo_an_error_that_an_instances_labels_share():
    rng = np.random.default_rng(0)
    dag = random_dag(rng, 40)
    truth = dag.propagate(rng.random((1500, 40)) < 0.03)
    shared, own = rng.normal(0, 2, (1500, 1)), rng.normal(0, 1, truth.shape)
    scores = expit(2 * truth.toarray() - 3 + shared + own).astype("f")
    fitted = Marginals.fit(
        dag, truth[:500], truth[:500].sum(axis=0), scores[500:1000], truth[500:1000]
    )
    rates = LocalRates.fit(
        Scores(np.arange(500), np.arange(40), scores[500:1000]),
        truth[500:1000],
        truth[:500].sum(axis=0),
    )(scores[1000:])
    found = fitted(scores[1000:], rates)
    child, parent = dag.parents.nonzero()
    assert (found[:, child] <= found[:, parent]).all()
    before, after = (
        average_precision_score(truth[1000:].toarray().ravel(), x.ravel())
        for x in (dag.raised_to_descendants(rates), found)
    )
    assert after > before + 0.03


def test_what_is_saved_gives_the_same_labels(dataset, tmp_path):
    rows, rng = dataset.rows("valid"), np.random.default_rng(0)
    truth = dataset.truth[rows].toarray()
    scores = expit(3 * truth - 2 + rng.normal(size=truth.shape)).astype("f")
    fitted = StageTwo.fit(dataset, Scores(rows, dataset.labels.index.to_numpy(str), scores))
    fitted.save(tmp_path / "fitted.npz")
    loaded = StageTwo.load(tmp_path / "fitted.npz")
    np.testing.assert_array_equal(loaded.posterior(scores), fitted.posterior(scores))
    np.testing.assert_allclose(loaded.posterior(scores[:1]), fitted.posterior(scores)[:1], 1e-5)
    ours, theirs = (stage.likeliest(scores, 10)[0].toarray() for stage in (loaded, fitted))
    assert ours.any() and (ours == theirs).all()

    # A saved model may score further terms, and has no Stage II unless it was asked for.
    terms = pd.concat([dataset.labels, dataset.labels[:1].set_axis(["rare"])])
    block = Block(dataset.instances.iloc[rows], Inputs(rows))
    arguments = tmp_path, terms, [(block, np.pad(scores, [(0, 0), (0, 1)]))], "protein"
    with pytest.raises(InputError, match="has no Stage II"):
        next(labels(*arguments))
    fitted.save(tmp_path / FILE)
    called = fitted.posterior(scores) >= fitted.marginals.threshold
    for output, expected in (("marginals", called), ("map", ours)):
        (table,) = labels(*arguments, output)
        found = incidence(
            table["protein"], table["term"], block.instances.index, dataset.labels.index
        )
        np.testing.assert_array_equal(found.toarray(), expected)
