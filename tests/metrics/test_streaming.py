"""Scores in tiles give the measures of scores that are held whole."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from ontotail import scores as storage
from ontotail.metrics import ranking, streaming
from ontotail.metrics.bootstrap import resample_weights
from ontotail.metrics.evaluation import evaluate


@pytest.mark.parametrize("decimals", [1, 7])
def test_pooled_metrics_are_exact_and_their_resamples_near(decimals):
    rng = np.random.default_rng(0)
    scores = (rng.random((300, 40), np.float32) ** 4).round(decimals)
    truth, weights = (
        sparse.csr_array(rng.random(scores.shape) < scores),
        resample_weights(300, 20, 0),
    )
    blocks = [(part, scores[part]) for part in (slice(0, 7), slice(7, 300))]
    found, exact = (
        streaming.micro(lambda: blocks, truth, weights),
        ranking.micro(scores, truth, weights),
    )
    np.testing.assert_allclose(found[:, 0], exact[:, 0], rtol=1e-9)
    assert (abs(found - exact).max(axis=1) < 0.2 * exact.std(axis=1)).all()


@pytest.mark.parametrize("tiled", [True, False])
def test_an_evaluation_of_tiles_or_of_each_instances_best(dataset, tmp_path, monkeypatch, tiled):
    for name, value in {"MOST_CELLS": 10, "MOST_DENSE": 10, "_TILE_WIDTH": 3, "BEST": 5}.items():
        monkeypatch.setattr(storage, name, value)
    dataset = replace(dataset, labels=dataset.labels[:-2])  # so two scored terms are no labels
    rows, terms = dataset.rows("test"), dataset.training_terms.to_numpy(str)
    values = np.random.default_rng(0).random((len(rows), len(terms)), np.float32)
    blocks = np.array_split(values.copy(), 3)
    storage.PendingScores(rows, terms, blocks).save(tmp_path / "s.npz", tiled)
    stored = storage.open_scores(tmp_path / "s.npz")
    assert isinstance(stored, storage.TiledScores if tiled else storage.SparseScores)
    if not tiled:
        values[values < np.sort(values)[:, [-5]]] = 0
    np.testing.assert_array_equal(stored.dense(np.arange(2, 9)), values[2:9])
    weights = resample_weights(len(rows), 5, 0)
    found, whole = (
        evaluate(dataset, scores, rows, weights)
        for scores in (stored, storage.Scores(rows, terms, values))
    )
    np.testing.assert_array_equal(found.per_label, whole.per_label)
    expected = [measure for measure in whole.measures if not tiled or measure.table != "cafa"]
    for ours, theirs in zip(found.measures, expected, strict=True):
        assert ours[:-1] == theirs[:-1]
        compared = slice(1 if ours.table == "micro" else None)
        np.testing.assert_allclose(ours.samples[compared], theirs.samples[compared])
