"""Finished searches, kept on disk by sequence, so that no pair is aligned twice.

A search is two files in a folder that is named for the aligner's version and options. NAME.npz
has the SHA-256 of its queries and of its subjects, and NAME.parquet has its hits.
"""

import hashlib
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from ontotail.errors import InputError
from ontotail.formats.files import read_npz, write_npz
from ontotail.formats.tables import write_parquet
from ontotail.tasks.protein.hits import SPACERS, read_aligned


@dataclass(frozen=True)
class Known:
    """Every pair of these `queries` and `subjects`, which are masks, has been aligned."""

    queries: np.ndarray
    subjects: np.ndarray
    hits: pd.DataFrame


class HitStore:
    """`queries` and `subjects` are the sorted digests of the search that is wanted."""

    def __init__(
        self,
        store: Path,
        tool: str,
        version: str,
        options: list[str],
        queries: np.ndarray,
        subjects: np.ndarray,
    ) -> None:
        settings = _short_hash(repr([options, SPACERS[tool]]).encode())
        self._folder = store.expanduser() / "hits" / f"{tool}-{version}-{settings}"
        self._wanted = {"query": queries, "subject": subjects}

    def known(self, capped: bool) -> Known:
        """From the one earlier search that covers the most pairs.

        A query's best hits among some subjects are not its best among others. So with a cap, only
        a search against exactly the same subjects will do.
        """
        best, most = None, 0
        places = {side: np.zeros(0, np.int32) for side in self._wanted}
        try:
            for path in sorted(self._folder.glob("[0-9a-f]*.npz")):
                stored = read_npz(path)
                if capped and not np.array_equal(stored["subject"], self._wanted["subject"]):
                    continue
                found = {side: _places(stored[side], now) for side, now in self._wanted.items()}
                pairs = (found["query"] >= 0).sum() * (found["subject"] >= 0).sum()
                if pairs > most and path.with_suffix(".parquet").exists():
                    best, most, places = path, pairs, found
            hits = pd.read_parquet(best.with_suffix(".parquet")) if best else read_aligned([])
        except (ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise InputError(self._folder, f"is damaged ({error}); delete it") from error
        hits = hits.assign(**{side: places[side][hits[side]] for side in places})
        queries, subjects = (
            np.isin(np.arange(len(now)), places[side]) for side, now in self._wanted.items()
        )
        return Known(queries, subjects, hits[(hits["query"] >= 0) & (hits["subject"] >= 0)])

    def add(self, hits: pd.DataFrame) -> None:
        """Store the complete hits of this search."""
        name = _short_hash(b" against ".join(side.tobytes() for side in self._wanted.values()))
        write_parquet(self._folder / f"{name}.parquet", hits)
        write_npz(self._folder / f"{name}.npz", **self._wanted)


def _places(stored: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Where each stored digest is among the wanted, or -1."""
    places = np.searchsorted(wanted, stored).clip(max=len(wanted) - 1)
    return np.where(wanted[places] == stored, places, -1).astype(np.int32)


def _short_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]
