"""The paper's baseline: a protein scores 1 for its neighbour's terms and 0 for the rest."""

import numpy as np
import pandas as pd
from scipy import sparse

from ontotail.dataset import HELD_OUT, Dataset
from ontotail.methods.job import Fitted, Job
from ontotail.methods.transfer.alignments import hit_matrix, load_hits


def best_hit_labels(
    hits: pd.DataFrame, queries: int, carried: sparse.csr_array, max_evalue: float
) -> sparse.csr_array:
    """Queries x labels, from subjects x labels."""
    best = hits[hits["evalue"] <= max_evalue].drop_duplicates("query")
    return hit_matrix(best, np.ones(len(best), dtype=bool), (queries, carried.shape[0])) @ carried


def neighbour_labels(dataset: Dataset, max_evalue: float) -> sparse.csr_array:
    """Instances x labels: the labels of each protein's best hit among other training proteins."""
    return best_hit_labels(load_hits(dataset), len(dataset.instances), dataset.truth, max_evalue)


def fit(dataset: Dataset, job: Job) -> Fitted:
    labels = neighbour_labels(dataset, job.settings["neighbour_evalue"])
    return Fitted(
        {split: dataset.scores(split, labels[dataset.rows(split)].toarray()) for split in HELD_OUT}
    )
