"""Binned and pooled AUROC and AP on 500 bootstrap samples, beside scikit-learn."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score
from timing import Row, compared, timed

from ontotail import binned_metrics
from ontotail.dataset import Dataset
from ontotail.scores import Scores

SAMPLES, EVERY = 500, 10


def measure(config: Path, folder: Path) -> Iterator[Row]:
    """scikit-learn is timed on one sample: all pairs, and every tenth label that can be scored."""
    dataset = Dataset.load(folder / "results" / "dataset")
    truth, positives = dataset.truth[dataset.rows("test")], dataset.labels["train_positives"]
    scores = Scores.load(folder / "results" / "scores" / "bayesian.test.npz").scores
    ours, _ = timed(lambda: binned_metrics(scores, truth, positives, SAMPLES))

    rows = np.random.default_rng(0).integers(len(scores), size=len(scores))
    true, drawn = truth[rows].toarray(), scores[rows]
    labels = np.flatnonzero(true.any(axis=0) & (positives <= 1000))[::EVERY]
    metrics = roc_auc_score, average_precision_score
    binned, _ = timed(lambda: [f(true[:, k], drawn[:, k]) for k in labels for f in metrics])
    pooled, _ = timed(lambda: [f(true.ravel(), drawn.ravel()) for f in metrics])
    theirs = SAMPLES * (EVERY * binned + pooled)
    yield compared("500 bootstraps, binned and micro", "scikit-learn, from a sample", theirs, ours)
