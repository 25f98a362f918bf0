"""A feed-forward net on fixed vectors, under any head."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from ontotail.dataset import Dataset
from ontotail.methods.job import Fitted, Job
from ontotail.methods.neural import heads
from ontotail.methods.neural.network import InMemory, Network
from ontotail.methods.neural.rival_heads import MaxConstraintHead, RankingHead
from ontotail.methods.neural.training import train
from ontotail.ontology import Dag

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


def build(
    model: str, settings: Mapping[str, Any], dag: Dag, truth: sparse.csr_array, width: int
) -> Network:
    return Network(MLP(width, settings), HEADS[model](settings["hidden"], dag, truth))


def fit(dataset: Dataset, job: Job) -> Fitted:
    vectors, truth = np.load(dataset.folder / "embeddings.npy"), dataset.truth
    torch.manual_seed(job.seed)
    known = truth[dataset.training_rows]
    network = build(job.model, job.settings, dataset.dag, known, vectors.shape[1])
    return train(network, InMemory(vectors, truth), dataset, job)
