import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.neural_network import MLPClassifier

from ontotail.dataset import HELD_OUT
from ontotail.inputs import directions
from ontotail.methods.ensemble import stacker
from ontotail.methods.ensemble.evidence import Evidence
from ontotail.methods.predictor import Job
from ontotail.methods.registry import TABLE_METHODS
from ontotail.methods.transfer import kernel
from ontotail.scores import Scores
from ontotail.tasks.vectors import principal_axes, save_vectors
from support.fitting import fitted, scores_of


@pytest.fixture
def dataset(dataset, tmp_path):
    """With random embeddings, and with some terms left under the vocabulary's limit."""
    shutil.copy(dataset.folder / "hits.parquet", tmp_path)
    vectors = np.random.default_rng(0).normal(size=(len(dataset.instances), 6))
    save_vectors(tmp_path, vectors.astype(np.float32), dataset.training_rows, 0.35)
    labels = dataset.labels.query("train_positives > 8")
    return replace(dataset, folder=tmp_path, labels=labels, kinds=("hits", "directions"))


def test_the_kernel_equals_scikit_learns_when_every_protein_is_a_neighbour(dataset):
    training, test = dataset.rows("train"), dataset.rows("test")
    vectors, hits = (
        np.load(dataset.folder / "embeddings.npy"),
        pd.read_parquet(dataset.folder / "hits.parquet"),
    )
    unit = directions(vectors, principal_axes(vectors[training], 0.35))
    aligned = np.zeros((len(unit), len(unit)))
    longer = hits["identical"] / hits["identity"]
    aligned[hits["query"], hits["subject"]] = np.minimum(hits["bitscore"] / longer / 2, 1) ** 0.75
    gram = np.exp(kernel.SHARPNESS * (unit @ unit.T - 1)) + np.maximum(aligned, aligned.T)
    truth = dataset.carried(dataset.training_terms)[training].toarray()
    prior = truth.mean(axis=0)
    oracle = KernelRidge(kernel.RIDGE, kernel="precomputed").fit(
        gram[training][:, training], truth - prior
    )
    expected = kernel.to_probability(oracle.predict(gram[test][:, training]) + prior)
    scores = scores_of(dataset, "kernel")
    np.testing.assert_allclose(scores, expected, atol=1e-4)


def test_the_forest_equals_kernel_ridge_on_scikit_learns_leaves(dataset, monkeypatch):
    grown, grow = [], ExtraTreesRegressor.fit
    monkeypatch.setattr(ExtraTreesRegressor, "fit", lambda *a: grown.append(grow(*a)) or grown[0])
    scores = scores_of(dataset, "forest", TABLE_METHODS)
    leaves = grown[0].apply(np.load(dataset.folder / "embeddings.npy"))
    gram = (leaves[:, None] == leaves[dataset.rows("train")]).mean(axis=2)
    truth = dataset.truth[dataset.rows("train")].toarray()
    prior = truth.mean(axis=0)
    oracle = KernelRidge(0.5, kernel="precomputed").fit(gram[dataset.rows("train")], truth - prior)
    expected = kernel.to_probability(oracle.predict(gram[dataset.rows("test")]) + prior)
    np.testing.assert_allclose(scores, expected, atol=1e-4)


def test_neighbours_by_correlation_are_other_training_instances(dataset):
    alike = np.corrcoef(np.load(dataset.folder / "embeddings.npy")[dataset.rows("train")])
    predictor, _ = fitted(dataset, "similarity_bayes", TABLE_METHODS)
    inputs = replace(predictor.donors.inputs, itself=np.arange(len(alike)))
    for query, own in predictor.neighbours(inputs).groupby("query"):
        others = np.setdiff1d(np.arange(len(alike)), query)
        assert set(own["subject"]) == set(others[np.argsort(-alike[query, others])[:30]])
        np.testing.assert_allclose(own["similarity"], alike[query, own["subject"]], atol=1e-5)


def test_the_map_to_probabilities_makes_no_ties():
    squashed = kernel.to_probability(np.linspace(-1, 2, 3000)).astype(np.float32)
    assert (np.diff(squashed, prepend=0, append=1) > 0).all()


