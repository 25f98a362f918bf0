"""UniProt's flat file (`uniprot_sprot.dat`): sequences, GO terms and lineages in one pass.

Only the lines that are used get parsed. `Bio.SwissProt`, which parses them all, is the oracle
in the tests.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from sys import intern

import pandas as pd

from ontotail.errors import InputError
from ontotail.formats.fasta import Protein, Proteome, checked, collect, record_line
from ontotail.formats.files import first_line, is_binary, open_text

_BLOCK = 4_000_000  # characters; the longest entry has about half a million

_ACCESSION = re.compile(r"\nAC   (\w+)")
_NAME = re.compile(r"\nDE   (?:Rec|Sub)Name: Full=([^;{\n]+)")
_GENE = re.compile(r"\nGN   \w+=([^;,{\n]+)")
_TAXON = re.compile(r"\nOX   NCBI_TaxID=(\d{1,10})")
_GO = re.compile(r"\nDR   GO; (GO:\d+); .*; (\w+)[:.]")


@dataclass(frozen=True)
class FlatFile:
    proteome: Proteome
    annotations: pd.DataFrame  # id, term, evidence
    lineages: dict[int, list[str]]  # by taxon: the names of its clades, and last its own


def is_flat_file(path: Path) -> bool:
    return not is_binary(path) and first_line(path)[1].startswith("ID   ")


def read_flat_file(path: Path) -> FlatFile:
    ids: list[str] = []
    terms: list[str] = []
    codes: list[str] = []
    lineages: dict[int, list[str]] = {}
    line_of = partial(record_line, path, "ID   ")

    def parsed() -> Iterator[Protein]:
        for number, entry in enumerate(_entries(path)):
            start, taxon = entry.rfind("\nSQ   "), _TAXON.search(entry)
            # The names and the organism come before the OX line.
            head = entry[: taxon.start()] if taxon else entry
            name = _first(_ACCESSION, head)
            if start < 0 or not name or "\nID   " in entry.lstrip():
                cause = "this entry lacks its AC line, its sequence or its closing //"
                raise InputError(path, cause, line_of(number) if "ID   " in entry else None)
            organism = int(taxon[1]) if taxon else 0
            if organism and organism not in lineages:
                clades = _joined("OC", head).split(";")
                lineages[organism] = [*filter(None, map(str.strip, clades)), _joined("OS", head)]
            for term, code in _GO.findall(entry, len(head) if taxon else 0, start):
                ids.append(name)
                terms.append(intern(term))
                codes.append(intern(code))
            letters = entry[start + 1 :].partition("\n")[2]
            yield Protein(name, letters, _first(_GENE, head), _first(_NAME, head), organism)

    dropped: Counter[str] = Counter()
    proteome = collect(checked(parsed(), path, dropped, line_of), path, dropped)
    annotations = pd.DataFrame({"id": ids, "term": terms, "evidence": codes}, dtype=str)
    return FlatFile(proteome, annotations, lineages)


def _entries(path: Path) -> Iterator[str]:
    rest = ""
    with open_text(path) as text:
        while block := text.read(_BLOCK):
            *whole, rest = (rest + block).split("\n//")
            if len(rest) > _BLOCK:
                raise InputError(path, f"has an entry of over {_BLOCK:,} characters")
            yield from whole
    if rest.strip():
        raise InputError(path, "is cut short: its last entry does not end with //")


def _first(pattern: re.Pattern[str], text: str) -> str:
    found = pattern.search(text)
    return found[1].strip() if found else ""


def _joined(code: str, text: str) -> str:
    """A field that runs over several lines, without its final full stop."""
    return " ".join(re.findall(rf"\n{code}   (.*)", text)).strip().removesuffix(".")
