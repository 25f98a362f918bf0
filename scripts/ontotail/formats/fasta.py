"""Protein FASTA, and the checks that every protein sequence goes through."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple, TextIO

import pandas as pd
from Bio.SeqIO.FastaIO import SimpleFastaParser

from ontotail.errors import InputError
from ontotail.formats.files import first_line, open_text, write_text
from ontotail.limits import PROTEINS, RESIDUES

_DATABASE_PREFIX = re.compile(r"(?:gi\|\d+\|)?(?:sp|tr|ref|gb|emb|dbj|lcl)\|([^|]+)")
_NOT_A_RESIDUE = re.compile(r"[^A-Z]")
# What BioMart, R and pandas write where there is no sequence, once spaces are removed.
_PLACEHOLDER = re.compile(r"SEQUENCE|AVAILABLE|ANNOTATED|^(N/?A|NAN|NONE|NULL|UNKNOWN|-|\?)$")

# The header fields of UniProt, UniRef, NCBI and Ensembl.
_TAXON = re.compile(r"(?<!\S)(?:OX|TaxID)=(\d{1,10})(?!\d)")
_GENE = re.compile(r"(?<!\S)(?:GN=|\[gene=|gene_symbol:)([^\s\]]+)")
_LABELLED_NAME = re.compile(r"(?<!\S)(?:\[protein=|description:)([^\[\]]+)")
_END_OF_NAME = re.compile(r"(?<!\S)(?:\[?\w+=|\[[^\[\]]*\]$|#|pep )")

_DNA = "DNA or RNA"
_SHORTEST_DNA = 20  # a shorter record of A, C, G and T may well be a peptide

Record = tuple[str, str]  # id and sequence


class Protein(NamedTuple):
    id: str
    sequence: str
    gene: str = ""
    name: str = ""
    taxon: int = 0  # NCBI's id, or 0 if it is unknown


@dataclass(frozen=True)
class Proteome:
    table: pd.DataFrame  # by id: sequence, gene, name, taxon
    dropped: Counter[str]  # records, by reason

    @cached_property
    def sequences(self) -> dict[str, str]:
        return dict(zip(self.table.index, self.table["sequence"], strict=True))


def accession(header: str) -> str:
    """`P12345` from `sp|P12345|NAME_HUMAN ...`, NCBI's forms, or a bare first word."""
    word = next(iter(header.split(maxsplit=1)), "")
    prefixed = _DATABASE_PREFIX.match(word)
    return prefixed[1] if prefixed else word


def read_fasta(path: Path) -> Proteome:
    dropped: Counter[str] = Counter()
    return collect(proteins(path, dropped), path, dropped)


def collect(stream: Iterable[Protein], path: Path, dropped: Counter[str]) -> Proteome:
    """All of a file's proteins in one table."""
    table = pd.concat(protein_blocks(islice(stream, PROTEINS.most + 1), 10_000_000))
    PROTEINS.check(len(table), path)
    return Proteome(table, dropped)


def proteins(source: Path | Mapping[str, str], dropped: Counter[str]) -> Iterator[Protein]:
    """Stream the proteins of a FASTA file, or of sequences by id, as `checked` leaves them."""
    if isinstance(source, Mapping):
        given = (Protein(str(name), str(letters)) for name, letters in source.items())
        yield from checked(given, "the sequences", dropped, lambda record: None)
        return
    number, line = first_line(source)
    if not line.startswith(">"):
        raise InputError(source, "is not FASTA: a record starts with '>'", number)
    with open_text(source) as text:
        parsed = (_protein(*record) for record in SimpleFastaParser(_bounded_lines(text, source)))
        yield from checked(parsed, source, dropped, partial(record_line, source, ">"))


def protein_blocks(
    stream: Iterable[Protein], residues: int, least: int = 200
) -> Iterator[pd.DataFrame]:
    """Tables of about `residues` each. A shorter protein counts as `least` residues."""
    total = 0

    def block(protein: Protein) -> int:
        nonlocal total
        start, total = total, total + max(len(protein.sequence), least)
        return start // residues

    return (protein_table(group) for _, group in groupby(stream, block))


