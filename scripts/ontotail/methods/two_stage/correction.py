"""Stage II of Huang, Liu and Zhou (2010): the likeliest consistent labels, given a method's calls.

    P(labels | calls) ~ the product over labels j of P(call j | label j) P(label j | its children)

A label is certain if a child is on, and has a chance q otherwise. With l the log likelihood ratio
of a label's call, turning it on gains l - log(1 - q), and costs -log q if no child is on.
"""

import numpy as np
from scipy import sparse
from scipy.special import log_expit

from ontotail.dataset import Dataset
from ontotail.methods.two_stage.consistency import Solver
from ontotail.methods.two_stage.shrinkage import shrunk_coefficients
from ontotail.metrics.calls import called, precision_and_recall
from ontotail.ontology import Dag
from ontotail.scores import Scores, TiledScores


class Correction:
    """For `terms`: the vocabulary, with its ancestors if the method scores those."""

    def __init__(
        self, dataset: Dataset, valid: Scores | TiledScores, threshold: float | None, seconds: float
    ) -> None:
        closed = dataset.with_ancestors
        scored = np.array_equal(valid.labels[: len(closed)], closed)
        self.terms = closed if scored else dataset.labels.index
        self.dag, truth = Dag.from_edges(self.terms, dataset.edges), dataset.carried(self.terms)
        held_out, training = truth[dataset.rows("valid")], truth[dataset.training_rows]
        self.threshold = threshold or best_threshold(valid, dataset.truth[dataset.rows("valid")])

        # A data set in shards holds no training labels.
        chance = source_chances(training if training.nnz else held_out, self.dag)
        positives = dataset.terms.loc[self.terms, "train_positives"].to_numpy()
        self._gains = log_ratios(self.calls(valid), held_out, positives) - np.log1p(-chance)
        self._solve = Solver(self.dag, -np.log(chance), seconds)

    def calls(self, scores: Scores | TiledScores) -> sparse.csr_array:
        return called(scores, len(self.terms), self.threshold)

    def __call__(self, calls: sparse.csr_array) -> tuple[sparse.csr_array, np.ndarray]:
        """Instances x terms, and whether each instance's labels are proven the likeliest."""
        labels, proven = [calls[:0]], np.empty(calls.shape[0], bool)
        for number, row in enumerate(calls):
            on, proven[number] = self._solve(np.where(row.toarray(), *self._gains[::-1]))
            labels.append(sparse.csr_array(on[None]))
        return sparse.vstack(labels, format="csr"), proven


def best_threshold(scores: Scores | TiledScores, truth: sparse.csr_array) -> float:
    """That of the best pooled F1. A score of 0 is never a call."""
    thresholds, precision, recall = precision_and_recall(scores, truth)
    f1 = np.nan_to_num(precision * recall / (precision + recall)) * (thresholds > 0)
    return float(thresholds[f1.argmax()]) if f1.any() else 0.5


def source_chances(truth: sparse.csr_array, dag: Dag) -> np.ndarray:
    """P(label | no child is on), counted with half an instance added on each side."""
    implied = (truth @ dag.parents).sum(axis=0)
    return (truth.sum(axis=0) - implied + 0.5) / (truth.shape[0] - implied + 1)


def log_ratios(
    calls: sparse.csr_array, truth: sparse.csr_array, train_positives: np.ndarray
) -> np.ndarray:
    """(Not called, called) x labels: log P(that | label) / P(that | no label)."""
    true, right = truth.sum(axis=0), calls.multiply(truth).sum(axis=0)
    successes = np.column_stack([calls.sum(axis=0) - right, right])
    trials = np.column_stack([truth.shape[0] - true, true])
    wrongly, rightly = shrunk_coefficients(
        np.eye(2), np.eye(2), successes, trials, train_positives
    ).T
    return np.array([log_expit(way * rightly) - log_expit(way * wrongly) for way in (-1, 1)])
