"""Precision-recall curves on the test set."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ontotail.dataset import Dataset
from ontotail.metrics.binned import RARE
from ontotail.metrics.cafa import Cafa
from ontotail.metrics.calls import precision_and_recall
from ontotail.scores import AnyScores, Blocks, TiledScores


@dataclass(frozen=True)
class _SomeLabels:
    """The columns `chosen` of the vocabulary's scores, still read a block at a time."""

    scores: AnyScores
    chosen: np.ndarray

    def by_instances(self, labels: int) -> Blocks:
        for rows, block in self.scores.by_instances(len(self.chosen)):
            yield rows, block[:, self.chosen]


def curves(dataset: Dataset, scores: AnyScores) -> pd.DataFrame:
    """The points of CAFA's curve in each namespace, and of the pooled curves."""
    tables = []
    if not isinstance(scores, TiledScores):
        cafa = Cafa(dataset, dataset.rows("test"), pd.Index(scores.labels))
        blocks = (block for _, block in scores.by_instances(len(scores.labels)))
        for namespace, recall, precision in cafa.curves(blocks):
            points = {"recall": recall[::-1], "precision": precision[::-1]}
            tables.append(pd.DataFrame({"curve": f"{namespace or 'all labels'}, CAFA", **points}))
    return pd.concat([*tables, *_pooled(dataset, scores)]).dropna().drop_duplicates()


def _pooled(dataset: Dataset, scores: AnyScores) -> Iterator[pd.DataFrame]:
    """All pairs of instance and label ranked together: for every label, and for the rare ones."""
    truth, positives = dataset.truth[dataset.rows("test")], dataset.labels["train_positives"]
    for curve, chosen in (
        ("all labels, pooled", positives >= 0),
        (f"up to {RARE} positives, pooled", positives <= RARE),
    ):
        some = _SomeLabels(scores, chosen.to_numpy())
        _, precision, recall = precision_and_recall(some, truth[:, some.chosen])  # type: ignore[arg-type]
        yield pd.DataFrame({"curve": curve, "recall": recall, "precision": precision})
