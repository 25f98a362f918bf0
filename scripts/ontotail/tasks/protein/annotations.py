"""Joining sequences, annotations and the ontology: the part of the task that needs no split."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from ontotail.errors import InputError, check_match
from ontotail.formats.dates import parse_dates
from ontotail.formats.embeddings import embedded_ids
from ontotail.formats.fasta import Proteome, read_fasta
from ontotail.formats.ontologies import read_ontology
from ontotail.formats.reader import Chosen
from ontotail.formats.swissprot import FlatFile, is_flat_file, read_flat_file
from ontotail.ontology import Ontology
from ontotail.tasks.annotation_rows import RowFilter
from ontotail.tasks.summary import Summary

_ONE_ORGANISM = 0.9  # a data set is of one taxon if it has this share of the proteins


@dataclass(frozen=True)
class AnnotatedProteins:
    table: pd.DataFrame  # by id, sorted: sequence, gene, name, taxon
    unannotated: pd.DataFrame  # likewise: the other proteins of data.sequences
    # id, label, citation, and whether the row is from the later release, or from a reference
    direct: pd.DataFrame
    ontology: Ontology
    taxon: int | None  # where the proteins, references apart, are of one organism
    lineages: Mapping[int, Sequence[str]]  # those that came in flat files

    @property
    def sequences(self) -> pd.Series:
        return self.table["sequence"]


@dataclass(frozen=True)
class Source:
    """A file of sequences: FASTA, or a flat file, which has annotations and lineages too."""

    path: Path
    proteome: Proteome
    flat_file: FlatFile | None = None

    def usable_rows(self, annotations: Path | None, check: RowFilter, item: str) -> pd.DataFrame:
        """These proteins' usable annotations, from `annotations` or else from their flat file."""
        ids = self.proteome.table.index
        if annotations and not is_flat_file(annotations):
            return check.usable(annotations, self.path, ids, item)
        source = read_source(annotations) if annotations and annotations != self.path else self
        if source.flat_file is None:
            raise InputError(self.path, "is FASTA, so it needs a file of annotations beside it")
        return check.checked(source.flat_file.annotations, source.path, self.path, ids, item)

    def annotated(self, rows: pd.DataFrame, summary: Summary, item: str) -> pd.DataFrame:
        """The annotated proteins. A gene, name or taxon that a header lacks comes from `rows`."""
        table = self.proteome.table
        summary.add(item, "read", len(table) + self.proteome.dropped.total())
        summary.dropped(item, self.proteome.dropped)
        table = summary.keep(
            item, table, table.index.isin(rows["id"].unique()), "no annotation kept"
        )
        summary.close(item, len(table))
        for column, unknown in (("gene", ""), ("name", ""), ("taxon", 0)):
            if column in rows:
                stated = _first_value(rows, column).reindex(table.index, fill_value=unknown)
                table[column] = table[column].where(table[column] != unknown, stated)
        return table


def read_source(path: Path) -> Source:
    if not is_flat_file(path):
        return Source(path, read_fasta(path))
    flat_file = read_flat_file(path)
    return Source(path, flat_file.proteome, flat_file)


