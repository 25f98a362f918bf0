"""Precision, recall and F1 of yes-or-no calls, with all (instance, label) pairs pooled."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from ontotail.metrics.bootstrap import Measure
from ontotail.ontology import Dag
from ontotail.scores import AnyScores, Blocks

RECALLS = np.arange(1, 201) / 200


def called(scores: AnyScores, labels: int, threshold: float) -> sparse.csr_array:
    blocks = scores.by_instances(labels)
    return sparse.vstack([sparse.csr_array(block >= threshold) for _, block in blocks], "csr")


def best_threshold(scores: AnyScores, truth: sparse.csr_array) -> float:
    """The threshold that gives the best pooled F1. A score of 0 is never a call."""
    thresholds, precision, recall = precision_and_recall(scores, truth)
    f1 = np.nan_to_num(precision * recall / (precision + recall)) * (thresholds > 0)
    return float(thresholds[f1.argmax()]) if f1.any() else 0.5


def call_measures(
    name: str, calls: sparse.csr_array, dag: Dag, truth: sparse.csr_array, weights: np.ndarray
) -> Iterator[Measure]:
    """A call is inconsistent if one of its parents is not called.

    `truth` covers the vocabulary, which is the first columns of `calls`.
    """
    present = (calls.astype(np.int32) @ dag.parents.T).multiply(calls).tocsr()
    whole = present.data == dag.parents.sum(axis=1)[present.indices]
    inconsistent = (calls @ (dag.depth > 0).astype(int)).sum() - whole.sum()
    calls = calls[:, : truth.shape[1]]
    made, true, right = (x.sum(axis=1) @ weights for x in (calls, truth, calls.multiply(truth)))
    with np.errstate(invalid="ignore"):
        values = {
            "precision": right / made,
            "recall": right / true,
            "f1": 2 * right / (made + true),
        }
    for metric, samples in (values | {"inconsistent": np.array([inconsistent], float)}).items():
        yield Measure("calls", "", name, metric, truth.shape[1], len(weights), samples)


def precision_and_recall(
    scores: AnyScores, truth: sparse.csr_array, columns: np.ndarray | slice = slice(None)
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The highest threshold that reaches each of `RECALLS`, and its precision and recall."""
    labels, truth = truth.shape[1], truth[:, columns]
    if not truth.nnz:
        return 0 * RECALLS, np.nan * RECALLS, np.nan * RECALLS

    def blocks() -> Blocks:
        return ((rows, block[:, columns]) for rows, block in scores.by_instances(labels))

    true = np.concatenate([block[truth[rows].nonzero()] for rows, block in blocks()])
    true.sort()
    thresholds = true[-np.ceil((RECALLS * len(true)).round(6)).astype(int)]
    made = sum(
        block.size - np.searchsorted(np.sort(block, axis=None), thresholds) for _, block in blocks()
    )
    right = len(true) - np.searchsorted(true, thresholds)
    return thresholds, right / made, right / len(true)
