"""Kernel ridge regression on embeddings and alignments together.

Each instance gets a regression of its own, on the donors most like it. So no matrix of all pairs
of donors is ever held, and its scores do not depend on other queries.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy import sparse

from ontotail.donors import Donors
from ontotail.inputs import Inputs, hit_matrix
from ontotail.methods.predictor import Predictor

# Chosen on human validation proteins.
SHARPNESS = 4.0
ALIGNMENT_POWER = 0.75
RIDGE = 2.5
NEIGHBOURS = 100


def alignment_similarity(queries: Inputs, donors: int) -> sparse.csr_array:
    """(bit score / that of a perfect match)^0.75. A perfect match has about two bits a residue."""
    hits = queries.hits
    longer = hits["identical"] / hits["identity"]
    values = (hits["bitscore"] / (2 * longer)).fillna(0).clip(upper=1) ** ALIGNMENT_POWER
    return hit_matrix(hits, values, (len(queries), donors))


class Kernel:
    def __init__(self, donors: Donors) -> None:
        aligned = alignment_similarity(donors.inputs, len(donors))
        self._aligned = aligned.maximum(aligned.T).tocsr()
        self._directions = donors.inputs.directions.astype(float)

    def __call__(self, queries: Inputs) -> tuple[sparse.csr_array, np.ndarray]:
        """Queries x donors: the regression's weights. And each query's highest similarity."""
        similarity = _closeness(queries.directions @ self._directions.T)
        similarity += alignment_similarity(queries, len(self._directions)).toarray()
        queries.hide_itself(similarity)
        return local_ridge(similarity, self._among, RIDGE), similarity.max(axis=1)

    def _among(self, nearest: np.ndarray) -> np.ndarray:
        around = self._directions[nearest]
        gram = _closeness(around @ around.mT)
        if self._aligned.nnz:
            gram += [self._aligned[rows][:, rows].toarray() for rows in nearest]
        return gram


def local_ridge(
    similarity: np.ndarray, among: Callable[[np.ndarray], np.ndarray], ridge: float
) -> sparse.csr_array:
    """Queries x donors: w = (K + ridge I)^-1 k, over each query's 100 most similar donors.

    k is the query's `similarity` to them, and K is their similarity `among` themselves.
    """
    size = min(NEIGHBOURS, similarity.shape[1])
    nearest = np.sort(np.argpartition(-similarity, size - 1, axis=1)[:, :size], axis=1)
    gram = among(nearest) + ridge * np.eye(size)
    weights = np.linalg.solve(gram, np.take_along_axis(similarity, nearest, 1)[..., None])
    entries = weights.astype(np.float32).ravel(), nearest.ravel()
    return sparse.csr_array((*entries, np.arange(len(nearest) + 1) * size), similarity.shape)


def _closeness(cosine: np.ndarray) -> np.ndarray:
    """The kernel on embeddings: exp(4 (cosine - 1))."""
    return np.exp(SHARPNESS * (cosine - 1))


class DonorLabels:
    """What donors carry, such as terms or words, as the regression's targets."""

    def __init__(self, carried: sparse.csr_array) -> None:
        self.carried = carried.astype(np.float32)
        self.counts = self.carried.sum(axis=0)
        self.rarity = np.log((carried.shape[0] + 1) / (self.counts + 0.5))

    def __call__(self, weights: sparse.csr_array) -> np.ndarray:
        """Weighted donor labels, plus (1 - sum of weights) x each label's frequency."""
        rest = (1 - weights.sum(axis=1)[:, None]) / self.carried.shape[0]
        return to_probability((weights @ self.carried).toarray() + rest * self.counts)


def to_probability(estimates: np.ndarray) -> np.ndarray:
    """A rising map into (0, 1), which leaves values between 0.01 and 0.3 nearly unchanged."""
    return np.tanh((estimates + np.sqrt(estimates**2 + 0.004**2)) / 2)


class KernelRidge(Predictor):
    DONOR_DATA = ("labels", "hits", "directions")

    @cached_property
    def _parts(self) -> tuple[Kernel, DonorLabels]:
        return Kernel(self.donors), DonorLabels(self.donors.carried)

    def score(self, inputs: Inputs) -> np.ndarray:
        kernel, labels = self._parts
        return labels(kernel(inputs)[0])
