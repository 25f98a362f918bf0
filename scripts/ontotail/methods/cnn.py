"""The paper's protein model: the sequence CNN and the neighbour's labels, under any head."""

import pandas as pd
import torch

from ontotail.dataset import Dataset
from ontotail.methods.best_hit import neighbour_labels
from ontotail.methods.heads import HEADS
from ontotail.methods.job import Fitted, Job
from ontotail.methods.network import Examples, Network
from ontotail.methods.sequence_cnn import SequenceCNN, tokenize
from ontotail.methods.training import train


def fit(dataset: Dataset, job: Job) -> Fitted:
    settings = job.settings
    examples = Examples(
        inputs=tokenize(pd.read_parquet(dataset.folder / "sequences.parquet")["sequence"]),
        hints=neighbour_labels(dataset, settings["neighbour_evalue"]),
        truth=dataset.truth,
    )
    torch.manual_seed(job.seed)
    encoder = SequenceCNN(settings["filters"], settings["hidden"], settings["keep_probability"])
    head = HEADS[job.model](settings["hidden"], dataset.dag, dataset.truth[dataset.rows("train")])
    return train(Network(encoder, head), examples, dataset, job)
