"""`Inputs`: instances as a predictor sees them, in evaluation and in prediction alike."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

AT_ONCE = 64  # instances that are scored together


def no_hits() -> pd.DataFrame:
    """For instances that cannot be aligned."""
    columns = ["query", "subject", "evalue", "bitscore", "identical", "identity"]
    return pd.DataFrame(np.empty((0, len(columns)), np.int32), columns=columns)


@dataclass(frozen=True)
class Inputs:
    """An array has one row an instance, and is None unless the method asks for it."""

    rows: np.ndarray  # each instance's row number in the full set that this part was taken from
    # Both by query, best first. `query` is a place in `rows`, and `subject` the number of a donor.
    hits: pd.DataFrame = field(default_factory=no_hits)
    inferred_hits: pd.DataFrame = field(default_factory=no_hits)
    sequences: Any = None
    vectors: Any = None  # embeddings or encoded features, standardised
    directions: Any = None  # the vectors along their principal axes, with a length of one
    taxa: Any = None  # NCBI taxonomy ids; 0 is unknown
    itself: Any = None  # each instance's own row among the donors, which must not vote; or -1
    bags: Any = None  # patients' codes, as in `Shard`; these are scored whole, never in parts

    def __len__(self) -> int:
        return len(self.rows)

    def subset(self, rows: np.ndarray) -> Inputs:
        """`rows` must be sorted."""
        arrays = {
            name: values[rows]
            for name, values in vars(self).items()
            if isinstance(values, np.ndarray) and name != "rows"
        }
        hits = (among(hits, "query", rows) for hits in (self.hits, self.inferred_hits))
        return Inputs(rows, *hits, **arrays)

    def against(self, donors: np.ndarray) -> Inputs:
        """With the hits to these donors only."""
        itself = None if self.itself is None else pd.Index(donors).get_indexer(self.itself)
        return replace(self, hits=among(self.hits, "subject", donors), itself=itself)

    def parts(self, size: int = AT_ONCE) -> Iterator[Inputs]:
        """A few at a time, so that what a method holds beside its scores stays small."""
        if self.bags is not None:
            yield self
            return
        for start in range(0, len(self), size):
            yield self.subset(np.arange(start, min(start + size, len(self))))

    def hide_itself(self, similarity: np.ndarray, value: float = 0) -> np.ndarray:
        """Set each instance's similarity to itself, in a matrix of instances x donors."""
        if self.itself is not None:
            known = np.flatnonzero(self.itself >= 0)
            similarity[known, self.itself[known]] = value
        return similarity


def among(hits: pd.DataFrame, side: str, rows: np.ndarray) -> pd.DataFrame:
    """The hits whose query or subject is one of the sorted `rows`, numbered by its place there."""
    if side == "query" and len(rows):  # sorted, so most of a large table need not be looked at
        queries = hits["query"].to_numpy()
        hits = hits.iloc[
            slice(*queries.searchsorted(np.array([rows[0], rows[-1] + 1], queries.dtype)))
        ]
    place = pd.Index(rows).get_indexer(hits[side].to_numpy())
    return hits.assign(**{side: place})[place >= 0]


def hit_matrix(
    hits: pd.DataFrame, values: pd.Series | np.ndarray, shape: tuple[int, int]
) -> sparse.csr_array:
    """Queries x subjects, with one of `values` for each hit."""
    return sparse.csr_array((values, (hits["query"], hits["subject"])), shape=shape)


def cells(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`mask.nonzero()` for a matrix, several times faster."""
    return np.divmod(np.flatnonzero(mask), mask.shape[1])


def unit_length(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-12)


def directions(vectors: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """Unit vectors. In float64, so that rounding does not depend on how many rows there are."""
    parts = np.array_split(vectors, len(vectors) // 4096 + 1)
    return unit_length(np.vstack([part @ axes.astype(float) for part in parts])).astype(np.float32)
