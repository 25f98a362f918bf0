"""Precision-recall curves on the test set."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ontotail.dataset import Dataset
from ontotail.metrics.binned import RARE
from ontotail.metrics.calls import precision_and_recall
from ontotail.scores import Blocks, Scores, TiledScores


@dataclass(frozen=True)
class _SomeLabels:
    """The columns `chosen` of the vocabulary's scores, still read a block at a time."""

    scores: Scores | TiledScores
    chosen: np.ndarray

    def by_instances(self, labels: int) -> Blocks:
        for rows, block in self.scores.by_instances(len(self.chosen)):
            yield rows, block[:, self.chosen]


def pooled_curves(dataset: Dataset, scores: Scores | TiledScores) -> Iterator[pd.DataFrame]:
    """All pairs of instance and label ranked together: for every label, and for the rare ones."""
    truth, positives = dataset.truth[dataset.rows("test")], dataset.labels["train_positives"]
    for curve, chosen in (
        ("all labels, pooled", positives >= 0),
        (f"up to {RARE} positives, pooled", positives <= RARE),
    ):
        some = _SomeLabels(scores, chosen.to_numpy())
        _, precision, recall = precision_and_recall(some, truth[:, some.chosen])  # type: ignore[arg-type]
        points = pd.DataFrame({"curve": curve, "recall": recall, "precision": precision})
        yield points.dropna().drop_duplicates()
