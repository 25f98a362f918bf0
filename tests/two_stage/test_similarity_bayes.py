"""Stage I, on labels that are simulated from its own model."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.optimize import check_grad, minimize
from scipy.special import expit

from ontotail.methods.two_stage import similarity_bayes
from support.fitting import scores_of


def simulated(queries, labels=12, donors=300):
    rng = np.random.default_rng(0)
    carried = rng.random((donors, labels)) < 0.2
    subjects, similarity = rng.integers(donors, size=(queries, 4)), rng.normal(size=(queries, 4))
    ratio = 0.4 + 0.6 * np.exp(0.5 + 2 * similarity)
    chance = expit(-2.5 + (np.log(ratio)[..., None] * carried[subjects]).sum(axis=1))
    truth = sparse.csr_array(np.vstack([carried, rng.random(chance.shape) < chance]))
    rows = donors + np.arange(queries)
    pairs = {"query": rows.repeat(4), "subject": subjects.ravel(), "similarity": similarity.ravel()}
    return pd.DataFrame(pairs), truth, rows


def test_the_fit_recovers_the_share_of_true_annotations_and_the_ratios():
    rho, parameters = similarity_bayes.fit_ratios(*simulated(8000))
    assert rho == pytest.approx(0.6, abs=0.06)
    np.testing.assert_allclose(parameters.mean(axis=1), [0.5, 2, -2.5], atol=0.2)


def test_the_gradient_is_that_of_the_loss(monkeypatch):
    errors = []

    def checked(loss, start, **options):
        x = np.random.default_rng(0).normal(size=len(start))
        error = check_grad(lambda x: loss(x)[0], lambda x: loss(x)[1], x, epsilon=0.003)
        errors.append(error / np.linalg.norm(loss(x)[1]))
        return minimize(loss, start, **options)

    monkeypatch.setattr(similarity_bayes, "minimize", checked)
    similarity_bayes.fit_ratios(*simulated(200, labels=3))
    assert errors[0] < 0.01


def test_on_proteins_it_beats_the_prior(dataset):
    scores = scores_of(dataset.without_test_labels(), "similarity_bayes")
    truth, prior = dataset.truth[dataset.rows("test")].toarray(), dataset.truth.mean(axis=0)
    assert ((scores - truth) ** 2).mean() < 0.5 * ((prior - truth) ** 2).mean()
