"""The rows of an annotation file that can become labels."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from ontotail.errors import InputError, OntotailError
from ontotail.formats.fasta import accession
from ontotail.formats.gaf import is_gaf, read_gaf
from ontotail.formats.user_tables import read_table
from ontotail.ontology import Ontology
from ontotail.tasks.summary import Summary

TERM_HEADERS = (
    *("terms", "termid", "label", "labels", "class", "classes"),
    *("go", "goid", "goterm", "geneontologyids", "hpo", "hpoid", "doid"),
)

Keep: TypeAlias = Callable[
    [pd.DataFrame, pd.Series | np.ndarray, str], pd.DataFrame
]  # `Summary.keep` for one item


@dataclass(frozen=True)
class RowFilter:
    obo: Path
    ontology: Ontology
    retired: dict[str, str | None]
    evidence: Collection[str]
    summary: Summary
    needs: str = "sequence"  # what an id must have, to be used

    def usable(self, path: Path, source: Path, ids: pd.Index, item: str) -> pd.DataFrame:
        """The file's columns, with `id` among the `ids` of `source`, and `label` in the ontology.

        The other rows are counted under `item`.
        """
        if is_gaf(path):
            return self._filtered(read_gaf(path), path, source, ids, item)
        table = _read_pairs(path)
        return self.checked(
            table.assign(id=table["id"].astype("category").map(accession)), path, source, ids, item
        )

    def checked(
        self, table: pd.DataFrame, path: Path, source: Path, ids: pd.Index, item: str
    ) -> pd.DataFrame:
        """`usable`, for a table of id and term. A cell's several terms count as a row each."""
        for separators in (r"\s*[,;|@][\s,;|@]*", r"\s+"):  # a term's own id may hold either
            whole = table["term"].isin(self.ontology.terms.index)
            pieces = table.loc[~whole, "term"].str.strip(",;|@ ").str.split(separators, regex=True)
            several = table[~whole].assign(term=pieces).explode("term").astype({"term": str})
            table = pd.concat([table[whole], several]).sort_index(kind="stable")
        return self._filtered(table, path, source, ids, item)

    def counted(self, rows: pd.DataFrame, item: str) -> pd.DataFrame:
        first = ~rows.duplicated(["id", "label"])
        distinct = self.summary.keep(item, rows, first, "repeats an id and term")
        self.summary.add(item, "kept", len(distinct))
        return distinct

    def _filtered(
        self, rows: pd.DataFrame, path: Path, source: Path, ids: pd.Index, item: str
    ) -> pd.DataFrame:
        self.summary.add(item, "read", len(rows))
        if rows.empty:
            raise InputError(path, "holds no annotation")
        keep = partial(self.summary.keep, item)
        rows = _asserted(rows, self.evidence, keep)
        if rows.empty:
            codes = ", ".join(self.evidence)
            raise InputError(path, f"no row is left by NOT and labels.evidence ({codes})")
        example = rows.iloc[0]
        rows = _among(rows, ids, self.needs, keep)
        if rows.empty:
            raise _disjoint("ids", source, ids[0], path, example["id"])
        rows = _with_current_term(rows, self.ontology, self.retired, keep)
        if rows.empty:
            raise _disjoint("terms", self.obo, self.ontology.terms.index[0], path, example["term"])
        self.summary.add(
            item, "changed", rows["moved"].sum(), "alt_id or replaced_by mapped to the current term"
        )
        return rows if "citation" in rows else rows.assign(citation="")


def _disjoint(kind: str, path: Path, first: str, annotations: Path, second: str) -> Exception:
    return OntotailError(
        f"{path} and {annotations} share no {kind}: "
        f"the first has ids like {first}, the second like {second}"
    )


def _read_pairs(path: Path) -> pd.DataFrame:
    return read_table(
        path,
        {"id": ("protein", "proteinid", "accession", "entry", "entryid"), "term": TERM_HEADERS},
        {
            "evidence": ("evidencecode",),
            "qualifier": (),
            "citation": ("reference", "dbreference", "pmid"),
            "date": (),
        },
    )


def _asserted(rows: pd.DataFrame, evidence: Collection[str], keep: Keep) -> pd.DataFrame:
    if "qualifier" in rows:
        negated = rows["qualifier"].str.contains(r"(?i)(?:^|[|\s])not(?:$|[|\s])")
        rows = keep(rows, ~negated, "NOT qualifier")
    if "evidence" in rows:
        accepted = rows["evidence"].map(lambda code: code.upper() in evidence).astype(bool)
        rows = keep(rows, accepted, "evidence code not in labels.evidence")
    return rows


def _among(rows: pd.DataFrame, known: pd.Index, source: str, keep: Keep) -> pd.DataFrame:
    place = known.get_indexer(pd.Index(rows["id"]))
    if "product" in rows:  # column 17 of a complex could name one of its subunits
        other = (place < 0) & rows["type"].str.contains(r"(?i)complex|(?<!^m)rna")
        rows, place = keep(rows, ~other, "a complex or an RNA"), place[~other]
        place = np.where(place >= 0, place, known.get_indexer(pd.Index(rows["product"])))
    ids = pd.Series(pd.Categorical.from_codes(place, known), rows.index)
    return keep(rows.assign(id=ids), ids.notna(), f"id has no {source}").astype({"id": str})


def _with_current_term(
    rows: pd.DataFrame, ontology: Ontology, retired: dict[str, str | None], keep: Keep
) -> pd.DataFrame:
    """`moved` marks the terms that were retired. Letter case matters only where it must."""
    live = ontology.terms.index.tolist()
    current = {**retired, **dict(zip(live, live, strict=True))}
    spelling = {term.upper(): term for term in current} | {term: term for term in current}
    codes, typed = pd.factorize(rows["term"])
    terms = pd.Series([spelling.get(term, spelling.get(term.upper())) for term in typed], dtype=str)
    labels = terms.map(current.get).astype(str)
    rows = rows.assign(label=labels.array[codes], moved=(terms != labels).array[codes])
    rows = keep(rows, terms.notna().to_numpy()[codes], "term is not in the ontology")
    return keep(rows, rows["label"].notna(), "term is obsolete, with no replacement")
