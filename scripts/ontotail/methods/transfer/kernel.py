"""Kernel ridge regression on embeddings and alignments together.

Each instance gets a regression of its own, on the donors most like it. So no matrix of all pairs
of donors is ever held, and its scores do not depend on other queries.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from ontotail.dataset import Dataset
from ontotail.formats.files import read_npz
from ontotail.methods.donors import Donors, Queries, donors_and_queries, score_in_parts
from ontotail.methods.job import Fitted, Job
from ontotail.methods.transfer.alignments import hit_matrix

# Chosen on human validation proteins.
SHARPNESS = 4.0
ALIGNMENT_POWER = 0.75
RIDGE = 2.5
NEIGHBOURS = 100


def directions(vectors: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """Unit vectors. In float64, so that rounding does not depend on how many rows there are."""
    projected = np.vstack([part @ axes.astype(float) for part in _blocks(vectors)])
    length = np.linalg.norm(projected, axis=1, keepdims=True).clip(min=1e-12)
    return (projected / length).astype(np.float32)


def _blocks(vectors: np.ndarray) -> list[np.ndarray]:
    return np.array_split(vectors, len(vectors) // 4096 + 1)


def in_directions(dataset: Dataset) -> tuple[Donors, dict[str, Queries]]:
    """The data set with its vectors as `directions` along their principal axes."""
    vectors = np.load(dataset.folder / "embeddings.npy")
    axes = read_npz(dataset.folder / "scaling.npz")["axes"]
    return donors_and_queries(dataset, dataset.training_terms, directions(vectors, axes))


def alignment_similarity(queries: Queries, donors: int) -> sparse.csr_array:
    """Bit score over that of a perfect match, which is about two bits a residue."""
    hits = queries.hits
    longer = hits["identical"] / hits["identity"]
    values = (hits["bitscore"] / (2 * longer)).fillna(0).clip(upper=1) ** ALIGNMENT_POWER
    return hit_matrix(hits, values, (len(queries), donors))


class Kernel:
    def __init__(self, donors: Donors) -> None:
        aligned = alignment_similarity(donors.inputs, len(donors))
        self._aligned = aligned.maximum(aligned.T).tocsr()
        self._directions = donors.inputs.vectors.astype(float)

    def __call__(self, queries: Queries) -> tuple[sparse.csr_array, np.ndarray]:
        """Queries x donors: the regression's weights. And each query's highest similarity."""
        similarity = _closeness(queries.vectors @ self._directions.T)
        similarity += alignment_similarity(queries, len(self._directions)).toarray()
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
    """Queries x donors: weights from similarities. `among` gives those within rows of donors."""
    size = min(NEIGHBOURS, similarity.shape[1])
    nearest = np.sort(np.argpartition(-similarity, size - 1, axis=1)[:, :size], axis=1)
    gram = among(nearest) + ridge * np.eye(size)
    weights = np.linalg.solve(gram, np.take_along_axis(similarity, nearest, 1)[..., None])
    entries = weights.astype(np.float32).ravel(), nearest.ravel()
    return sparse.csr_array((*entries, np.arange(len(nearest) + 1) * size), similarity.shape)


def _closeness(cosine: np.ndarray) -> np.ndarray:
    return np.exp(SHARPNESS * (cosine - 1))


class Targets:
    """What donors carry, such as terms or words, as the regression's targets."""

    def __init__(self, carried: sparse.csr_array) -> None:
        self.carried = carried.astype(np.float32)
        self.counts = self.carried.sum(axis=0)
        self.rarity = np.log((carried.shape[0] + 1) / (self.counts + 0.5))

    def __call__(self, weights: sparse.csr_array) -> np.ndarray:
        """What the weights leave of one goes to the prior."""
        rest = (1 - weights.sum(axis=1)[:, None]) / self.carried.shape[0]
        return squash((weights @ self.carried).toarray() + rest * self.counts)


def squash(estimates: np.ndarray) -> np.ndarray:
    """Into (0, 1), in order, and nearly unchanged between 0.01 and 0.3."""
    return np.tanh((estimates + np.sqrt(estimates**2 + 0.004**2)) / 2)


def fit(dataset: Dataset, job: Job) -> Fitted:
    donors, queries = in_directions(dataset)
    kernel, terms = Kernel(donors), Targets(donors.carried)
    return Fitted(score_in_parts(dataset, queries, lambda _, part: terms(kernel(part)[0])))
