"""Delimited tables as people and spreadsheets save them."""

import csv
import re
from collections.abc import Collection, Iterator, Mapping
from itertools import islice
from pathlib import Path

import pandas as pd

from ontotail.errors import InputError
from ontotail.formats.files import first_line, open_text

ID_HEADERS = (
    *("sample", "sampleid", "instance", "patient", "patientid", "gene", "geneid"),
    *("protein", "proteinid", "accession", "entry", "entryid"),
)
_DELIMITERS = "\t,;| "
_COMMENT = re.compile(r"#(?!\d)")  # #12 is an id
_NOT_IN_A_WORD = r"[\W_]+"
LINES_ABOVE_HEADER = 50

Names = Mapping[str, Collection[str]]

csv.field_size_limit(2**31 - 1)  # a line's cells are one field until the right delimiter is tried


class NoHeader(InputError):
    """No line names the required columns."""


def read_table(path: Path, required: Names, optional: Names | None = None) -> pd.DataFrame:
    """The named columns as stripped text, indexed by line number.

    `required` and `optional` give each column's other accepted headers. The header is the first
    line that names every required column; it also settles the delimiter. Empty rows, `#`
    comments and repeats of the header are not data.
    """
    first_line(path)
    names = {**required, **(optional or {})}
    start, delimiter, header = find_header(path, required, names)
    position = {name: header.index(name) for name in names if name in header}
    rows = {}
    for line, cells in delimited_rows(path, start, delimiter):
        if any(cells[len(header) :]):
            cause = f"has {len(cells)} cells, but the header has {len(header)}"
            raise InputError(path, f"{cause}; quote any cell that holds {delimiter!r}", line)
        cells += [""] * (len(header) - len(cells))
        rows[line] = [cells[i] for i in position.values()]
    table = pd.DataFrame(list(rows.values()), index=list(rows), columns=list(position), dtype=str)
    headers = table
    for name in position:
        words = headers[name].str.replace(_NOT_IN_A_WORD, "", regex=True).str.lower()
        headers = headers[words.isin([name, *names[name]])]
    return table.drop(headers.index)


def find_header(path: Path, required: Names, names: Names) -> tuple[int, str, list[str]]:
    with open_text(path) as text:
        for number, line in enumerate(islice(text, LINES_ABOVE_HEADER), 1):
            for delimiter in _DELIMITERS:
                header = [column_named(cell, names) for cell in cells_of(line.rstrip(), delimiter)]
                # Spaces also part the words of a title, so there every word must name a column.
                if not set(required) <= set(header) or (delimiter == " " and "" in header):
                    continue
                for name in names:
                    if header.count(name) > 1:
                        raise InputError(path, f"two columns could be the {name}", number)
                return number, delimiter, header
    raise NoHeader(path, f"needs a header line that names the columns {' and '.join(required)}")


def cells_of(line: str, delimiter: str) -> list[str]:
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def delimited_rows(path: Path, start: int, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """The rows after line `start` that are neither empty nor comments, each with its line."""
    with open_text(path) as text:
        lines = (line.rstrip(" \n") + "\n" for line in islice(text, start, None))
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
        line = start + 1
        try:
            for cells in reader:
                if any(stripped := [*map(str.strip, cells)]) and not _COMMENT.match(stripped[0]):
                    yield line, stripped
                line = start + reader.line_num + 1
        except csv.Error as error:
            raise InputError(path, f"a quotation mark is out of place ({error})", line) from error


def plain_header(cell: str) -> str:
    return re.sub(_NOT_IN_A_WORD, "", cell).lower()


def column_named(cell: str, names: Names) -> str:
    word = plain_header(cell)
    return next((name for name, others in names.items() if word == name or word in others), "")
