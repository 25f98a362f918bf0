"""Scores in tiles give the measures of scores that are held whole."""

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


def test_an_evaluation_of_tiles(dataset, tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "MOST_CELLS", 10)
    monkeypatch.setattr(storage, "_TILE_WIDTH", 3)
    rows, terms = dataset.rows("test"), dataset.labels.index.append(dataset.labels.index[:2] + "+")
    values = np.random.default_rng(0).random((len(rows), len(terms)), np.float32)
    dataset.pending_scores("test", np.array_split(values, 3), terms).save(tmp_path / "s.npz")
    tiled = storage.open_scores(tmp_path / "s.npz")
    assert isinstance(tiled, storage.TiledScores)
    weights = resample_weights(len(rows), 5, 0)
    found, whole = (
        evaluate(dataset, scores, rows, weights)
        for scores in (tiled, dataset.scores("test", values, terms))
    )
    np.testing.assert_array_equal(found.per_label, whole.per_label)
    for ours, theirs in zip(found.measures, whole.measures, strict=True):
        assert ours[:-1] == theirs[:-1]
        compared = slice(1 if ours.table == "micro" else None)
        np.testing.assert_allclose(ours.samples[compared], theirs.samples[compared])
