"""From the cells of an events file to standard codes, refusing codes that could be misread.

Each distinct cell is read once. Two faults show only in a file as a whole: ICD-9 codes that have
lost their leading zeros, and codes that are tagged with the wrong revision. So each reading records
its `Sign`s of them, and `CodeBook.check` compares their counts after the last row.
"""

import re
from collections import Counter
from enum import Enum, auto
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from ontotail.errors import InputError
from ontotail.tasks.disease import icd
from ontotail.tasks.disease.codes import (
    ICD9,
    ICD10,
    REVISIONS,
    is_clinical,
    standard,
    vocabulary_name,
)

MISSING = ("", ".", "?", "NA", "N/A", "NAN", "NULL", "\\N")
_SHAPES = {
    ICD9: re.compile(r"(\d{1,3}|V\d\d)(\.\d{0,3}|\d{0,2})|E\d{3}(\.\d{0,2}|\d?)"),
    ICD10: re.compile(r"([A-Z]\d[\dA-Z]|QA\d)\.?[\dA-Z]{0,4}"),
}
_LISTED_IN_CELLS = ("ICD9PROC", "ICD10PCS", "CPT", "NDC", "ATC", "SNOMED", "RXNORM", "LOINC")
_STRAY = 0.01  # under this share, odd codes are typing errors and say nothing about the file


class Sign(Enum):
    UNDOTTED = auto()  # an ICD-9 code of four or five digits with no dot
    ZERO_KEPT = auto()  # an undotted code that starts with 0
    ZERO_LOST = auto()  # an undotted code that makes sense only with a 0 in front
    DIAGNOSIS = auto()  # any code that is tagged as ICD
    UNKNOWN = auto()  # a code whose category neither revision has
    RETAGGED = auto()  # a code that only the other revision has
    IN_BOTH = auto()  # a code that both revisions have, such as V58 or E872


class Reading(NamedTuple):
    code: str  # empty if the event is dropped
    note: str = ""  # why it is dropped, or how it was changed
    signs: tuple[Sign, ...] = ()


class SeveralMeanings(Exception):
    """A cell mixes codes with other text."""


def read_cell(vocabulary: str, text: str) -> list[Reading]:
    """A reading for each code in the cell."""
    name, text = vocabulary_name(vocabulary), text.upper()
    if not name or (text in MISSING and is_clinical(f"{name}:")):
        return [Reading("", "no vocabulary or no code")]
    if name in REVISIONS:
        return [_diagnosis(name, code) for code in _diagnoses_in(text)]
    listed = re.split(r"\s*[,;|]\s*", text) if name in _LISTED_IN_CELLS else []
    return [Reading(standard(name, code)) for code in [*filter(None, listed)] or [text]]


def revisions_with(code: str) -> list[str]:
    """The revisions of ICD that have exactly this code, dotted or not."""
    return [name for name in REVISIONS if _undotted(name, code) in icd.codes_of(name)]


def _undotted(revision: str, code: str) -> str:
    """Empty if the code does not have this revision's shape."""
    return standard(revision, code).partition(":")[2] if _SHAPES[revision].fullmatch(code) else ""


def _diagnoses_in(text: str) -> list[str]:
    """`401.9, 428.0` holds two codes. `401,9` and `401.9 Hypertension` hold one."""
    if re.fullmatch(r"[EV]?\d{1,3},\d\d?", text):
        return [text.replace(",", ".")]
    words = re.findall(r"[^\s,;|/\[\]()'\"]+", text)
    coded = [any(shape.fullmatch(word) for shape in _SHAPES.values()) for word in words]
    if len(words) < 2 or not any(coded):
        return words[:1] or [text]
    if all(coded) and min(map(len, words)) >= 3:
        return words
    if coded[0] and not coded[1] and all(len(word) < 3 for word in [*compress(words, coded)][1:]):
        return words[:1]
    raise SeveralMeanings


def _diagnosis(tagged: str, text: str) -> Reading:
    """A code is of the revision that it is tagged with, unless only the other one can have it."""
    if re.fullmatch(r"\d{4,5}\.0", text):  # the column was once stored as floating-point numbers
        return Reading("", "a number", (Sign.UNDOTTED, Sign.ZERO_LOST))
    # By revision: the code, if it has that one's shape; then its longest prefix in that one's tree.
    shaped = {name: code for name in REVISIONS if (code := _undotted(name, text))}
    exact = [name for name, code in shaped.items() if code in icd.codes_of(name)]
    nearest = {
        name: prefix
        for name, code in shaped.items()
        if (prefix := next((x for x in icd.prefixes(code) if x in icd.codes_of(name)), None))
    }
    if not (possible := exact or [*nearest]):
        if tagged == ICD10 and ICD10 in shaped:  # a user's own release may have it
            return Reading(f"{ICD10}:{shaped[ICD10]}", "", (Sign.DIAGNOSIS, Sign.UNKNOWN))
        return Reading("", f"not in {icd.TITLES[tagged]}", (Sign.DIAGNOSIS, Sign.UNKNOWN))
    revision = tagged if tagged in possible else possible[0]
    signs = {
        Sign.DIAGNOSIS: True,
        Sign.RETAGGED: revision != tagged,
        Sign.IN_BOTH: len(exact) == 2,
        Sign.UNDOTTED: text.isdigit() and len(text) > 3,
        Sign.ZERO_KEPT: text.isdigit() and len(text) > 2 and text.startswith("0"),
        Sign.ZERO_LOST: text.isdigit()
        and (len(text) < 3 or (not exact and f"0{text}" in icd.codes_of(ICD9))),
    }
    # An unknown ICD-10 code stays whole: `Hierarchy` places it in whichever release is in use.
    code, note = (nearest if revision == ICD9 else shaped)[revision], ""
    if revision != tagged:
        note = f"tagged as {icd.TITLES[tagged]}, but a code of {icd.TITLES[revision]}"
    elif code != shaped[revision]:
        note = "cut to the longest start that ICD-9-CM v32 has"
    return Reading(f"{revision}:{code}", note, tuple(sign for sign in signs if signs[sign]))


