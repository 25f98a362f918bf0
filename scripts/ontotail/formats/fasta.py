"""Protein FASTA."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from Bio.SeqIO.FastaIO import SimpleFastaParser

from ontotail.errors import InputError
from ontotail.formats.files import first_line, open_text, write_text

MAX_RESIDUES = 1_000_000  # titin has 35,000

_DATABASE_PREFIX = re.compile(r"(?:gi\|\d+\|)?(?:sp|tr|ref|gb|emb|dbj|lcl)\|([^|]+)")
_NOT_A_RESIDUE = re.compile(r"[^A-Z]")
_NUCLEOTIDES = re.compile(r"[ACGTUN]+")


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
    """Upper-case sequences by accession. A final `*` is cut; an inner one becomes X."""
    number, line = first_line(path)
    if not line.startswith(">"):
        raise InputError(path, "is not FASTA: a record starts with '>'", number)
    sequences: dict[str, str] = {}
    dropped: Counter[str] = Counter()
    with open_text(path) as text:
        for record, (header, letters) in enumerate(SimpleFastaParser(text)):
            name = accession(header)
            sequence = "".join(letters.split()).upper().rstrip("*").replace("*", "X")
            if fault := _fault(name, sequence, sequences.get(name)):
                raise InputError(path, fault, _header_line(path, record))
            if not sequence:
                dropped["empty record"] += 1
            elif name in sequences:
                dropped["repeats an earlier record"] += 1
            else:
                sequences[name] = sequence
    if not sequences:
        raise InputError(path, "holds no sequence")
    if max(map(len, sequences.values())) >= 20 and all(
        map(_NUCLEOTIDES.fullmatch, sequences.values())
    ):
        raise InputError(path, "holds DNA or RNA; translate it to protein first")
    return Proteome(sequences, dropped)


def _fault(name: str, sequence: str, earlier: str | None) -> str | None:
    if not name:
        return "the header has no id"
    if len(sequence) > MAX_RESIDUES:
        return f"{name} has {len(sequence):,} residues; the limit is {MAX_RESIDUES:,}"
    if stray := _NOT_A_RESIDUE.search(sequence):
        return f"{name} has {stray[0]!r} at position {stray.start() + 1}, which is no amino acid"
    if sequence and earlier not in (None, sequence):
        return f"{name} was given earlier with another sequence"
    return None


def _header_line(path: Path, record: int) -> int:
    with open_text(path) as text:
        headers = (number for number, line in enumerate(text, 1) if line.startswith(">"))
        return next(islice(headers, record, None))


def write_fasta(path: Path, records: Iterable[tuple[str, str]]) -> None:
    write_text(path, "".join(f">{name}\n{sequence}\n" for name, sequence in records))