def annotated_proteins(
    sequences: Path,
    annotations: Path | None,
    obo: Path,
    evidence: Collection[str],
    summary: Summary,
    later: Path | None = None,
    references: Sequence[tuple[Path, Path]] = (),
    *,
    relations: Collection[str] = ("is_a", "part_of"),
    columns: Chosen | None = None,
    min_match: float = 0.5,
) -> AnnotatedProteins:
    """The proteins with a sequence and a usable annotation.

    A `later` release adds the proteins that had none, as CAFA's "no knowledge" targets. Each of
    the `references` is the sequences and annotations of a further proteome. `columns` are those of
    `annotations` and `later`.
    """
    own, annotations_file = read_source(sequences), annotations or sequences
    ontology, retired = read_ontology(obo, relations)
    check = RowFilter(obo, ontology, retired, evidence, summary, "sequence", columns, min_match)
    first = own.usable_rows(annotations, check, "annotation rows")
    check.counted(first, "annotation rows")
    parts = [first.assign(later=False, reference=False)]
    if later:
        item = "later annotation rows"
        new = own.usable_rows(later, check, item)
        new = summary.keep(item, new, ~new["id"].isin(first["id"]), "protein was annotated before")
        check.counted(new, item)
        if new["id"].nunique() < 2:
            raise InputError(later, f"annotates too few proteins that {annotations_file} does not")
        parts.append(new.assign(later=True, reference=False))
    table = own.annotated(pd.concat(parts), summary, "sequences")
    unannotated = own.proteome.table.drop(table.index)
    shares = table.loc[table["taxon"] != 0, "taxon"].value_counts(normalize=True)
    taxon = int(shares.idxmax()) if shares.max() >= _ONE_ORGANISM else None
    lineages = dict(own.flat_file.lineages) if own.flat_file else {}

    check = replace(check, columns=None)
    for number, (their_sequences, path) in enumerate(references, 1):
        theirs, item = read_source(their_sequences), f"reference {number} annotation rows"
        rows = theirs.usable_rows(path, check, item)
        # A reference such as all of Swiss-Prot would otherwise hold the test labels.
        foreign = ~rows["id"].isin(own.proteome.table.index)
        rows = summary.keep(item, rows, foreign, "id is in data.sequences")
        if later:
            in_time = _dates(rows, path) <= _dates(first, annotations_file).max()
            rows = summary.keep(item, rows, in_time, "newer than data.annotations")
        if rows.empty:
            cause = f"has no protein that {sequences} lacks"
            raise InputError(path, cause + (", dated early enough" if later else ""))
        check.counted(rows, item)
        parts.append(rows.assign(later=False, reference=True))
        added = theirs.annotated(rows, summary, f"reference {number} sequences")
        both = added.index.intersection(table.index)
        if len(clash := both[added.loc[both, "sequence"] != table.loc[both, "sequence"]]):
            cause = f"{clash[0]} has another sequence in an earlier reference"
            raise InputError(their_sequences, cause)
        table = pd.concat([table, added.drop(both)])
        lineages |= theirs.flat_file.lineages if theirs.flat_file else {}

    fields = ["id", "label", "citation", "later", "reference"]
    direct = pd.concat([part[fields].astype({"citation": str}) for part in parts])
    direct = direct.drop_duplicates().sort_values(fields, ignore_index=True)
    return AnnotatedProteins(table.sort_index(), unannotated, direct, ontology, taxon, lineages)


def with_embeddings(
    proteins: AnnotatedProteins, path: Path, min_match: float, summary: Summary
) -> AnnotatedProteins:
    """Drop the proteins with no vector in the user's file. UniProt's files lack the longest."""
    known, ids, item = embedded_ids(path), proteins.table.index, "proteins to embed"
    found = known.get_indexer(ids) >= 0
    check_match(
        "ids", found.mean(), min_match, (Path("data.sequences"), ids[~found]), (path, known)
    )
    summary.add(item, "read", len(ids))
    table = summary.keep(item, proteins.table, found, "no vector in data.embeddings")
    summary.close(item, len(table))
    direct = proteins.direct[table.index.get_indexer(pd.Index(proteins.direct["id"])) >= 0]
    return replace(proteins, table=table, direct=direct.reset_index(drop=True))


def _first_value(rows: pd.DataFrame, column: str) -> pd.Series:
    """Each protein's first value that is not blank, by id."""
    stated = rows[["id", column]].drop_duplicates().dropna().astype(str)
    wanted = stated[column].str.fullmatch(r"\d{1,10}" if column == "taxon" else ".+")
    values = stated[wanted].groupby("id")[column].first()
    return values.astype("int64" if column == "taxon" else "str")


def _dates(rows: pd.DataFrame, path: Path) -> pd.Series:
    if "date" not in rows:
        raise InputError(path, "needs a date column, so that no reference can be from the future")
    dates = parse_dates(rows["date"].astype("category"), path)
    if dates.isna().any():
        raise InputError(path, "has no date", int(dates.isna().idxmax()))
    return dates
