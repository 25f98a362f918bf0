"""Kernel ridge regression on embeddings and alignments together.

Each protein gets a regression of its own, on the training proteins most like it. So no matrix
of all training pairs is ever held, and a protein's scores do not depend on other queries.
"""

import numpy as np
import pandas as pd
from scipy import sparse

from ontotail.dataset import Dataset
from ontotail.methods.alignments import hit_matrix, load_hits
from ontotail.methods.chunks import score_in_chunks
from ontotail.methods.job import Fitted, Job

# Chosen on human validation proteins.
COMPONENTS = 384
WHITENING = 0.35  # each component is divided by its variance to this power
SHARPNESS = 4.0
ALIGNMENT_POWER = 0.75
RIDGE = 2.5
NEIGHBOURS = 200


def directions(vectors: np.ndarray, training: np.ndarray) -> np.ndarray:
    """Unit vectors in the training set's partly whitened principal components."""
    known = vectors[training]
    variance, axes = np.linalg.eigh((known.T @ known).astype(float) / len(known))
    scale = (variance.clip(min=0) + 1e-3) ** -WHITENING
    projected = vectors @ (axes * scale)[:, -COMPONENTS:].astype(np.float32)
    return projected / np.linalg.norm(projected, axis=1, keepdims=True).clip(min=1e-12)


def alignment_similarity(hits: pd.DataFrame, instances: int) -> sparse.csr_array:
    """Bit score over that of a perfect match, which is about two bits a residue. Symmetric."""
    longer = hits["identical"] / hits["identity"]
    values = (hits["bitscore"] / (2 * longer)).fillna(0).clip(upper=1) ** ALIGNMENT_POWER
    matrix = hit_matrix(hits, values.astype(np.float32), instances)
    return matrix.maximum(matrix.T).tocsr()


def fit(dataset: Dataset, job: Job) -> Fitted:
    training = dataset.rows("train")
    unit = directions(np.load(dataset.folder / "embeddings.npy"), training)
    aligned = alignment_similarity(load_hits(dataset), len(unit))
    carried = dataset.carried(dataset.training_terms).astype(np.float32)
    prior = carried[training].mean(axis=0)
    size, donor_directions = min(NEIGHBOURS, len(training)), unit[training]

    def kernel(cosine: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return np.exp(SHARPNESS * (cosine - 1)) + aligned[rows][:, columns].toarray()

    def score(split: str, part: slice) -> np.ndarray:
        rows, estimates = dataset.rows(split)[part], []
        for similarity in kernel(unit[rows] @ donor_directions.T, rows, training):
            nearest = np.argpartition(-similarity, size - 1)[:size]
            donors = training[nearest]
            gram = kernel(unit[donors] @ unit[donors].T, donors, donors) + RIDGE * np.eye(size)
            weights = np.linalg.solve(gram, similarity[nearest])
            estimates.append(weights @ carried[donors] + (1 - weights.sum()) * prior)
        return squash(np.array(estimates))

    return Fitted(score_in_chunks(dataset, score))


def squash(estimates: np.ndarray) -> np.ndarray:
    """Into (0, 1), in order, and nearly unchanged between 0.01 and 0.3."""
    return np.tanh((estimates + np.hypot(estimates, 0.004)) / 2)
