"""A feed-forward net on fixed embeddings, under any head."""

import numpy as np
import torch
from torch import Tensor, nn

from ontotail.dataset import Dataset
from ontotail.methods.heads import BayesianHead, FlatHead
from ontotail.methods.job import Fitted, Job
from ontotail.methods.network import Examples, Network
from ontotail.methods.rival_heads import MaxConstraintHead, RankingHead
from ontotail.methods.training import train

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


def fit(dataset: Dataset, job: Job) -> Fitted:
    settings, vectors = job.settings, np.load(dataset.folder / "embeddings.npy")
    torch.manual_seed(job.seed)
    encoder = MLP(vectors.shape[1], settings["hidden"], settings["keep_probability"])
    head = HEADS[job.model](settings["hidden"], dataset.dag, dataset.truth[dataset.rows("train")])
    return train(Network(encoder, head), Examples(vectors, dataset.truth), dataset, job)
