"""Joining sequences, annotations and the ontology: the part of the task that needs no split."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ontotail.errors import InputError
from ontotail.formats.dates import parse_dates
from ontotail.formats.fasta import Proteome, read_fasta
from ontotail.formats.obo import read_obo
from ontotail.ontology import Ontology
from ontotail.tasks.annotation_rows import RowFilter
from ontotail.tasks.summary import Summary


@dataclass(frozen=True)
class AnnotatedProteins:
    sequences: pd.Series  # by id, sorted
    # id, label, citation, and whether the row is from the later release, or from a reference
    direct: pd.DataFrame
    ontology: Ontology
    taxon: int | None  # that of most annotations, where the file says


def annotated_proteins(
    fasta: Path,
    annotations: Path,
    obo: Path,
    evidence: Collection[str],
    summary: Summary,
    later: Path | None = None,
    references: Sequence[tuple[Path, Path]] = (),
) -> AnnotatedProteins:
    """The proteins with a sequence and a usable annotation.

    A `later` release adds the proteins that had none, as CAFA's "no knowledge" targets. Each of
    the `references` is the sequences and annotations of a further proteome.
    """
    proteome = read_fasta(fasta)
    own = pd.Index(proteome.sequences)
    check = RowFilter(obo, *read_obo(obo), evidence, summary)
    first = check.usable(annotations, fasta, own, "annotation rows")
    check.counted(first, "annotation rows")
    taxa = first["taxon"].mode() if "taxon" in first else []
    parts = [first.assign(later=False, reference=False)]
    if later:
        item = "later annotation rows"
        new = check.usable(later, fasta, own, item)
        new = summary.keep(item, new, ~new["id"].isin(first["id"]), "protein was annotated before")
        check.counted(new, item)
        if new["id"].nunique() < 2:
            raise InputError(later, f"annotates too few proteins that {annotations} does not")
        parts.append(new.assign(later=True, reference=False))
    sequences = _annotated(proteome, pd.concat(parts), summary, "sequences")

    for number, (their_fasta, path) in enumerate(references, 1):
        theirs, item = read_fasta(their_fasta), f"reference {number} annotation rows"
        rows = check.usable(path, their_fasta, pd.Index(theirs.sequences), item)
        # Such as where the reference is all of Swiss-Prot: it would hold the test labels.
        rows = summary.keep(item, rows, ~rows["id"].isin(own), "id is in data.sequences")
        if later:
            in_time = _dates(rows, path) <= _dates(first, annotations).max()
            rows = summary.keep(item, rows, in_time, "newer than data.annotations")
        if rows.empty:
            cause = f"has no protein that {fasta} lacks" + (", dated early enough" if later else "")
            raise InputError(path, cause)
        check.counted(rows, item)
        parts.append(rows.assign(later=False, reference=True))
        added = _annotated(theirs, rows, summary, f"reference {number} sequences")
        if clash := [name for name in added if sequences.get(name, added[name]) != added[name]]:
            raise InputError(
                their_fasta, f"{clash[0]} has another sequence in an earlier reference"
            )
        sequences |= added

    columns = ["id", "label", "citation", "later", "reference"]
    direct = pd.concat([part[columns].astype({"citation": str}) for part in parts])
    return AnnotatedProteins(
        pd.Series(sequences).rename_axis("id").sort_index(),
        direct.drop_duplicates().sort_values(columns, ignore_index=True),
        check.ontology,
        int(taxa[0]) if len(taxa) else None,
    )


def _annotated(
    proteome: Proteome, rows: pd.DataFrame, summary: Summary, item: str
) -> dict[str, str]:
    ids = rows["id"].unique()
    summary.add(item, "read", len(proteome.sequences) + proteome.dropped.total())
    summary.dropped(item, proteome.dropped)
    summary.add(item, "dropped", len(proteome.sequences) - len(ids), "no annotation kept")
    summary.add(item, "kept", len(ids))
    return {name: proteome.sequences[name] for name in ids}


def _dates(rows: pd.DataFrame, path: Path) -> pd.Series:
    if "date" not in rows:
        raise InputError(path, "needs a date column, so that no reference can be from the future")
    dates = parse_dates(rows["date"].astype("category"), path)
    if dates.isna().any():
        raise InputError(path, "has no date", int(dates.isna().idxmax()))
    return dates