def test_the_profile_vote(dataset):
    scores = scores_of(dataset, "profile_vote")
    donors = dataset.donors
    weights = kernel.Kernel(donors)(next(dataset.parts("test")))[0].toarray()[0]
    names = [set(name.split()) for name in donors.terms["name"]]
    spelling = np.array([[word in name for word in set.union(*names)] for name in names])
    terms, likeness = donors.carried.toarray(), 0
    for carried in (terms, terms @ spelling):
        rarity = np.log((len(carried) + 1) / (carried.sum(axis=0) + 0.5))
        predicted = kernel.to_probability(
            weights @ carried + (1 - weights.sum()) * carried.mean(axis=0)
        )
        likeness += cosine_similarity(carried * rarity, [predicted * rarity])[:, 0]
    np.testing.assert_allclose(scores[0], np.average(terms, axis=0, weights=likeness**4), atol=2e-3)


def test_a_training_proteins_own_labels_do_not_reach_its_evidence(dataset):
    donors = dataset.donors
    rows = np.arange(0, len(donors), 10)
    flipped = donors.carried.toarray()
    flipped[rows] = ~flipped[rows]
    before, after = (
        Evidence(others)(queries)
        for known in (donors, replace(donors, carried=sparse.csr_array(flipped)))
        for others, queries in [known.holding_out(rows)]
    )
    assert before["identity_vote"].any()
    np.testing.assert_equal(before, after)


def test_the_stored_stacker_equals_scikit_learns(monkeypatch):
    calls = []
    fit = MLPClassifier.fit
    monkeypatch.setattr(MLPClassifier, "fit", lambda *a: calls.append(a[:2]) or fit(*a))
    monkeypatch.setattr(stacker, "_STEPS", 20)
    x = np.random.default_rng(0).normal(3, 5, (200, 2))
    sample = stacker.Sample(x, x[:, 0] > x[:, 1], np.ones(200), np.arange(200))
    stored = stacker.fit_stacker(["a", "b"], sample, 0)
    network, scaled = calls[-1]
    ours = expit(stored({"a": x[None, :, 0], "b": x[None, :, 1]}))[0]
    np.testing.assert_allclose(ours, network.predict_proba(scaled)[:, 1], atol=1e-5)


@pytest.fixture
def stacked(dataset, monkeypatch):
    """With simulated networks that see the truth through noise, and are miscalibrated."""
    monkeypatch.setattr(stacker, "_STEPS", 50)
    rng, truth = np.random.default_rng(0), dataset.truth.toarray()
    noisy = [expit(4 * truth + rng.normal(size=truth.shape)) for _ in range(2)]
    members = {
        name: {split: Scores([], [], x[dataset.rows(split)]) for split in HELD_OUT}
        for name, x in zip("ab", noisy, strict=True)
    }
    job = Job("ensemble", 0, {}, members=members)
    return lambda data: fitted(data.without_test_labels(), job)[1]


def test_the_stacker_calibrates_its_members_and_keeps_children_under_parents(dataset, stacked):
    scores, terms = stacked(dataset)["test"].scores, dataset.training_terms
    truth = dataset.carried(terms)[dataset.rows("test")].toarray()
    assert len(terms) > len(dataset.labels)
    assert np.mean((scores - truth) ** 2) < 0.03  # a member's is over 0.2
    children, parents = (terms.get_indexer(dataset.edges[end]) for end in ("child", "parent"))
    assert (scores[:, children] <= scores[:, parents]).all()


def test_a_validation_proteins_own_labels_do_not_reach_its_scores(dataset, stacked):
    protein = dataset.instances.index[dataset.rows("valid")[0]]
    without = replace(
        dataset, annotations=dataset.annotations[dataset.annotations["id"] != protein]
    )
    before, after = (stacked(data)["valid"].scores for data in (dataset, without))
    np.testing.assert_array_equal(before[0], after[0])
    assert not np.array_equal(before[1:], after[1:])


def test_the_stacker_does_not_learn_from_rounding_errors(monkeypatch):
    monkeypatch.setattr(stacker, "_STEPS", 20)
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.normal(size=500), rng.normal(-0.27, 1e-7, 500)]).astype("f")
    sample = stacker.Sample(x, x[:, 0] > 0, np.ones(500), np.arange(500))
    stored = stacker.fit_stacker(["signal", "constant"], sample, 0)
    given, lowest = (stored({"signal": x[None, :, 0], "constant": c}) for c in (x[:, 1], x[:1, 1]))
    np.testing.assert_allclose(given, lowest, atol=1e-4)