def protein_table(stream: Iterable[Protein] = ()) -> pd.DataFrame:
    """By id: sequence, gene, name and taxon."""
    types = dict.fromkeys(Protein._fields, "str") | {"taxon": "int64"}
    return pd.DataFrame(list(stream), columns=list(types)).astype(types).set_index("id")


def checked(
    stream: Iterable[Protein],
    source: str | Path,
    dropped: Counter[str],
    line_of: Callable[[int], int | None],
) -> Iterator[Protein]:
    """Each protein once, in upper case. A final stop (`*` or `.`) is cut; an inner one becomes X.

    Records that hold no protein are counted in `dropped`. `line_of` finds a record by its number.
    """
    seen: dict[str, int] = {}
    only_bases = True
    for record, (name, letters, *described) in enumerate(stream):
        sequence = "".join(letters.split()).upper().rstrip("*.")
        sequence = sequence.replace("*", "X").replace(".", "X")
        reason = _why_no_protein(sequence)
        if fault := _fault(name, "" if reason else sequence, seen.get(name)):
            raise InputError(source, fault, line_of(record))
        if reason or name in seen:
            dropped[reason or "repeats an earlier record"] += 1
        else:
            seen[name] = hash(sequence)
            only_bases = only_bases and not sequence.strip("ACGTUN")
            yield Protein(name, sequence, *described)  # type: ignore[arg-type]
    if only_bases and dropped[_DNA]:
        raise InputError(source, "holds DNA or RNA; translate it to protein first")
    if not seen:
        reasons = ", ".join(f"{count} x {reason}" for reason, count in dropped.items())
        raise InputError(source, f"holds no sequence of a protein ({reasons or 'no record'})")


def _why_no_protein(sequence: str) -> str | None:
    length = len(sequence)
    if not length:
        return "empty record"
    if length < 80 and _PLACEHOLDER.search(sequence):
        return "placeholder text, not a sequence"
    if sequence.count("X") > 0.9 * length:
        return "nearly all X"
    others = len(sequence.encode().translate(None, b"ACGTUN"))
    if "C" in sequence and "G" in sequence:
        return _DNA if length >= _SHORTEST_DNA and others <= 0.1 * length else None
    # A run of N, or a poly-A tail. Antifreeze peptides such as (AAT)n are shorter.
    return _DNA if length >= 3 * _SHORTEST_DNA and not others else None


def _fault(name: str, sequence: str, earlier: int | None) -> str | None:
    if not name:
        return "the header has no id"
    if len(sequence) > RESIDUES.most:
        return f"{name} has more than the limit of {RESIDUES}"
    if stray := _NOT_A_RESIDUE.search(sequence):
        return f"{name} has {stray[0]!r} at position {stray.start() + 1}, which is no amino acid"
    if sequence and earlier not in (None, hash(sequence)):
        return f"{name} was given earlier with another sequence"
    return None


def _protein(header: str, letters: str) -> Protein:
    description = "".join(header.split(maxsplit=1)[1:])
    if not description:
        return Protein(accession(header), letters)
    gene, taxon, labelled = (field.search(description) for field in (_GENE, _TAXON, _LABELLED_NAME))
    name = labelled[1] if labelled else _END_OF_NAME.split(description, maxsplit=1)[0]
    symbol = gene[1] if gene else ""
    return Protein(accession(header), letters, symbol, name.strip(), int(taxon[1]) if taxon else 0)


def _bounded_lines(text: TextIO, path: Path) -> Iterator[str]:
    """Refuses a record that is far too long before it is in memory, even if it is one line."""
    most = 2 * RESIDUES.most  # characters, which include spaces and line ends
    start = size = 0
    for number, line in enumerate(iter(partial(text.readline, most + 1), ""), 1):
        if line[0] == ">":
            start, size = number, 0
        size += len(line)
        if size > most:
            raise InputError(path, f"this record has more than the limit of {RESIDUES}", start)
        yield line


def record_line(path: Path, opening: str, record: int) -> int:
    """The line at which a record starts, where each starts with `opening`."""
    with open_text(path) as text:
        starts = (number for number, line in enumerate(text, 1) if line.startswith(opening))
        return next(islice(starts, record, None))


def write_fasta(path: Path, named: Iterable[Record]) -> None:
    write_text(path, "".join(f">{name}\n{sequence}\n" for name, sequence in named))
