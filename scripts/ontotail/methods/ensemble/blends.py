"""Reimplementations of two published blends of a homology vote and a network."""

import numpy as np

from ontotail.dataset import Dataset
from ontotail.methods.job import Fitted, Job
from ontotail.methods.transfer.alignments import load_hits
from ontotail.methods.tuning import tuned

_BEST_HITS = 5  # their mean identity says how far homology can be trusted


def fit(dataset: Dataset, job: Job) -> Fitted:
    vote, network = job.members

    def blend(split: str, network_weight: float | np.ndarray) -> np.ndarray:
        """The network knows the vocabulary only; rarer terms get the vote's part alone."""
        weight = np.asarray(network_weight, dtype=np.float32)
        blended = (1 - weight) * vote[split].scores
        blended[:, : len(dataset.labels)] += weight * network[split].scores
        return np.minimum(blended, 1, out=blended)

    if job.model == "deepgoplus":  # Kulmanov and Hoehndorf: a fixed weight
        return tuned(
            dataset, job, blend, {"network_weight": (0.5, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8, 0.9)}
        )

    # InterLabelGO+: the network counts for less, the nearer the homologues are.
    hits = load_hits(dataset)
    identity = hits.groupby("query").head(_BEST_HITS).groupby("query")["identity"].mean()

    def by_identity(split: str, a: float, k: float) -> np.ndarray:
        near = identity.reindex(dataset.rows(split), fill_value=0).to_numpy()[:, None]
        return blend(split, a + (1 - a) * np.exp(-k * near))

    return tuned(
        dataset, job, by_identity, {"a": (0.35, 0.1, 0.25, 0.45, 0.6), "k": (3, 1.5, 5, 10, 20)}
    )
