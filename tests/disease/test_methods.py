import numpy as np
import pytest
import torch
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from ontotail.methods.neural.heads import Counts
from ontotail.methods.patients import logistic, patient_net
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
    counts = Counts(np.ones(6), np.full(6, 2), 3)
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


def test_the_penalty_follows_the_signal():
    rng = np.random.default_rng(0)
    x = sparse.csr_array(rng.random((550, 30)) < 0.1)
    telling, noise = x[:, [0]].toarray()[:, 0], rng.random(550) < 0.1
    assert logistic.regression(x, noise)[2] >= 10
    weights, bias, penalty = logistic.regression(x, telling ^ (rng.random(550) < 0.02))
    assert penalty <= 1
    assert weights.argmax() == 0
    y = telling | noise
    weights, bias, penalty = logistic.regression(x, y)
    oracle = LogisticRegression(C=1 / penalty, tol=1e-8).fit(x, y)
    np.testing.assert_allclose([*weights, bias], [*oracle.coef_[0], *oracle.intercept_], atol=0.05)