class CodeBook:
    """Reads the batches of one input, and keeps the signs of what they hold."""

    def __init__(self) -> None:
        self._readings: dict[tuple[str, str], list[Reading]] = {}
        self._rows = Counter[tuple[str, Sign]]()  # by the vocabulary that they were tagged with
        self._first: dict[tuple[str, Sign], tuple[Path, int, str]] = {}
        self._unknown = Counter[tuple[Path, str, str]]()

    def read(self, path: Path, batch: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, pd.DataFrame]:
        """A cell may hold several codes. This gives each code's row, its reading, and the readings.

        The first two are positions: in the batch, and in the third, which has `code` and `note`.
        """
        vocabulary, code = batch["vocabulary"].cat, batch["code"].cat
        width = len(code.categories)
        cell, distinct = pd.factorize(vocabulary.codes.to_numpy(np.int64) * width + code.codes)
        names = vocabulary.categories[distinct // width].tolist()
        cells = zip(names, code.categories[distinct % width].tolist(), strict=True)
        # `factorize` numbers the cells in order of appearance.
        lines = batch.index[np.searchsorted(np.maximum.accumulate(cell), range(len(distinct)))]
        counted = zip(cells, lines.tolist(), np.bincount(cell).tolist(), strict=True)
        readings = [self._read(path, line, *texts, rows) for texts, line, rows in counted]
        table = pd.DataFrame([r[:2] for each in readings for r in each], columns=["code", "note"])
        sizes = np.array([len(each) for each in readings])
        rows = np.repeat(np.arange(len(batch)), sizes[cell])
        within_cell = np.arange(len(rows)) - (sizes[cell].cumsum() - sizes[cell])[rows]
        return rows, (sizes.cumsum() - sizes)[cell[rows]] + within_cell, table

    def _read(self, path: Path, line: int, vocabulary: str, text: str, rows: int) -> list[Reading]:
        if (readings := self._readings.get((vocabulary, text))) is None:
            try:
                readings = self._readings[vocabulary, text] = read_cell(vocabulary, text)
            except SeveralMeanings:
                cause = "has a cell that mixes codes with other text; give each code its own row"
                raise InputError(path, cause, line) from None
        tag = vocabulary_name(vocabulary)
        for reading in readings:
            for sign in reading.signs:
                self._rows[tag, sign] += rows
                self._first.setdefault((tag, sign), (path, line, text))
            if Sign.UNKNOWN in reading.signs:
                self._unknown[path, tag, text] += rows
        return readings

    def check(self, min_match: float) -> None:
        for tag in REVISIONS:
            rows = {sign: self._rows[tag, sign] for sign in Sign}
            if rows[Sign.UNDOTTED] and rows[Sign.ZERO_LOST] > _STRAY * rows[Sign.ZERO_KEPT]:
                path, line, text = self._first[tag, Sign.ZERO_LOST]
                cause = (
                    f"the code {text} shows that ICD-9 codes with no dot have lost their leading "
                    "zeros, so 389 could be 038.9 (septicaemia) or 389 (hearing loss); "
                    "export the column as text"
                )
                raise InputError(path, cause, line)
            if rows[Sign.IN_BOTH] and rows[Sign.RETAGGED] > _STRAY * rows[Sign.DIAGNOSIS]:
                path, line, text = self._first[tag, Sign.IN_BOTH]
                cause = (
                    f"{text} is in both ICD-9-CM and ICD-10-CM, and the rows tagged {tag} also "
                    f"hold codes of the other revision, such as "
                    f"{self._first[tag, Sign.RETAGGED][2]}; give each row its true vocabulary"
                )
                raise InputError(path, cause, line)
        diagnoses = sum(self._rows[tag, Sign.DIAGNOSIS] for tag in REVISIONS)
        if (known := diagnoses - self._unknown.total()) < min_match * diagnoses:
            commonest = [key for key, _ in self._unknown.most_common(3)]
            path, tag, _ = commonest[0]
            cause = (
                f"only {known:,} of {diagnoses:,} diagnoses are codes of ICD: it has "
                f"{', '.join(repr(text[:20]) for *_, text in commonest)}, where {tag} has "
                f"{'401.9, 4019, V58.61' if tag == ICD9 else 'I10, E11.9, S72001A'}. "
                "Lower data.min_match to go on"
            )
            raise InputError(path, cause)
