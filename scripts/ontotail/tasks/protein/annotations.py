"""Joining sequences, annotations and the ontology: the part of the task that needs no split."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from ontotail.errors import InputError, OntotailError
from ontotail.formats.fasta import accession, read_fasta
from ontotail.formats.gaf import is_gaf, read_gaf
from ontotail.formats.obo import read_obo
from ontotail.formats.user_tables import read_table
from ontotail.ontology import Ontology
from ontotail.tasks.summary import Summary

Keep = Callable[[pd.DataFrame, pd.Series, str], pd.DataFrame]  # `Summary.keep` for one item


@dataclass(frozen=True)
class AnnotatedProteins:
    sequences: pd.Series  # by id, sorted
    direct: pd.DataFrame  # id, label, and whether the pair is from the later release
    ontology: Ontology
    taxon: int | None  # that of most annotations, where the file says


def annotated_proteins(
    fasta: Path,
    annotations: Path,
    obo: Path,
    evidence: Collection[str],
    summary: Summary,
    later: Path | None = None,
) -> AnnotatedProteins:
    """The proteins with a sequence and a usable annotation.

    A `later` release adds the proteins that had none, as CAFA's "no knowledge" targets.
    """
    proteome = read_fasta(fasta)
    ontology, retired = read_obo(obo)

    def usable(path: Path, item: str) -> pd.DataFrame:
        rows = read_gaf(path) if is_gaf(path) else _read_pairs(path)
        summary.add(item, "read", len(rows))
        if rows.empty:
            raise InputError(path, "holds no annotation")
        keep = partial(summary.keep, item)
        rows = _asserted(rows, evidence, keep)
        if rows.empty:
            codes = ", ".join(evidence)
            raise InputError(path, f"no row is left by NOT and labels.evidence ({codes})")
        example = rows.iloc[0]
        rows = _with_sequence(rows, pd.Index(proteome.sequences), keep)
        if rows.empty:
            raise _disjoint("protein", fasta, next(iter(proteome.sequences)), path, example)
        rows = _with_current_term(rows, ontology, retired, keep)
        if rows.empty:
            raise _disjoint("term", obo, ontology.terms.index[0], path, example)
        moved = rows["term"].str.upper() != rows["label"].str.upper()
        summary.add(
            item, "changed", moved.sum(), "alt_id or replaced_by mapped to the current term"
        )
        return keep(rows, ~rows.duplicated(["id", "label"]), "repeats a protein and term")

    rows = usable(annotations, "annotation rows").assign(later=False)
    summary.add("annotation rows", "kept", len(rows))
    taxa = rows["taxon"].mode() if "taxon" in rows else []
    if later:
        item = "later annotation rows"
        new = usable(later, item).assign(later=True)
        new = summary.keep(item, new, ~new["id"].isin(rows["id"]), "protein was annotated before")
        summary.add(item, "kept", len(new))
        if new["id"].nunique() < 2:
            raise InputError(later, f"annotates too few proteins that {annotations} does not")
        rows = pd.concat([rows, new])

    ids = sorted(rows["id"].unique())
    summary.add("sequences", "read", len(proteome.sequences) + proteome.dropped.total())
    summary.dropped("sequences", proteome.dropped)
    summary.add("sequences", "dropped", len(proteome.sequences) - len(ids), "no annotation kept")
    summary.add("sequences", "kept", len(ids))
    return AnnotatedProteins(
        pd.Series([proteome.sequences[name] for name in ids], index=pd.Index(ids, name="id")),
        rows[["id", "label", "later"]].sort_values(["id", "label"], ignore_index=True),
        ontology,
        int(taxa[0]) if len(taxa) else None,
    )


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
        {"evidence": ("evidencecode",), "qualifier": ()},
    )
    terms = table["term"].str.strip(",;| ").str.split(r"[\s,;|]+", regex=True)
    table = table.assign(protein=table["protein"].map(accession), term=terms)
    return table.explode("term", ignore_index=True)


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
