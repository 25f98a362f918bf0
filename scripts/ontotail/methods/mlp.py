"""A feed-forward net on fixed embeddings, under any head."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from ontotail.dataset import Dataset
from ontotail.methods.heads import BayesianHead, FlatHead
from ontotail.methods.job import Fitted, Job
from ontotail.methods.network import InMemory, Network
from ontotail.methods.rival_heads import MaxConstraintHead, RankingHead
from ontotail.methods.training import train
from ontotail.ontology import Dag

HEADS = {
    "mlp_flat": FlatHead,
    "mlp_bayesian": BayesianHead,
    "mlp_ranking": RankingHead,
    "chmcnn": MaxConstraintHead,
}


class MLP(nn.Module):
    def __init__(self, width: int, hidden: int, keep_probability: float) -> None:
        super().__init__()
        self.dense = nn.Linear(width, hidden)
        self.dropout = nn.Dropout(1 - keep_probability)

    def forward(self, vectors: np.ndarray) -> Tensor:
        inputs = torch.from_numpy(vectors).to(self.dense.weight.device)
        return self.dropout(self.dense(self.dropout(inputs)).relu())


def build(
    model: str, settings: Mapping[str, Any], dag: Dag, truth: sparse.csr_array, width: int
) -> Network:
    encoder = MLP(width, settings["hidden"], settings["keep_probability"])
    return Network(encoder, HEADS[model](settings["hidden"], dag, truth))


def fit(dataset: Dataset, job: Job) -> Fitted:
    vectors, truth = np.load(dataset.folder / "embeddings.npy"), dataset.truth
    torch.manual_seed(job.seed)
    known = truth[dataset.training_rows]
    network = build(job.model, job.settings, dataset.dag, known, vectors.shape[1])
    return train(network, InMemory(vectors, truth), dataset, job)
