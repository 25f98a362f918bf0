"""Reimplementations of other systems' output layers, for comparison."""

import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from torch.nn.functional import logsigmoid, pad

from ontotail.methods.neural.heads import FlatHead
from ontotail.methods.neural.products import SparseMatrix
from ontotail.ontology import Dag

_BEYOND_ANY_LOGIT = 256.0


class MaxConstraintHead(FlatHead):
    """C-HMCNN (Giunchiglia and Lukasiewicz): a label takes the maximum over its descendants."""

    def __init__(self, width: int, dag: Dag, truth: sparse.csr_array) -> None:
        super().__init__(width, dag, truth)
        self.descendants = SparseMatrix(dag.descendants)

    def loss(self, encoded: Tensor, truth: Tensor, hints: Tensor | None = None) -> Tensor:
        # A positive label takes it over its positive descendants only. Lifting those does that in
        # the same pass, since a negative label has none.
        lift = _BEYOND_ANY_LOGIT * truth
        z = self.descendants.maximum(self.logits(encoded, hints) + lift) - lift
        return cross_entropy(z, truth, reduction="sum") / len(truth)

    def forward(self, encoded: Tensor, hints: Tensor | None = None) -> Tensor:
        return logsigmoid(self.descendants.maximum(self.logits(encoded, hints)))


class RankingHead(FlatHead):
    """InterLabelGO+'s loss: a ranking loss (ZLPR) times soft-F1 losses by instance and by label."""

    def loss(self, encoded: Tensor, truth: Tensor, hints: Tensor | None = None) -> Tensor:
        z, positive = self.logits(encoded, hints), truth > 0
        too_high = _log_one_plus_sum_exp(z.masked_fill(positive, -torch.inf))
        too_low = _log_one_plus_sum_exp((-z).masked_fill(~positive, -torch.inf))
        p = z.sigmoid()
        return (
            (too_high + too_low).mean() * (1 - _soft_f1(p, truth, 1)) * (1 - _soft_f1(p, truth, 0))
        )


def _log_one_plus_sum_exp(z: Tensor) -> Tensor:
    return pad(z, (0, 1)).logsumexp(dim=1)


def _soft_f1(p: Tensor, truth: Tensor, dim: int) -> Tensor:
    """F1 of the mean soft precision and recall, over the rows or columns that have a positive."""
    correct, true = (p * truth).sum(dim), truth.sum(dim)
    present = (true > 0).sum().clamp(min=1)
    precision = (correct / p.sum(dim).clamp(min=1e-9)).sum() / present
    recall = (correct / true.clamp(min=1)).sum() / present
    return 2 * precision * recall / (precision + recall).clamp(min=1e-9)
