"""Output layers (Steinberg and Liu, sections 2.2 and 2.3).

Every head gives label l the logit

    z_l = encoder(X) . e_l + b_l + (w + w_l) hint_l

where the hint, if the task has one, is the bit "the nearest training instance carries l". The
heads differ in what sigmoid(z_l) means, and so in their loss. A loss is summed over labels and
averaged over instances.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
import torch
from scipy import sparse
from scipy.special import logit
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from torch.nn.functional import logsigmoid

from ontotail.errors import OntotailError
from ontotail.methods.neural.products import SparseMatrix, all_dots, paired_dot
from ontotail.ontology import Dag

# Adam moves a weight by about the learning rate a step, so from zero w would lag for many epochs.
_FIRST_HINT_WEIGHT = 2.5


class Counts(NamedTuple):
    """Of the training set."""

    positives: np.ndarray
    eligible: np.ndarray  # for each label, the instances that carry all of its parents
    instances: int


Truth: TypeAlias = sparse.sparray | np.ndarray | Tensor | Counts


class FlatHead(nn.Module):
    """P(l | X) = sigmoid(z_l), trained on every instance.

    `truth` holds the training set's labels (instances x labels, closed under ancestors), or
    their counts.
    """

    def __init__(self, width: int, dag: Dag, truth: Truth) -> None:
        super().__init__()
        counts = _counted(truth, dag)
        prior = (counts.positives + 0.5) / (self.trained_on(counts) + 1)
        self.embedding = nn.Parameter(torch.zeros(len(dag), width))
        self.bias = nn.Parameter(torch.tensor(logit(prior), dtype=torch.float32))
        self.shared_hint_weight = nn.Parameter(torch.tensor(_FIRST_HINT_WEIGHT))
        self.hint_weight = nn.Parameter(torch.zeros(len(dag)))

    @staticmethod
    def trained_on(counts: Counts) -> np.ndarray | int:
        """How many training instances each label's sigmoid sees."""
        return counts.instances

    def logits(self, encoded: Tensor, hints: Tensor | None = None) -> Tensor:
        z = all_dots(encoded, self.embedding) + self.bias
        return z if hints is None else z + (self.shared_hint_weight + self.hint_weight) * hints

    def loss(self, encoded: Tensor, truth: Tensor, hints: Tensor | None = None) -> Tensor:
        z = self.logits(encoded, hints)
        return cross_entropy(z, truth.to(z.dtype), reduction="sum") / len(truth)

    def forward(self, encoded: Tensor, hints: Tensor | None = None) -> Tensor:
        """log P(l | X)."""
        return logsigmoid(self.logits(encoded, hints))


class WeightedHead(FlatHead):
    """The flat head, with each label's loss weighted by 1 / sqrt(its frequency)."""

    label_weight: Tensor

    def __init__(self, width: int, dag: Dag, truth: Truth) -> None:
        counts = _counted(truth, dag)
        super().__init__(width, dag, counts)
        weight = torch.tensor(counts.positives, dtype=torch.float32).clamp(min=1).rsqrt()
        self.register_buffer("label_weight", weight / weight.mean(), persistent=False)

    def loss(self, encoded: Tensor, truth: Tensor, hints: Tensor | None = None) -> Tensor:
        z = self.logits(encoded, hints)
        return cross_entropy(z, truth, self.label_weight, reduction="sum") / len(truth)


class BayesianHead(FlatHead):
    """P(l | X, parents(l)) = sigmoid(z_l), trained only where all of l's parents are positive."""

    def __init__(self, width: int, dag: Dag, truth: Truth) -> None:
        super().__init__(width, dag, truth)
        self.sum_over_parents = SparseMatrix(dag.parents)
        self.sum_over_ancestors = SparseMatrix(dag.ancestors)

    @staticmethod
    def trained_on(counts: Counts) -> np.ndarray:
        return counts.eligible

    def loss(self, encoded: Tensor, truth: Tensor, hints: Tensor | None = None) -> Tensor:
        # About 4% of GO's pairs have no parent missing, so only their logits are computed.
        truth = truth.to(encoded.dtype)
        rows, labels = (self.sum_over_parents(1 - truth) == 0).nonzero(as_tuple=True)
        z = paired_dot(encoded, self.embedding, rows, labels) + self.bias.index_select(0, labels)
        if hints is not None:
            weight = self.shared_hint_weight + self.hint_weight.index_select(0, labels)
            z = z + weight * hints[rows, labels]
        return cross_entropy(z, truth[rows, labels], reduction="sum") / len(truth)

    def forward(self, encoded: Tensor, hints: Tensor | None = None) -> Tensor:
        """log P(l | X) = the sum of log P(a | X, parents(a)) over l and its ancestors a."""
        return self.sum_over_ancestors(super().forward(encoded, hints))


def _counted(truth: Truth, dag: Dag) -> Counts:
    if isinstance(truth, Counts):
        return truth
    labels = sparse.csr_array(truth.cpu().numpy() if isinstance(truth, Tensor) else truth) != 0
    if labels.shape[1] != len(dag):
        raise OntotailError(f"the truth has {labels.shape[1]} labels, and the graph {len(dag)}")
    if (labels @ dag.parents > labels).nnz:
        raise OntotailError("an instance has a label but not its parent; use dag.propagate")
    return Counts(labels.sum(axis=0), dag.with_all_parents(labels), labels.shape[0])


HEADS = {"flat": FlatHead, "weighted": WeightedHead, "bayesian": BayesianHead}
