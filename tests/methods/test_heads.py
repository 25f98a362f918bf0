"""Each head beside a plain statement of the same maths."""

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from ontotail.methods.neural.heads import HEADS, BayesianHead
from ontotail.methods.neural.network import probabilities
from support.simulated import ancestors_by_walking, random_dag, random_truth

LABELS, WIDTH, INSTANCES = 25, 6, 17


def random_case(name, seed):
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    dag = random_dag(rng, LABELS)
    truth = random_truth(rng, dag, INSTANCES)
    head = HEADS[name](WIDTH, dag, truth)
    for parameter in head.parameters():
        torch.nn.init.normal_(parameter)
    encoded = torch.randn(INSTANCES, WIDTH, requires_grad=True)
    hints = (torch.rand(INSTANCES, LABELS) < 0.3).float()
    z = encoded @ head.embedding.T + head.bias
    z = z + (head.shared_hint_weight + head.hint_weight) * hints
    return dag, head, encoded, hints, torch.tensor(truth.toarray()), z.double().sigmoid()


@pytest.mark.parametrize("seed", range(10))
def test_bayesian_probability_is_the_product_over_ancestors_each_once(seed):
    dag, head, encoded, hints, _, sigmoids = random_case("bayesian", seed)
    scores = probabilities(head(encoded, hints))
    for label in range(LABELS):
        product = sigmoids[:, sorted(ancestors_by_walking(dag, label))].prod(dim=1)
        assert_close(scores[:, label].double(), product, rtol=1e-4, atol=1e-30)
    children, parents = dag.parents.nonzero()
    assert (scores[:, children] <= scores[:, parents]).all()


@pytest.mark.parametrize("name", HEADS)
@pytest.mark.parametrize("seed", range(4))
def test_loss_and_gradients(name, seed):
    dag, head, encoded, hints, truth, sigmoids = random_case(name, seed)
    rarity = truth.sum(dim=0).clamp(min=1) ** -0.5
    weight = {
        "flat": 1,
        "weighted": rarity / rarity.mean(),
        "bayesian": torch.stack([truth[:, row].all(dim=1) for row in dag.parents.toarray()], dim=1),
    }[name]
    plain = -(weight * torch.where(truth, sigmoids, 1 - sigmoids).log()).sum().float() / INSTANCES
    fast = head.loss(encoded, truth.float(), hints)
    leaves = [encoded, *head.parameters()]
    assert_close(fast, plain)
    assert_close(torch.autograd.grad(fast, leaves), torch.autograd.grad(plain, leaves))


def test_biases_start_at_the_conditional_prior():
    rng = np.random.default_rng(0)
    dag = random_dag(rng, LABELS)
    truth = random_truth(rng, dag, 3000)
    dense = truth.toarray()
    rates = [
        dense[dense[:, row].all(axis=1), n].mean() for n, row in enumerate(dag.parents.toarray())
    ]
    start = BayesianHead(WIDTH, dag, truth).bias.sigmoid().detach()
    np.testing.assert_allclose(start, rates, atol=0.005)


def test_tiny_probabilities_keep_their_order():
    scores = probabilities(torch.linspace(-600, 0, 5000))
    assert (scores.diff() > 0).all()
    assert scores[0] > torch.finfo(torch.float32).tiny
