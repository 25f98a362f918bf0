"""One vector a protein: HDF5 as UniProt ships it, or npz."""

import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd

from ontotail.errors import InputError
from ontotail.formats.fasta import accession


def read_embeddings(path: Path, wanted: pd.Index | None = None) -> dict[str, np.ndarray]:
    """The vectors by id: all, or those of the `wanted` that the file has.

    Each array is named for its protein, or else there are two: `ids` and `embeddings`.
    """
    try:
        with h5py.File(path) if h5py.is_hdf5(path) else np.load(path) as stored:
            vectors = _select(stored, wanted)
    except (OSError, ValueError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(path, "is not HDF5 or npz with a vector of numbers a protein") from error
    width = len(next(iter(vectors.values()), ()))
    for name, vector in vectors.items():
        if vector.ndim != 1:
            raise InputError(path, f"{name} has shape {vector.shape}; pool it to one vector")
        if len(vector) != width or not np.isfinite(vector).all():
            raise InputError(path, f"{name} does not have {width} finite numbers like the first")
    return vectors


def _select(stored: Mapping[str, Any], wanted: pd.Index | None = None) -> dict[str, np.ndarray]:
    if "ids" in stored and "embeddings" in stored:
        ids = np.asarray(stored["ids"]).astype(str)
        stored = dict(zip(ids, stored["embeddings"], strict=True))
    return {
        accession(key): np.atleast_1d(np.asarray(stored[key], np.float32).squeeze())
        for key in stored
        if wanted is None or accession(key) in wanted
    }
