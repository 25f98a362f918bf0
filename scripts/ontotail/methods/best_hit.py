"""The paper's baseline: a protein scores 1 for its neighbour's terms and 0 for the rest."""

import numpy as np
import pandas as pd
from scipy import sparse

from ontotail.dataset import HELD_OUT, Dataset
from ontotail.methods.job import Fitted, Job


def neighbour_labels(dataset: Dataset, max_evalue: float) -> sparse.csr_array:
    """Instances x labels: the labels of each protein's best hit among other training proteins."""
    hits = pd.read_parquet(dataset.folder / "hits.parquet", columns=["query", "subject", "evalue"])
    best = hits[hits["evalue"] <= max_evalue].drop_duplicates("query")
    neighbour = sparse.csr_array(
        (np.ones(len(best), dtype=bool), (best["query"], best["subject"])),
        shape=(len(dataset.instances),) * 2,
    )
    return neighbour @ dataset.truth


def fit(dataset: Dataset, job: Job) -> Fitted:
    labels = neighbour_labels(dataset, job.settings["neighbour_evalue"])
    return Fitted(
        {split: dataset.scores(split, labels[dataset.rows(split)].toarray()) for split in HELD_OUT}
    )
