"""The paper's disease model (section 3.1.2), under any head.

the mean embedding of each bin's codes and of the metadata, concatenated, then dense layers
"""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from ontotail.checksums import sha256
from ontotail.dataset import Dataset
from ontotail.inputs import Inputs
from ontotail.methods.neural.heads import HEADS, Counts, Truth
from ontotail.methods.neural.network import Batch, Network, dense
from ontotail.methods.neural.predictor import Neural
from ontotail.ontology import Dag
from ontotail.shards import Shards

_FIRST_SPREAD = 0.05


class BagEncoder(nn.Module):
    """`tied` is the head's label embeddings. If given, they stand for the first features too."""

    def __init__(
        self, features: int, bags: int, settings: Mapping[str, Any], tied: Tensor | None
    ) -> None:
        super().__init__()
        width = settings["embedding"]
        self._tied = [] if tied is None else [tied]  # in a list, so that the head alone owns it
        own = features - sum(map(len, self._tied))
        self.embedding = nn.Parameter(torch.randn(own, width) * _FIRST_SPREAD)
        sizes = [bags * width, *[settings["hidden"]] * settings["layers"], width]
        self._inputs = sizes[0]
        activation = nn.ReLU if settings["activation"] == "relu" else nn.Identity
        layers = ([nn.Linear(a, b), activation()] for a, b in pairwise(sizes))
        self.dense = nn.Sequential(*(module for layer in layers for module in layer))

    def forward(self, bags: sparse.csr_array) -> Tensor:
        table = torch.cat([*self._tied, self.embedding])
        used, place = np.unique(bags.indices, return_inverse=True)
        rows, features, starts = (
            torch.from_numpy(values.astype(np.int64)).to(table.device)
            for values in (used, place, bags.indptr)
        )
        means = embedding_bag(features, table[rows], starts, mode="mean", include_last_offset=True)
        return self.dense(means.view(-1, self._inputs))


def build(
    model: str, settings: Mapping[str, Any], dag: Dag, counts: Truth, features: int, bags: int
) -> Network:
    head = HEADS[model](settings["embedding"], dag, counts)
    nn.init.normal_(head.embedding, std=_FIRST_SPREAD)
    tied = head.embedding if settings["shared_weights"] else None
    return Network(BagEncoder(features, bags, settings, tied), head)


class Streamed:
    """Examples that are read a shard at a time."""

    def __init__(self, shards: Shards, terms: pd.Index) -> None:
        self._shards, self._terms = shards, terms

    def shuffled(self, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        rows, turn = rng.permutation(rows), rng.permutation(len(self._shards.paths))
        return rows[np.argsort(turn[self._shards.of(rows)], kind="stable")]

    def batches(self, rows: np.ndarray, size: int, device: torch.device) -> Iterator[Batch]:
        for shard, places in self._shards.walk(rows):
            truth = shard.truth[:, : len(self._terms)]
            for chosen in np.array_split(places, -(-len(places) // size)):
                yield Batch(shard.bags_of(chosen), dense(truth[chosen], device), None)

    def content(self) -> Iterator[bytes]:
        return (sha256(path).encode() for path in self._shards.paths)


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
        return Streamed(shards, terms.index), Counts(positives, eligible, patients)

    def batch(self, inputs: Inputs) -> Batch:
        return Batch(inputs.bags, torch.empty(0), None)
