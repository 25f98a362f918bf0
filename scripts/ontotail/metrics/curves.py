"""Precision-recall curves on the test set."""

import pandas as pd

from ontotail.dataset import Dataset
from ontotail.metrics.binned import RARE
from ontotail.metrics.cafa import Cafa
from ontotail.metrics.calls import precision_and_recall
from ontotail.scores import AnyScores, TiledScores


def curves(dataset: Dataset, scores: AnyScores) -> pd.DataFrame:
    """CAFA's curve in each namespace, and the pooled curves of all labels and of the rare ones."""
    tables = []
    if not isinstance(scores, TiledScores):
        cafa = Cafa(dataset, dataset.rows("test"), pd.Index(scores.labels))
        blocks = (block for _, block in scores.by_instances(len(scores.labels)))
        for namespace, recall, precision in cafa.curves(blocks):
            points = {"recall": recall[::-1], "precision": precision[::-1]}
            tables.append(pd.DataFrame({"curve": f"{namespace or 'all labels'}, CAFA", **points}))
    truth, positives = dataset.truth[dataset.rows("test")], dataset.labels["train_positives"]
    for curve, chosen in (
        ("all labels, pooled", positives >= 0),
        (f"up to {RARE} positives, pooled", positives <= RARE),
    ):
        _, precision, recall = precision_and_recall(scores, truth, chosen.to_numpy())
        tables.append(pd.DataFrame({"curve": curve, "recall": recall, "precision": precision}))
    return pd.concat(tables).dropna().drop_duplicates()
