"""The rivals beside plain statements of their recipes."""

from dataclasses import replace
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.neighbors import NearestNeighbors
from torch.nn.functional import binary_cross_entropy
from torch.testing import assert_close

from ontotail.errors import InputError
from ontotail.methods.neural.rival_heads import MaxConstraintHead, RankingHead
from ontotail.methods.predictor import Job
from ontotail.methods.registry import PROTEIN_METHODS, Method
from ontotail.methods.tuning import Tuned
from support import fitting
from support.simulated import random_dag, random_truth, term

METHODS = PROTEIN_METHODS | {"tool": Method("external.External", "")}


def fitted(dataset, model, members=(), **settings):
    job = Job(model, 0, settings, members=dict(zip(METHODS[model].members, members, strict=True)))
    predictor, scores = fitting.fitted(dataset, job, METHODS)
    return scores, predictor.state.get("tuned", {}).get("biological_process")


def carried(dataset):
    return dataset.carried(dataset.training_terms).toarray()


def test_naive_is_the_training_frequency(dataset):
    scores, _ = fitted(dataset, "naive")
    frequency = carried(dataset)[dataset.rows("train")].mean(axis=0)
    np.testing.assert_allclose(scores["test"].scores[3], frequency, rtol=1e-6)


@pytest.mark.parametrize("model", ["vote", "identity_vote"])
def test_a_vote_is_the_weighted_share_of_hits_even_for_terms_past_the_vocabulary(dataset, model):
    dataset = replace(dataset, labels=dataset.labels.query("train_positives > 10"))
    scores, chosen = fitted(dataset, model)
    assert len(scores["test"].labels) > len(dataset.labels)
    hits = pd.read_parquet(dataset.folder / "hits.parquet")
    for row, values in zip(dataset.rows("test"), scores["test"].scores, strict=True):
        own = hits[hits["query"] == row].head(chosen["max_hits"])
        own = own[own["evalue"] <= chosen["max_evalue"]]
        weights = own["bitscore"] * (own["identity"] if model == "identity_vote" else 1)
        expected = np.average(carried(dataset)[own["subject"]], axis=0, weights=weights)
        np.testing.assert_allclose(values, expected, rtol=1e-5)


def test_embedding_neighbours(dataset, tmp_path):
    vectors = np.random.default_rng(0).normal(size=(len(dataset.instances), 5)).astype(np.float32)
    np.save(tmp_path / "embeddings.npy", vectors)
    scores, chosen = fitted(replace(dataset, folder=tmp_path), "embedding_knn")
    training = dataset.rows("train")
    search = NearestNeighbors(n_neighbors=min(chosen["neighbours"], len(training)), metric="cosine")
    distance, nearest = search.fit(vectors[training]).kneighbors(vectors[dataset.rows("test")])
    weights = np.exp(-distance / chosen["temperature"])[:, :, None]
    expected = (weights * carried(dataset)[training][nearest]).sum(axis=1) / weights.sum(axis=1)
    np.testing.assert_allclose(scores["test"].scores, expected, atol=1e-4)


def test_tuning_follows_the_validation_set_and_not_the_test_set(dataset):
    class Oracle(Tuned):
        GRID: ClassVar = {"right_on": ("test", "valid")}

        def score_with(self, inputs, members, setting):
            return carried(dataset)[dataset.rows(setting["right_on"])].astype(np.float32)

    tuned = Oracle.fit(dataset, Job("any", 0, {})).state["tuned"]
    assert tuned == {"biological_process": {"right_on": "valid"}}


