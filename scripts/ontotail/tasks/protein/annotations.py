"""Joining sequences, annotations and the ontology: the part of the task that needs no split."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ontotail.errors import InputError, OntotailError
from ontotail.formats.fasta import accession, read_fasta
from ontotail.formats.gaf import is_gaf, read_gaf
from ontotail.formats.obo import read_obo
from ontotail.formats.user_tables import read_table
from ontotail.ontology import Ontology
from ontotail.tasks.summary import Summary

_ROWS = "annotation rows"


@dataclass(frozen=True)
class AnnotatedProteins:
    sequences: pd.Series  # by id, sorted
    direct: pd.DataFrame  # id, label
    ontology: Ontology
    taxon: int | None  # that of most annotations, where the file says


def annotated_proteins(
    fasta: Path, annotations: Path, obo: Path, evidence: Collection[str], summary: Summary
) -> AnnotatedProteins:
    """The proteins with a sequence and at least one usable annotation."""
    proteome = read_fasta(fasta)
    ontology, retired = read_obo(obo)
    rows = read_gaf(annotations) if is_gaf(annotations) else _read_pairs(annotations)
    summary.add(_ROWS, "read", len(rows))
    if rows.empty:
        raise InputError(annotations, "holds no annotation")

    rows = _asserted(rows, evidence, summary)
    if rows.empty:
        codes = ", ".join(evidence)
        raise InputError(annotations, f"no row is left by NOT and labels.evidence ({codes})")

    examples = rows.iloc[0]
    rows = _with_sequence(rows, pd.Index(proteome.sequences), summary)
    if rows.empty:
        raise OntotailError(
            f"{fasta} and {annotations} share no protein ids: the first has ids like "
            f"{next(iter(proteome.sequences))}, the second like {examples['protein']}"
        )
    rows = _with_current_term(rows, ontology, retired, summary)
    if rows.empty:
        raise OntotailError(
            f"{obo} and {annotations} share no term ids: the first has ids like "
            f"{ontology.terms.index[0]}, the second like {examples['term']}"
        )
    taxa = rows["taxon"].mode() if "taxon" in rows else []
    pairs = rows[["id", "label"]]
    pairs = summary.keep(_ROWS, pairs, ~pairs.duplicated(), "repeats a protein and term")
    summary.add(_ROWS, "kept", len(pairs))

    ids = sorted(pairs["id"].unique())
    summary.add("sequences", "read", len(proteome.sequences) + proteome.dropped.total())
    summary.dropped("sequences", proteome.dropped)
    summary.add("sequences", "dropped", len(proteome.sequences) - len(ids), "no annotation kept")
    summary.add("sequences", "kept", len(ids))
    return AnnotatedProteins(
        pd.Series([proteome.sequences[name] for name in ids], index=pd.Index(ids, name="id")),
        pairs.sort_values(["id", "label"], ignore_index=True),
        ontology,
        int(taxa[0]) if len(taxa) else None,
    )


def _read_pairs(path: Path) -> pd.DataFrame:
    """A table of protein and term. A cell may hold several terms; each counts as a row."""
    table = read_table(
        path,
        {
            "protein": ("id", "proteinid", "accession", "entry", "entryid"),
            "term": ("terms", "label", "go", "goid", "goterm", "geneontologyids"),
        },
        {"evidence": ("evidencecode",), "qualifier": ()},
    )
    terms = table["term"].str.strip(",;| ").str.split(r"[\s,;|]+", regex=True)
    table = table.assign(protein=table["protein"].map(accession), term=terms)
    return table.explode("term", ignore_index=True)


def _asserted(rows: pd.DataFrame, evidence: Collection[str], summary: Summary) -> pd.DataFrame:
    if "qualifier" in rows:
        negated = rows["qualifier"].str.contains(r"(?i)(?:^|[|\s])not(?:$|[|\s])")
        rows = summary.keep(_ROWS, rows, ~negated, "NOT qualifier")
    if "evidence" in rows:
        accepted = rows["evidence"].str.upper().isin(evidence)
        rows = summary.keep(_ROWS, rows, accepted, "evidence code not in labels.evidence")
    return rows


def _with_sequence(rows: pd.DataFrame, known: pd.Index, summary: Summary) -> pd.DataFrame:
    ids = rows["protein"].astype(str)
    if "product" in rows:
        ids = ids.where(ids.isin(known), rows["product"])
    return summary.keep(_ROWS, rows.assign(id=ids), ids.isin(known), "id has no sequence")


def _with_current_term(
    rows: pd.DataFrame, ontology: Ontology, retired: dict[str, str | None], summary: Summary
) -> pd.DataFrame:
    live = ontology.terms.index
    current = {**retired, **dict(zip(live, live, strict=True))}
    current = {term.upper(): to for term, to in current.items()} | current
    terms = rows["term"].astype(str)
    terms = terms.where(terms.isin(list(current)), terms.str.upper())
    rows = rows.assign(term=terms, label=terms.map(current).astype(str))
    rows = summary.keep(_ROWS, rows, terms.isin(list(current)), "term is not in the ontology")
    rows = summary.keep(_ROWS, rows, rows["label"].notna(), "term is obsolete, with no replacement")
    moved = rows["term"].str.upper() != rows["label"].str.upper()
    summary.add(_ROWS, "changed", moved.sum(), "alt_id or replaced_by mapped to the current term")
    return rows
