"""Protein FASTA."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, islice
from pathlib import Path

import pandas as pd
from Bio.SeqIO.FastaIO import SimpleFastaParser

from ontotail.errors import InputError
from ontotail.formats.files import first_line, open_text, write_text
from ontotail.limits import PROTEINS, RESIDUES

_DATABASE_PREFIX = re.compile(r"(?:gi\|\d+\|)?(?:sp|tr|ref|gb|emb|dbj|lcl)\|([^|]+)")
_NOT_A_RESIDUE = re.compile(r"[^A-Z]")

Record = tuple[str, str]  # id and sequence


@dataclass(frozen=True)
class Proteome:
    sequences: dict[str, str]
    dropped: Counter[str]  # records, by reason


def accession(header: str) -> str:
    """`P12345` from `sp|P12345|NAME_HUMAN ...`, NCBI's forms, or a bare first word."""
    word = next(iter(header.split()), "")
    prefixed = _DATABASE_PREFIX.match(word)
    return prefixed[1] if prefixed else word


def read_fasta(path: Path) -> Proteome:
    dropped: Counter[str] = Counter()
    sequences = dict(islice(records(path, dropped), PROTEINS.most + 1))
    PROTEINS.check(len(sequences), path)
    return Proteome(sequences, dropped)


def records(path: Path, dropped: Counter[str]) -> Iterator[Record]:
    """Each accession once, with its sequence. The records that are left out go into `dropped`."""
    number, line = first_line(path)
    if not line.startswith(">"):
        raise InputError(path, "is not FASTA: a record starts with '>'", number)
    with open_text(path) as text:
        named = ((accession(header), letters) for header, letters in SimpleFastaParser(text))
        yield from checked(named, path, dropped, lambda record: _header_line(path, record))


def checked(
    named: Iterable[Record],
    source: str | Path,
    dropped: Counter[str],
    line_of: Callable[[int], int | None],
) -> Iterator[Record]:
    """In upper case. A final `*` or `.` is cut; an inner `*` becomes X."""
    seen: dict[str, int] = {}
    residues = nucleotides = 0
    for record, (name, letters) in enumerate(named):
        sequence = "".join(letters.split()).upper().rstrip("*.").replace("*", "X")
        if fault := _fault(name, sequence, seen.get(name)):
            raise InputError(source, fault, line_of(record))
        if not sequence:
            dropped["empty record"] += 1
        elif name in seen:
            dropped["repeats an earlier record"] += 1
        else:
            seen[name] = hash(sequence)
            residues += len(sequence)
            nucleotides += len(sequence) - len(sequence.encode().translate(None, b"ACGTUN"))
            yield name, sequence
    if not seen:
        raise InputError(source, "holds no sequence")
    if residues >= 20 and nucleotides > 0.9 * residues:
        raise InputError(source, "holds DNA or RNA; translate it to protein first")


def blocks(named: Iterable[Record], residues: int, least: int = 200) -> Iterator[pd.Series]:
    """Sequences by id, about `residues` at a time. Each counts as at `least` that long."""
    total = 0

    def block(record: Record) -> int:
        nonlocal total
        start, total = total, total + max(len(record[1]), least)
        return start // residues

    return (pd.Series(dict(group)) for _, group in groupby(named, block))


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


def _header_line(path: Path, record: int) -> int:
    with open_text(path) as text:
        headers = (number for number, line in enumerate(text, 1) if line.startswith(">"))
        return next(islice(headers, record, None))


def write_fasta(path: Path, named: Iterable[Record]) -> None:
    write_text(path, "".join(f">{name}\n{sequence}\n" for name, sequence in named))
