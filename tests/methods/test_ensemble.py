import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.kernel_ridge import KernelRidge

from ontotail.dataset import HELD_OUT
from ontotail.methods import ensemble, kernel, naive, profile_vote
from ontotail.methods.job import Job


@pytest.fixture
def dataset(dataset, tmp_path):
    """With random embeddings, and with some terms left under the vocabulary's limit."""
    shutil.copy(dataset.folder / "hits.parquet", tmp_path)
    vectors = np.random.default_rng(0).normal(size=(len(dataset.instances), 6))
    np.save(tmp_path / "embeddings.npy", vectors.astype(np.float32))
    return replace(dataset, folder=tmp_path, labels=dataset.labels.query("train_positives > 8"))


def vocabulary_only(dataset, scores):
    size = len(dataset.labels)
    return {split: dataset.scores(split, part.scores[:, :size]) for split, part in scores.items()}


def test_the_kernel_equals_scikit_learns_when_every_protein_is_a_neighbour(dataset):
    training, test = dataset.rows("train"), dataset.rows("test")
    unit = kernel.directions(np.load(dataset.folder / "embeddings.npy"), training)
    aligned = kernel.alignment_similarity(
        pd.read_parquet(dataset.folder / "hits.parquet"), len(unit)
    )
    gram = np.exp(kernel.SHARPNESS * (unit @ unit.T - 1)) + aligned.toarray()
    truth = dataset.carried(dataset.training_terms)[training].toarray()
    prior = truth.mean(axis=0)
    oracle = KernelRidge(kernel.RIDGE, kernel="precomputed").fit(
        gram[training][:, training], truth - prior
    )
    expected = kernel.squash(oracle.predict(gram[test][:, training]) + prior)
    scores = kernel.fit(dataset, Job("kernel", 0, {})).scores["test"].scores
    np.testing.assert_allclose(scores, expected, atol=1e-4)


def test_squashing_makes_no_ties():
    squashed = kernel.squash(np.linspace(-1, 2, 3000)).astype(np.float32)
    assert (np.diff(squashed, prepend=0, append=1) > 0).all()


def test_the_profile_vote(dataset):
    job = Job("", 0, {})
    members = (
        kernel.fit(dataset, job).scores,
        vocabulary_only(dataset, naive.fit(dataset, job).scores),
    )
    scores = profile_vote.fit(dataset, replace(job, members=members)).scores["test"].scores
    training, size = dataset.rows("train"), len(dataset.labels)
    rarity = np.log((1 + len(training)) / dataset.labels["train_positives"].to_numpy())
    predicted = (
        0.6 * members[0]["test"].scores[0, :size] + 0.4 * members[1]["test"].scores[0]
    ) * rarity
    donors = dataset.truth[training].toarray() * rarity
    cosine = donors @ predicted / np.linalg.norm(donors, axis=1) / np.linalg.norm(predicted)
    carried = dataset.carried(dataset.training_terms)[training].toarray()
    np.testing.assert_allclose(scores[0], np.average(carried, axis=0, weights=cosine**4), atol=1e-4)


@pytest.fixture
def stacked(dataset, monkeypatch):
    """The ensemble of simulated members that see the truth through noise, and are miscalibrated."""
    monkeypatch.setattr(ensemble, "_STEPS", 200)
    rng, terms = np.random.default_rng(0), dataset.training_terms
    truth = dataset.carried(terms).toarray()
    noisy = [expit(3 * truth + rng.normal(size=truth.shape)) for _ in range(5)]
    members = [{s: dataset.scores(s, x[dataset.rows(s)], terms) for s in HELD_OUT} for x in noisy]
    members[3:] = [vocabulary_only(dataset, member) for member in members[3:]]
    return lambda data: (
        ensemble.fit(data.without_test_labels(), Job("", 0, {}, members=members)).scores
    )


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
