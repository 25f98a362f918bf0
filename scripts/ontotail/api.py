"""The functions of the Python API, which docs/python.md describes."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from ontotail.errors import OntotailError
from ontotail.metrics import binned, ranking
from ontotail.metrics.bootstrap import interval, resample_weights
from ontotail.ontology import Dag


def dag_of(labels: Sequence[object], edges: Iterable[tuple[object, object]]) -> Dag:
    """The graph of (child, parent) `edges`. `labels` names the columns of your matrices."""
    ids = pd.Index([str(label) for label in labels])
    if ids.has_duplicates:
        raise OntotailError(f"the label {ids[ids.duplicated()][0]} is given twice")
    table = pd.DataFrame(list(edges), columns=["child", "parent"]).astype(str)
    if unknown := set(table.to_numpy().ravel()) - set(ids):
        raise OntotailError(f"an edge names {min(unknown)}, which is not among the labels")
    return Dag.from_edges(ids, table)


def binned_metrics(
    scores: ArrayLike,
    truth: ArrayLike,
    train_positives: ArrayLike,
    samples: int = 500,
    seed: int = 0,
) -> pd.DataFrame:
    """The rows of tables/binned.tsv and micro.tsv, from instances x labels of scores and truth."""
    values, positives = np.asarray(scores, np.float32), np.asarray(train_positives).ravel()
    true = sparse.csr_array(truth if sparse.issparse(truth) else np.asarray(truth)) != 0
    if values.shape != true.shape or positives.shape != values.shape[1:]:
        shapes = f"scores {values.shape}, truth {true.shape}, train_positives {positives.shape}"
        raise OntotailError(f"the shapes do not match: {shapes}")
    if np.isnan(values).any():
        raise OntotailError("a score is NaN")
    weights = resample_weights(len(values), samples, seed)
    measures = [
        *binned.by_frequency(ranking.per_label(values, true, weights), true, positives, weights),
        *binned.pooled(values, true, weights),
    ]
    rows = [(m.bin, m.metric, *np.clip(interval(m.samples), 0, 1), m.labels) for m in measures]
    return pd.DataFrame(rows, columns=["bin", "metric", "value", "low", "high", "labels"])
