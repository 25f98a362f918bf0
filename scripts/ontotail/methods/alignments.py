"""A data set's alignment hits, as methods use them."""

import numpy as np
import pandas as pd
from scipy import sparse

from ontotail.dataset import Dataset


def load_hits(dataset: Dataset) -> pd.DataFrame:
    """By query, best first. `query` and `subject` are rows of the data set; subjects all train."""
    return pd.read_parquet(dataset.folder / "hits.parquet")


def hit_matrix(hits: pd.DataFrame, values: pd.Series | np.ndarray, size: int) -> sparse.csr_array:
    """Queries x subjects, with one of `values` for each hit."""
    return sparse.csr_array((values, (hits["query"], hits["subject"])), shape=(size, size))
