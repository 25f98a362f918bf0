"""A saved model on a whole proteome: search, score and call, a block of proteins at a time."""

import os
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ontotail.formats.fasta import blocks, checked, records
from ontotail.prediction.calls import calls
from ontotail.prediction.saved import SavedModel
from ontotail.tasks.protein.aligner import Aligner

if TYPE_CHECKING:
    from ontotail.prediction.scorers import Scorer

Proteins = str | os.PathLike[str] | Mapping[str, str]


class Model:
    """`proteins` is a FASTA file, or sequences by id."""

    def __init__(
        self,
        folder: str | os.PathLike[str] | SavedModel,
        aligner: str | os.PathLike[str] | None = None,
        threads: int | None = None,
        device: str = "auto",
        embeddings: str | os.PathLike[str] | None = None,
    ) -> None:
        self._device, self._embeddings = (
            device,
            Path(embeddings).expanduser() if embeddings else None,
        )
        self.saved = SavedModel.of_task(folder, "protein")
        self._aligner = os.fspath(aligner) if aligner else None
        self._threads = threads or usable_cores()

    @cached_property
    def scorer(self) -> "Scorer":
        from ontotail.prediction.scorers import load_scorer

        return load_scorer(self.saved, self._device, self._embeddings)

    @property
    def terms(self) -> pd.DataFrame:
        """The terms that it scores, by id."""
        return self.saved.donors.terms.copy()

    def predict(
        self,
        proteins: Proteins,
        min_score: float | None = None,
        precision: float | None = None,
        ancestors: bool = False,
    ) -> pd.DataFrame:
        """The table of `ontotail predict`. `attrs["uncalled"]` lists the proteins with no row."""
        selection = self.saved.selection(min_score, precision, ancestors)
        tables, ids = [], []
        for sequences, hits in self.searched(_records(proteins)):
            scored = self.scorer.scored(sequences, hits, selection.threshold)
            tables.append(calls(scored, self.saved.donors, selection))
            ids += list(sequences.index[~sequences.index.isin(tables[-1]["protein"])])
        table = pd.concat(tables, ignore_index=True)
        table.attrs = {"threshold": selection.threshold, "uncalled": ids}
        return table

    def scores(self, proteins: Proteins) -> pd.DataFrame:
        """Every score: proteins x terms."""
        return pd.concat(
            pd.DataFrame(np.vstack([*self.scorer.scores(*block)]), block[0].index, self.terms.index)
            for block in self.searched(_records(proteins))
        )

    def searched(
        self, proteins: Iterable[tuple[str, str]]
    ) -> Iterator[tuple[pd.Series, pd.DataFrame]]:
        """Blocks of sequences, with their hits among the donors."""
        search, donors = self.saved.manifest["search"], self.saved.donors.instances["sequence"]
        with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(1) as background:
            aligner = Aligner(search["tool"], self._aligner, donors, Path(scratch), self._threads)
            for sequences in blocks(proteins, aligner.block):
                hits = background.submit(aligner.search, sequences, search["max_evalue"])
                _ = self.scorer  # the first time, torch loads while the aligner runs
                yield sequences, self.saved.capped(hits.result())


def usable_cores() -> int:
    """On a cluster, those of the job."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _records(proteins: Proteins) -> list[tuple[str, str]]:
    if isinstance(proteins, str | os.PathLike):
        return list(records(Path(proteins).expanduser(), Counter()))
    named = ((str(name), str(sequence)) for name, sequence in proteins.items())
    return list(checked(named, "the sequences", Counter(), lambda record: None))
