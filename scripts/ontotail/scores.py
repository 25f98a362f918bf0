"""One method's scores for one split, as instances x labels: dense, sparse or in tiles on disk.

The labels are the vocabulary, then any further terms. All three forms are read the same way.
"""

import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from scipy import sparse

from ontotail.formats.files import read_npz, replacing, write_npz

MOST_CELLS = 30_000_000  # patients' scores past this number are stored in tiles
MOST_DENSE = 100_000_000  # other tasks' scores past this number are cut to each instance's BEST
BEST = 1500  # as many as CAFA takes for a protein
_CELLS_AT_ONCE = 10_000_000
_TILE_WIDTH = 128

Blocks = Iterator[tuple[slice, np.ndarray]]


@dataclass(frozen=True)
class Scores:
    ids: np.ndarray
    labels: np.ndarray
    scores: np.ndarray  # float32, ids x labels

    def by_instances(self, labels: int) -> Blocks:
        """Blocks of rows, each with its slice of the instances, for the first `labels` columns."""
        yield slice(0, len(self.ids)), np.ascontiguousarray(self.scores[:, :labels])

    def by_labels(self, labels: int) -> Blocks:
        """Blocks of the first `labels` columns, each with its slice of them, for all instances."""
        yield slice(0, labels), self.scores[:, :labels]

    def dense(self, rows: np.ndarray) -> np.ndarray:
        return np.asarray(self.scores[rows])

    def save(self, path: Path) -> None:
        write_npz(path, **vars(self))

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**read_npz(path))


@dataclass(frozen=True)
class SparseScores:
    """Each instance's `BEST` highest scores. The rest count as 0."""

    ids: np.ndarray
    labels: np.ndarray
    scores: sparse.csr_array

    def by_instances(self, labels: int) -> Blocks:
        step = _CELLS_AT_ONCE // labels + 1
        for start in range(0, len(self.ids), step):
            block = self.scores[start : start + step, :labels].toarray()
            yield slice(start, start + len(block)), block

    def by_labels(self, labels: int) -> Blocks:
        by_label, step = self.scores.tocsc(), _CELLS_AT_ONCE // len(self.ids) + 1
        for start in range(0, labels, step):
            columns = slice(start, min(start + step, labels))
            yield columns, by_label[:, columns].toarray()

    def dense(self, rows: np.ndarray) -> np.ndarray:
        return np.asarray(self.scores[rows].toarray())


def _best(block: np.ndarray) -> sparse.csr_array:
    for row in block:
        if np.count_nonzero(row) > BEST:
            row[np.argpartition(row, -BEST)[:-BEST]] = 0
    return sparse.csr_array(block)


@dataclass(frozen=True)
class PendingScores:
    """Scores that are made as they are saved, a block of instances at a time."""

    ids: np.ndarray
    labels: np.ndarray
    blocks: Iterable[np.ndarray]

    def gathered(self) -> Scores:
        values, done = np.empty((len(self.ids), len(self.labels)), np.float32), 0
        for block in self.blocks:
            values[done : (done := done + len(block))] = block
        return Scores(self.ids, self.labels, values)

    def save(self, path: Path, tiled: bool = True) -> None:
        """A large matrix is cut into tiles, `scores-ROW-COLUMN`, if `tiled`; else made sparse."""
        if len(self.ids) * len(self.labels) <= (MOST_CELLS if tiled else MOST_DENSE):
            self.gathered().save(path)
            return
        if not tiled:
            best = sparse.vstack([*map(_best, self.blocks)], format="csr")
            parts = {"data": best.data, "indices": best.indices, "indptr": best.indptr}
            write_npz(path, ids=self.ids, labels=self.labels, **parts)
            return
        with replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:

            def add(name: str, array: np.ndarray) -> None:
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, array)

            starts = [0]
            for block in self.blocks:
                for column in range(0, len(self.labels), _TILE_WIDTH):
                    add(f"scores-{starts[-1]}-{column}", block[:, column : column + _TILE_WIDTH])
                starts.append(starts[-1] + len(block))
            for name, array in (("ids", self.ids), ("labels", self.labels), ("starts", starts)):
                add(name, np.asarray(array))


class TiledScores:
    def __init__(self, stored: np.lib.npyio.NpzFile) -> None:
        self._stored, self.ids, self.labels = stored, stored["ids"], stored["labels"]
        self._starts = stored["starts"][:-1]
        self._recent: dict[int, np.ndarray] = {}

    def dense(self, rows: np.ndarray) -> np.ndarray:
        """These rows. The last tiles are cached, so it is fastest to ask for rows in order."""
        first = self._starts[np.searchsorted(self._starts, rows, side="right") - 1]
        self._recent = {
            start: self._recent[start] if start in self._recent else self._band(start)
            for start in np.unique(first)
        }
        return np.vstack([band[rows[first == at] - at] for at, band in self._recent.items()])

    def _band(self, row: int, labels: int | None = None) -> np.ndarray:
        columns = range(0, labels or len(self.labels), _TILE_WIDTH)
        return np.hstack([self._tile(row, column, columns.stop) for column in columns])

    def by_instances(self, labels: int) -> Blocks:
        for row in self._starts:
            block = self._band(row, labels)
            yield slice(row, row + len(block)), block

    def by_labels(self, labels: int) -> Blocks:
        for column in range(0, labels, _TILE_WIDTH):
            block = np.vstack([self._tile(row, column, labels) for row in self._starts])
            yield slice(column, column + block.shape[1]), block

    def _tile(self, row: int, column: int, labels: int) -> np.ndarray:
        return np.asarray(self._stored[f"scores-{row}-{column}"][:, : labels - column])


AnyScores = Scores | SparseScores | TiledScores


def open_scores(path: Path) -> AnyScores:
    stored = np.load(path)
    if "indptr" in stored:
        ids, labels, *parts = (stored[x] for x in ("ids", "labels", "data", "indices", "indptr"))
        return SparseScores(ids, labels, sparse.csr_array(tuple(parts), (len(ids), len(labels))))
    return Scores.load(path) if "scores" in stored else TiledScores(stored)
