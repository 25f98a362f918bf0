"""A vector for each instance, as the methods on vectors read them."""

from pathlib import Path

import numpy as np

from ontotail.formats.files import replacing, write_npz

COMPONENTS = 384
_WIDEST = 4096  # beyond this, the axes come from the products of about as many rows


def save_vectors(
    folder: Path, vectors: np.ndarray, training: np.ndarray, whitening: float, scale: bool = True
) -> None:
    """Centred and scaled by the `training` rows, and with those rows' principal axes."""
    mean, spread = vectors[training].mean(axis=0), vectors[training].std(axis=0)
    spread[(spread == 0) | (not scale)] = 1
    standard = (vectors - mean) / spread
    axes = principal_axes(standard[training], whitening)
    write_npz(folder / "scaling.npz", mean=mean, spread=spread, axes=axes)
    with replacing(folder / "embeddings.npy") as scratch:
        np.save(scratch, standard)


def principal_axes(vectors: np.ndarray, whitening: float) -> np.ndarray:
    """Of centred vectors. Each is divided by its variance to the power of `whitening`."""
    if vectors.shape[1] <= _WIDEST:
        variance, axes = np.linalg.eigh((vectors.T @ vectors).astype(float) / len(vectors))
    else:
        some = vectors[:: -(-len(vectors) // _WIDEST)]
        variance, mixes = np.linalg.eigh((some @ some.T).astype(float) / len(some))
        axes = some.T @ mixes[:, -COMPONENTS:]
        axes /= np.linalg.norm(axes, axis=0).clip(min=1)  # one with no variance stays near zero
    scale = (variance[-COMPONENTS:].clip(min=0) + 1e-3) ** -whitening
    return (axes[:, -COMPONENTS:] * scale).astype(np.float32)
