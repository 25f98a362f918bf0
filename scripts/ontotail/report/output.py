"""A proteome's calls, written in one format and counted."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from ontotail.errors import OntotailError
from ontotail.formats.predictions import WRITERS, write_gaf
from ontotail.prediction.calls import Scored, calls
from ontotail.prediction.model import Model
from ontotail.prediction.thresholds import LOWEST, Selection
from ontotail.report.names import model_name
from ontotail.report.proteome import write_page

_COMPLEX = "GO:0032991"
_UNIDENTIFIED = 32644  # in NCBI's taxonomy


@dataclass
class Output:
    model: Model
    format: str
    min_score: float | None
    precision: float | None
    ancestors: bool
    taxon: int | None
    counts: Counter[str] = field(default_factory=Counter)

    @property
    def selection(self) -> Selection:
        """CAFA's assessors try every threshold, so by default they get low scores too."""
        if self.format == "cafa" and self.precision is None:
            lowest = LOWEST if self.min_score is None else self.min_score
            return self.model.selection(lowest, None, ancestors=True)
        return self.model.selection(self.min_score, self.precision, self.ancestors)

    def write(self, path: Path, name: str, blocks: Iterable[Scored]) -> None:
        """`name` is the proteome's."""
        if self.format not in ("tsv", "csv", "parquet") and "search" not in self.model.manifest:
            cause = f"this model's calls are written as tsv, csv or parquet, not {self.format}"
            raise OntotailError(cause)
        called = self._called(blocks)
        tables = (table for _, table in called)
        if self.format == "html":
            method = model_name(self.model.manifest["method"])
            about = {"name": name, "method": method, "selection": self.selection.describe()}
            write_page(path, called, about)
        elif self.format == "gaf":
            terms = self.model.donors.terms.index
            complexes = terms[self.model.donors.dag.ancestors @ (terms == _COMPLEX)]
            write_gaf(path, tables, self.taxon or _UNIDENTIFIED, complexes)
        else:
            WRITERS[self.format](path, tables)

    def _called(self, blocks: Iterable[Scored]) -> Iterator[tuple[pd.Index, pd.DataFrame]]:
        selection, unit = self.selection, self.model.encoder.UNIT
        for scored in blocks:
            table, ids = calls(scored, self.model.donors, selection), scored.instances.index
            uncalled = len(ids) - table[ids.name].nunique()
            self.counts.update(
                {unit: len(ids), f"{unit} with no call": uncalled, "calls": len(table)}
            )
            yield ids, table
