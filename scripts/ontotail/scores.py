"""One method's scores for one split. Its labels are the vocabulary, then any further terms."""

from __future__ import annotations

import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ontotail.formats.files import replacing, write_npz

MOST_CELLS = 30_000_000  # a method that streams stores more than this in tiles
_TILE_WIDTH = 128

Blocks = Iterator[tuple[slice, np.ndarray]]


@dataclass(frozen=True)
class Scores:
    ids: np.ndarray
    labels: np.ndarray
    scores: np.ndarray  # float32, ids x labels

    def by_instances(self, labels: int) -> Blocks:
        """Some instances at a time, for the first `labels`."""
        yield slice(0, len(self.ids)), np.ascontiguousarray(self.scores[:, :labels])

    def by_labels(self, labels: int) -> Blocks:
        """Some of the first `labels` at a time, for all instances."""
        yield slice(0, labels), self.scores[:, :labels]

    def save(self, path: Path) -> None:
        write_npz(path, **vars(self))

    @classmethod
    def load(cls, path: Path) -> Scores:
        with np.load(path) as stored:
            return cls(stored["ids"], stored["labels"], stored["scores"])


@dataclass(frozen=True)
class PendingScores:
    """Scores that are made as they are saved, a block of instances at a time."""

    ids: np.ndarray
    labels: np.ndarray
    blocks: Iterable[np.ndarray]

    def save(self, path: Path) -> None:
        """A large matrix goes into tiles, named `scores-ROW-COLUMN` by where they start."""
        if len(self.ids) * len(self.labels) <= MOST_CELLS:
            Scores(self.ids, self.labels, np.concatenate([*self.blocks])).save(path)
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

    def by_instances(self, labels: int) -> Blocks:
        for row in self._starts:
            columns = range(0, labels, _TILE_WIDTH)
            block = np.hstack([self._tile(row, column, labels) for column in columns])
            yield slice(row, row + len(block)), block

    def by_labels(self, labels: int) -> Blocks:
        for column in range(0, labels, _TILE_WIDTH):
            block = np.vstack([self._tile(row, column, labels) for row in self._starts])
            yield slice(column, column + block.shape[1]), block

    def _tile(self, row: int, column: int, labels: int) -> np.ndarray:
        return np.asarray(self._stored[f"scores-{row}-{column}"][:, : labels - column])


def open_scores(path: Path) -> Scores | TiledScores:
    stored = np.load(path)
    return Scores.load(path) if "scores" in stored else TiledScores(stored)
