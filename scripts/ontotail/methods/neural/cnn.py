"""The paper's protein model: the sequence CNN and the neighbour's labels, under any head."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import torch
from scipy import sparse

from ontotail.dataset import Dataset
from ontotail.methods.job import Fitted, Job
from ontotail.methods.neural.heads import HEADS
from ontotail.methods.neural.network import InMemory, Network
from ontotail.methods.neural.sequence_cnn import SequenceCNN, tokenize
from ontotail.methods.neural.training import train
from ontotail.methods.transfer.best_hit import neighbour_labels
from ontotail.ontology import Dag


def build(model: str, settings: Mapping[str, Any], dag: Dag, truth: sparse.csr_array) -> Network:
    encoder = SequenceCNN(settings["filters"], settings["hidden"], settings["keep_probability"])
    return Network(encoder, HEADS[model](settings["hidden"], dag, truth))


def examples_of(dataset: Dataset, settings: Mapping[str, Any]) -> InMemory:
    return InMemory(
        inputs=tokenize(pd.read_parquet(dataset.folder / "sequences.parquet")["sequence"]),
        hints=neighbour_labels(dataset, settings["neighbour_evalue"]),
        truth=dataset.truth,
    )


def fit(dataset: Dataset, job: Job) -> Fitted:
    torch.manual_seed(job.seed)
    network = build(job.model, job.settings, dataset.dag, dataset.truth[dataset.training_rows])
    return train(network, examples_of(dataset, job.settings), dataset, job)
