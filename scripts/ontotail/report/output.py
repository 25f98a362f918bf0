"""One scoring of a proteome, written in any number of formats and counted."""

import logging
import pickle
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ontotail.errors import OntotailError
from ontotail.formats.predictions import ASPECTS, UNREGISTERED, WRITERS, databases, write_gaf
from ontotail.ontology import Dag
from ontotail.prediction.calls import Caller, Scored
from ontotail.prediction.evidence import Evidence, names_of
from ontotail.prediction.model import Model
from ontotail.prediction.per_protein import per_protein
from ontotail.prediction.thresholds import LOWEST, Selection, select
from ontotail.report.names import about_model

_TABLES = ("tsv", "csv", "parquet")  # the formats that suit any task
_COMPLEX = "GO:0032991"
_UNIDENTIFIED = 32644  # in NCBI's taxonomy
_PAPER = "DOI:10.48550/arXiv.1905.12126"  # Steinberg and Liu (2019)

_log = logging.getLogger(__name__)

Part = tuple[pd.DataFrame, pd.DataFrame]  # the names of some instances, and their rows of output


@dataclass
class Outputs:
    """The files to write, with their `formats`. The later fields are options of `predict`."""

    model: Model
    formats: Mapping[Path, str]
    min_score: float | None = None
    precision: float | None = None
    ancestors: bool = False
    taxon: int | None = None
    database: str | None = None
    reference: str | None = None

    def __post_init__(self) -> None:
        """Refuse a format that does not suit the model, before any scoring."""
        for form in self.formats.values():
            if form not in _TABLES and "search" not in self.model.manifest:
                raise OntotailError(
                    f"this model's calls are written as tsv, csv or parquet, not {form}"
                )
            if form == "gaf" and not self.model.terms["namespace"].isin(ASPECTS).all():
                raise OntotailError(
                    "a GAF holds GO's three aspects only, and this model has others"
                )
        self._selections = {path: self._selection(form) for path, form in self.formats.items()}

    @property
    def floor(self) -> float:
        """The lowest score that any of the outputs needs."""
        return self.model.caller.floor(*self._selections.values())

    def write(self, name: str, blocks: Iterable[Scored]) -> dict[Path, dict[str, Any]]:
        """Write every file, and return each one's thresholds and counts. `name` is the proteome's.

        The blocks are read once. Each file's rows wait on disk, so memory does not grow.
        """
        caller, blocks = self.model.caller.for_proteome(blocks)
        unit, counts = self.model.encoder.UNIT, {path: Counter[str]() for path in self.formats}
        with tempfile.TemporaryDirectory() as scratch:
            waiting = {path: Path(scratch, str(number)) for number, path in enumerate(self.formats)}
            for scored in blocks:
                evidence, size = caller.evidence(scored), len(scored.instances)
                for path, form in self.formats.items():
                    used = None if form == "cafa" else evidence
                    calls = caller.calls(scored, self._selections[path], used)
                    uncalled = size - calls.iloc[:, 0].nunique()
                    counts[path].update(
                        {unit: size, f"{unit} with no call": uncalled, "calls": len(calls)}
                    )
                    with waiting[path].open("ab") as file:
                        rows = self._rows(form, scored.instances, calls, evidence)
                        pickle.dump((names_of(scored.instances), rows), file)
            for path in self.formats:
                self._write(path, _unpickled(waiting[path]), name, caller)
        return {
            path: {"selection": caller.describe(selection), **counts[path]}
            for path, selection in self._selections.items()
        }

    def _selection(self, form: str) -> Selection:
        """CAFA's assessors try every threshold, so by default they get low scores too."""
        manifest = self.model.manifest
        if form == "cafa" and self.precision is None:
            return select(
                manifest, LOWEST if self.min_score is None else self.min_score, None, True
            )
        ancestors = self.ancestors or form == "cafa"
        return select(manifest, self.min_score, self.precision, ancestors, gaf=form == "gaf")

    def _rows(
        self, form: str, instances: pd.DataFrame, calls: pd.DataFrame, evidence: Evidence | None
    ) -> pd.DataFrame:
        if form == "per-protein" and evidence:
            return per_protein(instances, calls, evidence, self.model.caller.terms)
        if form == "gaf":
            taxa = instances.reindex(calls["protein"], columns=["taxon"], fill_value=0)["taxon"]
            return calls.assign(taxon=self.taxon or taxa.where(taxa > 0, _UNIDENTIFIED).to_numpy())
        return calls

    def _write(self, path: Path, parts: Iterator[Part], name: str, caller: Caller) -> None:
        form, tables = self.formats[path], (rows for _, rows in parts)
        about = about_model(self.model.manifest) | {
            "calls": caller.describe(self._selections[path])
        }
        if form == "html":
            from ontotail.report.proteome import write_page

            write_page(path, parts, caller.terms, name=name, distant=caller.distant, about=about)
        elif form == "gaf":
            notes = {f"ontotail-{key}": text for key, text in about.items()}
            database = self.database or UNREGISTERED
            write_gaf(path, self._for_gaf(tables), notes, self.reference or _PAPER, database)
        else:
            WRITERS[form](path, tables)

    def _for_gaf(self, tables: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        """Marks the complexes, and warns of what GO would not accept."""
        terms, edges = self.model.donors.terms.index, self.model.donors.edges
        kinds = Dag.from_edges(terms, edges[edges["relation"] == "is_a"])
        complexes = terms[kinds.ancestors @ (terms == _COMPLEX)]
        unidentified = unregistered = False
        for table in tables:
            ids = pd.concat([table["protein"], table["donor"]], ignore_index=True)
            unregistered |= (databases(ids, self.database or "") == "").any()
            unidentified |= (table["taxon"] == _UNIDENTIFIED).any()
            yield table.assign(complex=table["term"].isin(complexes))
        if unidentified:
            _log.warning(
                "the GAF gives taxon %d (unidentified); name yours with --taxon", _UNIDENTIFIED
            )
        if unregistered:
            _log.warning(
                "ids of no known database have the prefix %r in the GAF; GO takes only registered "
                "prefixes, so give yours with --database",
                UNREGISTERED,
            )


def _unpickled(path: Path) -> Iterator[Part]:
    with path.open("rb") as file:
        while file.peek(1):
            yield pickle.load(file)
