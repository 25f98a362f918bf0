"""A data set's alignment hits, as methods use them."""

import numpy as np
import pandas as pd
from scipy import sparse

from ontotail.dataset import Dataset


def load_hits(dataset: Dataset) -> pd.DataFrame:
    """By query, best first. `query` and `subject` are rows of the data set; subjects all train."""
    return pd.read_parquet(dataset.folder / "hits.parquet")


def no_hits() -> pd.DataFrame:
    """For instances that cannot be aligned."""
    columns = ["query", "subject", "bitscore", "identical", "identity"]
    return pd.DataFrame(columns=columns, dtype=np.int32)


def hit_matrix(
    hits: pd.DataFrame, values: pd.Series | np.ndarray, shape: tuple[int, int]
) -> sparse.csr_array:
    """Queries x subjects, with one of `values` for each hit."""
    return sparse.csr_array((values, (hits["query"], hits["subject"])), shape=shape)


def among(hits: pd.DataFrame, side: str, rows: np.ndarray) -> pd.DataFrame:
    """The hits whose query or subject is one of the sorted `rows`, numbered by its place there."""
    place = pd.Index(rows).get_indexer(hits[side].to_numpy())
    return hits.assign(**{side: place})[place >= 0]


def share(weights: sparse.csr_array, carried: sparse.csr_array) -> np.ndarray:
    """For each row of donors' weights, the share of it that carries each term."""
    total = weights.sum(axis=1)[:, None]
    return np.minimum(
        ((weights @ carried).toarray() / np.where(total > 0, total, 1)), 1, dtype=np.float32
    )
