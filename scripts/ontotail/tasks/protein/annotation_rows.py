"""The rows of an annotation file that can become labels."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from ontotail.errors import InputError, OntotailError
from ontotail.formats.fasta import accession
from ontotail.formats.gaf import is_gaf, read_gaf
from ontotail.formats.user_tables import read_table
from ontotail.ontology import Ontology
from ontotail.tasks.summary import Summary

Keep = Callable[[pd.DataFrame, pd.Series, str], pd.DataFrame]  # `Summary.keep` for one item


@dataclass(frozen=True)
class RowFilter:
    obo: Path
    ontology: Ontology
    retired: dict[str, str | None]
    evidence: Collection[str]
    summary: Summary

    def usable(self, path: Path, fasta: Path, ids: pd.Index, item: str) -> pd.DataFrame:
        """The file's columns, with `id` among `ids` and `label` in the ontology.

        The other rows are counted under `item`.
        """
        rows = read_gaf(path) if is_gaf(path) else _read_pairs(path)
        self.summary.add(item, "read", len(rows))
        if rows.empty:
            raise InputError(path, "holds no annotation")
        keep = partial(self.summary.keep, item)
        rows = _asserted(rows, self.evidence, keep)
        if rows.empty:
            codes = ", ".join(self.evidence)
            raise InputError(path, f"no row is left by NOT and labels.evidence ({codes})")
        example = rows.iloc[0]
        rows = _with_sequence(rows, ids, keep)
        if rows.empty:
            raise _disjoint("protein", fasta, ids[0], path, example)
        rows = _with_current_term(rows, self.ontology, self.retired, keep)
        if rows.empty:
            raise _disjoint("term", self.obo, self.ontology.terms.index[0], path, example)
        moved = rows["term"].str.upper() != rows["label"].str.upper()
        self.summary.add(
            item, "changed", moved.sum(), "alt_id or replaced_by mapped to the current term"
        )
        return rows if "citation" in rows else rows.assign(citation="")


def _disjoint(kind: str, path: Path, first: str, annotations: Path, row: pd.Series) -> Exception:
    return OntotailError(
        f"{path} and {annotations} share no {kind} ids: "
        f"the first has ids like {first}, the second like {row[kind]}"
    )


def _read_pairs(path: Path) -> pd.DataFrame:
    """A table of protein and term. A cell may hold several terms; each counts as a row."""
    table = read_table(
        path,
        {
            "protein": ("id", "proteinid", "accession", "entry", "entryid"),
            "term": ("terms", "label", "go", "goid", "goterm", "geneontologyids"),
        },
        {
            "evidence": ("evidencecode",),
            "qualifier": (),
            "citation": ("reference", "dbreference", "pmid"),
            "date": (),
        },
    )
    terms = table["term"].str.strip(",;| ").str.split(r"[\s,;|]+", regex=True)
    table = table.assign(protein=table["protein"].map(accession), term=terms)
    return table.explode("term")


def _asserted(rows: pd.DataFrame, evidence: Collection[str], keep: Keep) -> pd.DataFrame:
    if "qualifier" in rows:
        negated = rows["qualifier"].str.contains(r"(?i)(?:^|[|\s])not(?:$|[|\s])")
        rows = keep(rows, ~negated, "NOT qualifier")
    if "evidence" in rows:
        accepted = rows["evidence"].str.upper().isin(evidence)
        rows = keep(rows, accepted, "evidence code not in labels.evidence")
    return rows


def _with_sequence(rows: pd.DataFrame, known: pd.Index, keep: Keep) -> pd.DataFrame:
    ids = rows["protein"].astype(str)
    if "product" in rows:
        ids = ids.where(ids.isin(known), rows["product"])
    return keep(rows.assign(id=ids), ids.isin(known), "id has no sequence")


def _with_current_term(
    rows: pd.DataFrame, ontology: Ontology, retired: dict[str, str | None], keep: Keep
) -> pd.DataFrame:
    live = ontology.terms.index
    current = {**retired, **dict(zip(live, live, strict=True))}
    current = {term.upper(): to for term, to in current.items()} | current
    terms = rows["term"].astype(str)
    terms = terms.where(terms.isin(list(current)), terms.str.upper())
    rows = rows.assign(term=terms, label=terms.map(current).astype(str))
    rows = keep(rows, terms.isin(list(current)), "term is not in the ontology")
    return keep(rows, rows["label"].notna(), "term is obsolete, with no replacement")
