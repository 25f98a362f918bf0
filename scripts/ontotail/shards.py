"""A data set that is too large for memory, stored as shards: files with some of its rows each."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from ontotail.formats.files import read_json, read_npz, write_npz

MOST_COUNTED = 255  # a count in a bag is one byte


@dataclass(frozen=True)
class Shard:
    """Each instance has the same number of bags of features, such as one for each period."""

    bags: sparse.csr_array  # (instances x bags) x features: how often each is in the bag
    truth: sparse.csr_array  # instances x `Dataset.with_ancestors`; empty for test instances

    def __len__(self) -> int:
        return int(self.truth.shape[0])

    def bags_of(self, rows: np.ndarray) -> sparse.csr_array:
        each = self.bags.shape[0] // max(len(self), 1)
        return self.bags[(rows[:, None] * each + np.arange(each)).ravel()]

    def save(self, path: Path) -> None:
        save_counts(path, **vars(self))


def save_counts(path: Path, **arrays: Any) -> None:
    """As `write_npz`, but a sparse matrix that is not boolean keeps its values."""
    counted = (name for name, x in arrays.items() if sparse.issparse(x) and x.dtype != bool)
    write_npz(path, **arrays, **{f"{name}.counts": arrays[name].data for name in counted})


def load_counts(path: Path) -> dict[str, Any]:
    arrays = read_npz(path)
    for name in [name for name in arrays if name.endswith(".counts")]:
        arrays[name.removesuffix(".counts")].data = arrays.pop(name)
    return arrays


def merged_rows(bags: sparse.csr_array, instances: int, dtype: type = bool) -> sparse.csr_array:
    """Instances x features: the sum of each instance's bags. As bool, whether it is in any."""
    starts = bags.indptr[:: bags.shape[0] // max(instances, 1) or 1]
    merged = sparse.csr_array(
        (bags.data.astype(dtype), bags.indices, starts), (instances, bags.shape[1]), copy=True
    )
    merged.sum_duplicates()
    return merged


class Shards:
    def __init__(self, folder: Path) -> None:
        """`folder` is the data set's."""
        described = read_json(folder / "shards.json")
        self.paths = [folder / "shards" / f"{n}.npz" for n in range(len(described["sizes"]))]
        self._starts = np.cumsum([0, *described["sizes"]])
        self.features, self.bags = len(described["features"]), described["bags"]
        # For each term, the training instances that carry all of its parents.
        self.eligible = np.array(described["eligible"])

    def of(self, rows: np.ndarray) -> np.ndarray:
        """The number of the shard that each row lies in."""
        return np.searchsorted(self._starts, rows, side="right") - 1

    def present(self, rows: np.ndarray, features: int) -> sparse.csr_array:
        """`rows` x the first `features`: whether each is in any bag of the instance."""
        parts = (
            merged_rows(shard.bags_of(places), len(places)) for shard, places in self.walk(rows)
        )
        return sparse.vstack([part[:, :features] for part in parts], "csr")

    def walk(self, rows: np.ndarray) -> Iterator[tuple[Shard, np.ndarray]]:
        """Load the shards of `rows` in turn. Gives each shard, and those rows' positions in it."""
        numbers = self.of(rows)
        for run in np.split(np.arange(len(rows)), np.flatnonzero(np.diff(numbers)) + 1):
            if len(run):
                number = numbers[run[0]]
                yield Shard(**load_counts(self.paths[number])), rows[run] - self._starts[number]
