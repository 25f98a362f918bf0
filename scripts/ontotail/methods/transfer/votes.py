"""Votes of alignment hits: a term scores the weighted share of the hits that carry it."""

import numpy as np

from ontotail.dataset import Dataset
from ontotail.methods.job import Fitted, Job
from ontotail.methods.transfer.alignments import hit_matrix, load_hits, share
from ontotail.methods.tuning import tuned


def fit(dataset: Dataset, job: Job) -> Fitted:
    """`vote` weighs a hit by bit score, as DeepGOPlus does.

    `identity_vote` multiplies that by the hit's identity, as InterLabelGO+ does.
    """
    hits = load_hits(dataset)
    hits["weight"] = hits["bitscore"] * (hits["identity"] if job.model == "identity_vote" else 1)
    hits["rank"] = hits.groupby("query").cumcount()
    carried = dataset.carried(dataset.training_terms)

    def score(split: str, max_evalue: float, max_hits: int) -> np.ndarray:
        kept = hits[(hits["evalue"] <= max_evalue) & (hits["rank"] < max_hits)]
        weights = hit_matrix(kept, kept["weight"], (len(dataset.instances),) * 2)
        return share(weights[dataset.rows(split)], carried)

    return tuned(dataset, job, score, {"max_evalue": (10, 0.1, 0.001), "max_hits": (250, 50, 10)})
