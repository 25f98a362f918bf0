"""Stage II of Huang, Liu and Zhou (2010): the likeliest consistent labels, given a method's calls.

    P(labels | calls) ~ the product over labels j of P(call j | label j) P(label j | its children)

A label is certain if a child is on, and has probability q otherwise. With l the log likelihood
ratio of a label's call, turning it on gains l - log(1 - q), and costs -log q if no child is on.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import log_expit

from ontotail.methods.two_stage.consistency import Solver
from ontotail.methods.two_stage.network import source_probabilities
from ontotail.methods.two_stage.shrinkage import shrunk_coefficients
from ontotail.ontology import Dag


@dataclass(frozen=True)
class Correction:
    parents: sparse.csr_array
    gains: np.ndarray  # (not called, called) x labels
    costs: np.ndarray

    @classmethod
    def fit(
        cls,
        dag: Dag,
        known: sparse.csr_array,
        train_positives: np.ndarray,
        calls: sparse.csr_array,
        truth: sparse.csr_array,
    ) -> Self:
        """The network's q is counted from the labels `known`. `calls` and `truth` are held out."""
        q = source_probabilities(known, dag)
        gains = log_ratios(calls, truth, train_positives) - np.log1p(-q)
        return cls(dag.parents, gains, -np.log(q))

    def __call__(
        self, calls: sparse.csr_array, seconds: float
    ) -> tuple[sparse.csr_array, np.ndarray]:
        """Instances x labels, and whether each instance's set was proven the likeliest in time."""
        solve = Solver(Dag(self.parents), self.costs, seconds)
        labels, proven = [calls[:0]], np.empty(calls.shape[0], bool)
        for number, row in enumerate(calls):
            on, proven[number] = solve(np.where(row.toarray(), self.gains[1], self.gains[0]))
            labels.append(sparse.csr_array(on[None]))
        return sparse.vstack(labels, format="csr"), proven


def log_ratios(
    calls: sparse.csr_array, truth: sparse.csr_array, train_positives: np.ndarray
) -> np.ndarray:
    """(Not called, called) x labels: log P(that | label) / P(that | no label)."""
    true, right = truth.sum(axis=0), calls.multiply(truth).sum(axis=0)
    successes = np.column_stack([calls.sum(axis=0) - right, right])
    trials = np.column_stack([truth.shape[0] - true, true])
    # The log-odds of a call without the label, and with it.
    without, with_label = shrunk_coefficients(
        np.eye(2), np.eye(2), successes, trials, train_positives
    ).T
    return np.array([log_expit(sign * with_label) - log_expit(sign * without) for sign in (-1, 1)])
