"""One vector for each protein: HDF5 as UniProt or bio_embeddings write it, or npz."""

import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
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
    vectors: dict[str, np.ndarray] = {}
    with _opened(path) as (keys, arrays):
        for name, key in keys:
            if wanted is None or name in wanted:
                vector = np.atleast_1d(np.asarray(arrays[key], np.float32).squeeze())
                if not np.array_equal(vectors.setdefault(name, vector), vector, equal_nan=True):
                    raise InputError(path, f"{name} has two different vectors")
    width = len(next(iter(vectors.values()), ()))
    for name, vector in vectors.items():
        if vector.ndim != 1:
            raise InputError(path, f"{name} has shape {vector.shape}; pool it to one vector")
        if len(vector) != width or not np.isfinite(vector).all():
            raise InputError(path, f"{name} does not have {width} finite numbers like the first")
    return vectors


def embedded_ids(path: Path) -> pd.Index:
    """The proteins that the file has a vector for."""
    with _opened(path) as (keys, _):
        return pd.Index([name for name, _ in keys], dtype=str).unique()


@contextmanager
def _opened(path: Path) -> Iterator[tuple[list[tuple[str, Any]], Any]]:
    """Each protein's id with its key among the arrays, and the arrays."""
    try:
        with h5py.File(path) if h5py.is_hdf5(path) else np.load(path) as stored:
            if "ids" in stored and "embeddings" in stored:
                ids, arrays = map(_text, stored["ids"][:]), np.asarray(stored["embeddings"])
                keys = list(zip(ids, range(len(arrays)), strict=True))
            else:
                keys, arrays = [(_original_id(stored, key), key) for key in stored], stored
            yield [(accession(name), key) for name, key in keys], arrays
    except (OSError, ValueError, TypeError, EOFError, zipfile.BadZipFile) as error:
        cause = "is not HDF5 or npz with a vector of numbers a protein"
        if "Object arrays" in str(error):
            cause += ": it holds Python objects, which are not safe to load. Save ids that come "
            cause += "from pandas as ids.to_numpy().astype(str)"
        raise InputError(path, cause) from error


def _original_id(stored: Mapping[str, Any], key: str) -> str:
    """bio_embeddings names each array by a hash, and keeps the id in an attribute."""
    return (
        _text(stored[key].attrs.get("original_id", key)) if isinstance(stored, h5py.File) else key
    )


def _text(name: object) -> str:
    return name.decode() if isinstance(name, bytes) else str(name)
