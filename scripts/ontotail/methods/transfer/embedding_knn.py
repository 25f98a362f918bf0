"""Nearest neighbours in embedding space, after goPredSim and FANTASIA."""

from functools import cache

import numpy as np
from scipy import sparse

from ontotail.dataset import Dataset
from ontotail.methods.job import Fitted, Job
from ontotail.methods.transfer.alignments import share
from ontotail.methods.tuning import tuned

_NEIGHBOURS = (100, 30, 10, 3, 1)
_QUERIES_AT_ONCE = 256


def fit(dataset: Dataset, job: Job) -> Fitted:
    """A vote of the k nearest by cosine, each weighted by exp(similarity / temperature)."""
    vectors, training = np.load(dataset.folder / "embeddings.npy"), dataset.training_rows
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    donors, carried = vectors[training], dataset.carried(dataset.training_terms)[training]

    @cache
    def nearest(split: str) -> tuple[np.ndarray, np.ndarray]:
        rows, found = dataset.rows(split), []
        for part in np.array_split(rows, len(rows) // _QUERIES_AT_ONCE + 1):
            similarity = vectors[part] @ donors.T
            order = np.argsort(-similarity, axis=1)[:, : max(_NEIGHBOURS)].copy()
            found.append((order, np.take_along_axis(similarity, order, axis=1)))
        return np.vstack([order for order, _ in found]), np.vstack([value for _, value in found])

    def score(split: str, neighbours: int, temperature: float) -> np.ndarray:
        order, similarity = (part[:, :neighbours] for part in nearest(split))
        weight = np.exp((similarity - similarity[:, :1]) / temperature)
        starts = np.arange(len(order) + 1) * order.shape[1]
        weights = sparse.csr_array(
            (weight.ravel(), order.ravel(), starts), (len(order), len(donors))
        )
        return share(weights, carried)

    return tuned(dataset, job, score, {"neighbours": _NEIGHBOURS, "temperature": (0.3, 0.1, 0.03)})
