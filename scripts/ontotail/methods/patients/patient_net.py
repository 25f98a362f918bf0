"""The paper's disease model (section 3.1.2), under any head.

The encoder takes the mean embedding of the codes in each period of the history, and of the
metadata. It concatenates those means, and passes them through dense layers.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, embedding_bag

from ontotail.checksums import sha256
from ontotail.dataset import Dataset
from ontotail.inputs import Inputs
from ontotail.methods.neural.heads import HEADS, Counts, Truth
from ontotail.methods.neural.network import Batch, Network, dense
from ontotail.methods.neural.predictor import Neural
from ontotail.methods.neural.products import paired_dot
from ontotail.ontology import Dag
from ontotail.shards import Shards

_INITIAL_STD = 0.05  # of the embeddings


class BagEncoder(nn.Module):
    """`tied` is the head's label embeddings. If given, they stand for the first features too."""

    def __init__(
        self, features: int, bags: int, settings: Mapping[str, Any], tied: Tensor | None
    ) -> None:
        super().__init__()
        width = settings["embedding"]
        self._tied = [] if tied is None else [tied]  # in a list, so that the head alone owns it
        own = features - sum(map(len, self._tied))
        self.embedding = nn.Parameter(torch.randn(own, width) * _INITIAL_STD)
        sizes = [bags * width, *[settings["hidden"]] * settings["layers"], width]
        self._inputs = sizes[0]
        activation = nn.ReLU if settings["activation"] == "relu" else nn.Identity
        layers = ([nn.Linear(a, b), activation()] for a, b in pairwise(sizes))
        self.dense = nn.Sequential(*(module for layer in layers for module in layer))

    def forward(self, bags: sparse.csr_array) -> Tensor:
        used, places, starts = (
            torch.from_numpy(values.astype(np.int64)).to(self.embedding.device)
            for values in (*np.unique(bags.indices, return_inverse=True), bags.indptr)
        )
        # Only the rows that the batch uses are copied out of the two tables.
        tied = sum(map(len, self._tied))
        parts = [table[used[used < tied]] for table in self._tied]
        table = torch.cat([*parts, self.embedding[used[used >= tied] - tied]])
        means = embedding_bag(places, table, starts, mode="mean", include_last_offset=True)
        return self.dense(means.view(-1, self._inputs))


class BayesianNetwork(Network):
    """Takes its truth from `eligible_pairs`. With ICD-10, a dense one would be most of the work."""

    def loss(self, batch: Batch) -> Tensor:
        """`BayesianHead.loss`, over the pairs that the sparse truth holds."""
        rows, terms = batch.truth.indices()
        z = paired_dot(self.encoder(batch.inputs), self.head.embedding, rows, terms)
        z = z + self.head.bias.index_select(0, terms)
        total = binary_cross_entropy_with_logits(z, batch.truth.values(), reduction="sum")
        return total / len(batch.truth)


def eligible_pairs(truth: sparse.csr_array, device: torch.device, dag: Dag) -> Tensor:
    """Patients x terms, with a stored 0 or 1 wherever the patient has all of the term's parents."""
    parents = np.diff(dag.parents.indptr)
    eligible = truth.astype(np.int16) @ dag.parents.T
    eligible.data = eligible.data == parents[eligible.indices]
    eligible += sparse.csr_array([parents == 0])[np.zeros(truth.shape[0], int)]  # the roots
    pairs = (eligible.astype(np.float32) + truth).sorted_indices().tocoo()
    places = torch.from_numpy(np.array(pairs.coords, np.int64))
    return torch.sparse_coo_tensor(places, pairs.data - 1, pairs.shape, is_coalesced=True).to(
        device
    )


def build(
    model: str, settings: Mapping[str, Any], dag: Dag, counts: Truth, features: int, bags: int
) -> Network:
    head = HEADS[model](settings["embedding"], dag, counts)
    nn.init.normal_(head.embedding, std=_INITIAL_STD)
    tied = head.embedding if settings["shared_weights"] else None
    kind = BayesianNetwork if model == "bayesian" else Network
    return kind(BagEncoder(features, bags, settings, tied), head)


@dataclass(frozen=True)
class Streamed:
    """Examples that are read a shard at a time."""

    shards: Shards
    width: int  # the number of terms that the network scores
    as_tensor: Callable[[sparse.csr_array, torch.device], Tensor]  # for a batch's truth

    def shuffled(self, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """The shards come in random order, and so do the rows of each."""
        rows, order = rng.permutation(rows), rng.permutation(len(self.shards.paths))
        return rows[np.argsort(order[self.shards.of(rows)], kind="stable")]

    def batches(self, rows: np.ndarray, size: int, device: torch.device) -> Iterator[Batch]:
        for shard, places in self.shards.walk(rows):
            truth = shard.truth[:, : self.width]
            for chosen in np.array_split(places, -(-len(places) // size)):
                yield Batch(shard.bags_of(chosen), self.as_tensor(truth[chosen], device), None)

    def content(self) -> Iterator[bytes]:
        return (sha256(path).encode() for path in self.shards.paths)


class OnHistories(Neural):
    @property
    def width(self) -> int:
        """The flat heads know the leaves only, as in the paper. The Bayesian one needs the tree."""
        return len(self.donors.terms) if self.name == "bayesian" else self.donors.vocabulary

    def build(self, truth: Truth) -> Network:
        sizes = self.state["features"], self.state["bags"]
        return build(self.name, self.settings, self.dag, truth, *sizes)

    def examples(self, dataset: Dataset) -> tuple[Streamed, Truth]:
        shards, terms = Shards(dataset.folder), self.donors.terms[: self.width]
        self.state |= {"features": shards.features, "bags": shards.bags}
        positives, patients = terms["train_positives"].to_numpy(), len(dataset.rows("train"))
        eligible = np.where(self.dag.depth > 0, shards.eligible[: self.width], patients)
        as_tensor = partial(eligible_pairs, dag=self.dag) if self.name == "bayesian" else dense
        return Streamed(shards, self.width, as_tensor), Counts(positives, eligible, patients)

    def batch(self, inputs: Inputs) -> Batch:
        return Batch(inputs.bags, torch.empty(0), None)