@pytest.mark.parametrize("model", ["deepgoplus", "interlabelgo"])
def test_blends(dataset, model):
    vote, network = fitted(dataset, "vote")[0], fitted(dataset, "naive")[0]
    size = len(dataset.labels)
    network = {split: replace(s, scores=s.scores[:, :size]) for split, s in network.items()}
    scores, chosen = fitted(dataset, model, [vote, network])
    hits = pd.read_parquet(dataset.folder / "hits.parquet")
    identity = hits[hits["query"] == dataset.rows("test")[0]]["identity"][:5].mean()
    weight = chosen.get("network_weight") or chosen["a"] + (1 - chosen["a"]) * np.exp(
        -chosen["k"] * identity
    )
    expected = weight * network["test"].scores[0] + (1 - weight) * vote["test"].scores[0, :size]
    np.testing.assert_allclose(scores["test"].scores[0, :size], expected, rtol=1e-5)


def random_head(kind, seed):
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    dag = random_dag(rng, 20)
    truth = random_truth(rng, dag, 12)
    head = kind(5, dag, truth)
    torch.nn.init.normal_(head.embedding)
    encoded = torch.randn(12, 5)
    return (
        dag,
        head,
        encoded,
        torch.tensor(truth.toarray()).float(),
        encoded @ head.embedding.T + head.bias,
    )


@pytest.mark.parametrize("seed", range(4))
def test_the_sparse_max_constraint_equals_the_papers_dense_one(seed):
    dag, head, encoded, truth, z = random_head(MaxConstraintHead, seed)
    below = torch.tensor(dag.ancestors.T.toarray())

    def constrained(p):
        return (p[:, None, :] * below).amax(dim=2)

    p = z.double().sigmoid()
    assert_close(head(encoded).exp(), constrained(p).float())
    trained = (1 - truth) * constrained(p) + truth * constrained(truth * p)
    plain = binary_cross_entropy(trained, truth.double(), reduction="sum").float() / len(truth)
    fast = head.loss(encoded, truth)
    gradients = [torch.autograd.grad(loss, head.embedding) for loss in (fast, plain)]
    assert_close([fast, gradients[0]], [plain, gradients[1]], atol=1e-3, rtol=1e-4)


def test_the_ranking_loss():
    _, head, encoded, truth, z = random_head(RankingHead, 0)
    ranking = (z.exp() * (1 - truth)).sum(1).log1p() + ((-z).exp() * truth).sum(1).log1p()
    expected = ranking.mean()
    for p, y in ((z.sigmoid(), truth), (z.sigmoid().T, truth.T)):
        p, y = p[y.any(1)], y[y.any(1)]
        precision, recall = (((p * y).sum(1) / total.sum(1)).mean() for total in (p, y))
        expected = expected * (1 - 2 / (1 / precision + 1 / recall))
    assert_close(head.loss(encoded, truth), expected)


def test_external_scores_are_read_counted_and_passed_up(dataset, write):
    protein, other = (dataset.instances.index[dataset.rows(s)[0]] for s in ("test", "train"))
    terms = dataset.terms.copy()
    terms.loc[term(10), "former_ids"] = term(99)
    text = f"AUTHOR me\r\nsp|{protein}|X {term(99)} 0.5\r\n{protein}\t{term(10)}\t0.25\tname\n\n"
    text += f"{protein} GO:7 1\n{other} {term(11)} 1\nEND\n"
    job = Job("tool", 0, {"file": write(text)})
    predictor, by_split = fitting.fitted(replace(dataset, terms=terms), job, METHODS)
    scores = by_split["test"]
    assert list(scores.labels[scores.scores[0] == 0.5]) == [term(1), term(2), term(10)]
    assert scores.scores.sum() == 1.5
    assert list(predictor.state["rows"].values()) == [4, 1, 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("P1 GO:1 0.5\nP1 GO:1 0,5\n", "line 2: is not a protein, a term and a score"),
        ("P1 GO:1 87\n", "line 1: the score 87 is not between 0 and 1"),
        ("P1 GO:1 nan\n", "line 1: is not a protein, a term and a score"),
        ("Q1 GO:0000001 0.5\n", "scores no term of the ontology for a test id"),
        ("END\n", "scores no term"),
    ],
)
def test_faults_in_external_scores(dataset, write, text, message):
    with pytest.raises(InputError, match=message):
        fitted(dataset, "tool", file=write(text))
