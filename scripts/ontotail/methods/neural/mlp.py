"""A feed-forward net on fixed vectors, under any head."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ontotail.dataset import Dataset
from ontotail.inputs import Inputs
from ontotail.methods.neural import heads
from ontotail.methods.neural.network import Batch, InMemory, Network
from ontotail.methods.neural.predictor import Neural
from ontotail.methods.neural.rival_heads import MaxConstraintHead, RankingHead

HEADS = {
    **heads.HEADS,
    "mlp_flat": heads.FlatHead,
    "mlp_bayesian": heads.BayesianHead,
    "mlp_ranking": RankingHead,
    "chmcnn": MaxConstraintHead,
}


class MLP(nn.Module):
    def __init__(self, width: int, settings: Mapping[str, Any]) -> None:
        super().__init__()
        hidden, keep = settings["hidden"], settings["keep_probability"]
        self.dense = nn.Linear(width, hidden)
        self.further = nn.ModuleList(
            nn.Linear(hidden, hidden) for _ in range(settings["hidden_layers"] - 1)
        )
        self.input_dropout = nn.Dropout(1 - (settings["input_keep_probability"] or keep))
        self.dropout = nn.Dropout(1 - keep)

    def forward(self, vectors: np.ndarray) -> Tensor:
        x = self.input_dropout(torch.from_numpy(vectors).to(self.dense.weight.device))
        for layer in (self.dense, *self.further):
            x = self.dropout(layer(x).relu())
        return x


class OnVectors(Neural):
    def build(self, truth: heads.Truth) -> Network:
        encoder = MLP(self.state["features"], self.settings)
        return Network(encoder, HEADS[self.name](self.settings["hidden"], self.dag, truth))

    def examples(self, dataset: Dataset) -> tuple[InMemory, heads.Truth]:
        vectors, truth = dataset.inputs.vectors, dataset.truth
        self.state["features"] = vectors.shape[1]
        return InMemory(vectors, truth), truth[dataset.training_rows]

    def batch(self, inputs: Inputs) -> Batch:
        return Batch(inputs.vectors, torch.empty(0), None)
