"""The paper's baseline: a protein scores 1 for its neighbour's terms and 0 for the rest."""

import numpy as np
from scipy import sparse

from ontotail.dataset import HELD_OUT, Dataset
from ontotail.methods.alignments import hit_matrix, load_hits
from ontotail.methods.job import Fitted, Job


def neighbour_labels(dataset: Dataset, max_evalue: float) -> sparse.csr_array:
    """Instances x labels: the labels of each protein's best hit among other training proteins."""
    hits = load_hits(dataset)
    best = hits[hits["evalue"] <= max_evalue].drop_duplicates("query")
    neighbour = hit_matrix(best, np.ones(len(best), dtype=bool), len(dataset.instances))
    return neighbour @ dataset.truth


def fit(dataset: Dataset, job: Job) -> Fitted:
    labels = neighbour_labels(dataset, job.settings["neighbour_evalue"])
    return Fitted(
        {split: dataset.scores(split, labels[dataset.rows(split)].toarray()) for split in HELD_OUT}
    )
