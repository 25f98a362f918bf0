"""The one reader of users' tables: delimited text, Parquet and .xlsx, a block at a time.

Every line is a row, a title, a header, a comment or empty; anything else is refused with its line
number. Messages quote no cell of a row, since a row may be a patient's.
"""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TextIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from ontotail.errors import InputError
from ontotail.formats.files import first_line, open_text, read_line, starts_with
from ontotail.formats.layout import (
    IsData,
    Layout,
    Names,
    column_named,
    find_layout,
    is_remark,
    split_line,
)
from ontotail.formats.workbooks import is_workbook, sheet_as_text
from ontotail.limits import COLUMNS, LINES, LINES_ABOVE

_BLOCK = 4_000_000  # characters
_BATCH = 1_000_000  # rows
_LINES_IN_A_CELL = 1000
_CATEGORIES = pa.dictionary(pa.int32(), pa.string())

Block = tuple[np.ndarray, list[pa.Array]]  # each row's line number, and the columns
Chosen = Mapping[str, str]  # data.columns: for a role, the header that the user has named


def read_batches(
    path: Path, required: Names, optional: Names | None = None, chosen: Chosen | None = None
) -> Iterator[pd.DataFrame]:
    """`Table.batches` of the columns whose headers name these roles."""
    table = open_table(path, {**required, **(optional or {})})
    return table.batches(table.places(required, optional, chosen))


def read_table(path: Path, required: Names, optional: Names | None = None) -> pd.DataFrame:
    """The same in one piece, as text. A row may leave out its last cells."""
    table = replace(open_table(path, {**required, **(optional or {})}), fewest_cells=1)
    return table.read(table.places(required, optional)).astype(str)


def open_table(path: Path, names: Names, is_data: IsData | None = None) -> Table:
    """`names` and `is_data` help to tell the header from a title above it and a row below it."""
    if starts_with(path, b"PAR1"):
        with _parquet(path) as file:
            headers = [re.sub(r"^__index_level_\d+__$", "", x) for x in file.schema_arrow.names]
        return Table(path, Layout("", headers, "Parquet", 0), [], len(headers))
    if (sheet := sheet_as_text(path) if is_workbook(path) else None) is None:
        first_line(path)
    lines: list[str] = []
    with _text(path, sheet) as text:
        # Enough rows to show the layout, however many comments are above them.
        rows = size = 0
        while (rows < 5 or (rows < 200 and size < 200_000)) and (line := read_line(text, path)):
            lines.append(line)
            LINES_ABOVE.check(len(lines) - rows, path)
            COLUMNS.check(max(map(line.count, "\t,;")) // 2, path, len(lines))
            if line.strip() and not line.startswith(("!", "# ", "##")):
                rows, size = rows + 1, size + len(line)
    layout = find_layout(lines, names, is_data)
    COLUMNS.check(len(layout.names), path)
    head = (split_line(line, layout.separator) for line in lines[layout.start :])
    sample = [cells for cells in head if not is_remark(cells)]
    return Table(path, layout, sample, 1 if sheet else len(layout.names), sheet=sheet)


@dataclass(frozen=True)
class Table:
    path: Path
    layout: Layout
    sample: list[list[str]]  # the first rows of a text file
    fewest_cells: int  # a row with fewer is refused; other short rows are filled with empty cells
    open_ended: bool = False  # whether cells beyond the last column are joined to it, or refused
    sheet: str | None = None  # a workbook's cells, as tab-separated text

    @property
    def names(self) -> list[str]:
        return self.layout.names

    @property
    def is_parquet(self) -> bool:
        return not self.layout.separator

    def places(
        self, required: Names, optional: Names | None = None, chosen: Chosen | None = None
    ) -> dict[str, int]:
        """The column of each role, by its header."""
        names = {**required, **(optional or {})}
        roles = [column_named(name, names) for name in self.names]
        places = {}
        for role in names:
            found = [
                place for place, name in enumerate(self.names) if name == (chosen or {}).get(role)
            ]
            found = found or [place for place, named in enumerate(roles) if named == role]
            if len(found) > 1:
                raise self.ambiguous(role, found)
            if found:
                places[role] = found[0]
        if missing := [role for role in required if role not in places]:
            cause = f"needs a header line that names the columns {' and '.join(missing)}"
            if places:  # otherwise the line may be a row
                cause = f"has no column for {' or '.join(missing)}; its headers are {self.listed()}"
            raise InputError(self.path, cause)
        return places

    def ambiguous(self, role: str, places: Iterable[int]) -> InputError:
        cause = f"the columns {self.listed(places)} could each be the {role}"
        return InputError(self.path, f"{cause}; rename one, or set data.columns.{role}")

    def listed(self, places: Iterable[int] | None = None) -> str:
        names = self.names if places is None else [self.names[place] for place in places]
        return ", ".join(map(repr, names[:20])) + ", ..." * (len(names) > 20)

    def read(self, places: Mapping[str, int]) -> pd.DataFrame:
        """All `batches` as one."""
        return self._frame(places, list(self.blocks(list(places.values()), _CATEGORIES)))

    def batches(self, places: Mapping[str, int]) -> Iterator[pd.DataFrame]:
        """The columns at `places`, as categories of stripped text, indexed by line number."""
        held: list[Block] = []
        for block in self.blocks(list(places.values()), _CATEGORIES):
            held.append(block)
            if sum(len(lines) for lines, _ in held) >= _BATCH:
                yield self._frame(places, held)
                held = []
        if held:
            yield self._frame(places, held)

    def blocks(self, places: Sequence[int], kind: pa.DataType) -> Iterator[Block]:
        """Text comes as `kind`, not yet stripped. Parquet keeps its types, and numbers its rows."""
        line = self.layout.start + 1
        if self.is_parquet:
            with _parquet(self.path) as file:
                wanted = [file.schema_arrow.names[place] for place in places]
                for batch in file.iter_batches(_BATCH, columns=wanted):
                    yield np.arange(len(batch)) + line, [batch[name] for name in wanted]
                    line += len(batch)
            return
        size = max(_BLOCK, 2000 * len(self.names))  # each column of a block has a fixed cost
        with _text(self.path, self.sheet) as text:
            for _ in range(self.layout.start):
                text.readline()
            while block := text.read(size) + read_line(text, self.path):
                block += "\n" * (block[-1] != "\n")
                count, (offsets, columns) = self._regular(block, places, kind) or self._irregular(
                    block.split("\n")[:-1], text, line, places, kind
                )
                LINES.check(line + count - 1, self.path)
                if len(offsets):
                    yield offsets + line, columns
                line += count

    def _regular(
        self, block: str, places: Sequence[int], kind: pa.DataType
    ) -> tuple[int, Block] | None:
        """Arrow splits a block whose lines are one row each, all as wide. Otherwise None."""
        separator, width = self.layout.separator, len(self.names)
        if self.layout.header and self.layout.header in block:
            return None
        if separator == " " and (block[0] == " " or re.search(r"  |\t|\n | \n", block)):
            return None
        # Arrow lets a quotation mark stay open, so each must be seen to close within its cell.
        cell = rf'"(?:[^"\n]|"")*"| *(?:[^ "\n{separator}][^\n{separator}]*)?'
        well_formed = rf"^(?:(?:{cell})[\n{separator}])*$"
        if '"' in block and not pc.match_substring_regex(block, well_formed).as_py():
            return None
        cells = len(split_line(block[: block.index("\n")], separator))
        if cells < max(self.fewest_cells, max(places) + 1):
            return None
        data, names = block.encode(), [str(place) for place in range(cells)]
        wanted = [*dict.fromkeys(names[place] for place in places), *names[width:]]
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(data),
                pyarrow.csv.ReadOptions(
                    use_threads=False, block_size=len(data) + 1, column_names=names
                ),
                pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(wanted, kind), include_columns=wanted
                ),
            )
        except pa.ArrowInvalid:
            return None
        letters = np.frombuffer(data, np.uint8)
        ends = np.flatnonzero(letters == ord("\n"))
        if len(ends) != len(table) or any(
            table[x].unique().to_pylist() != [""] for x in names[width:]
        ):
            return None
        starts = np.r_[0, ends[:-1] + 1]
        first = letters[starts + (letters[starts] == ord('"'))]
        is_row = ~np.isin(first, list(f'#!" \n{separator}'.encode()))
        for at in np.flatnonzero(~is_row):
            is_row[at] = not is_remark(split_line(data[starts[at] : ends[at]].decode(), separator))
        table = table if is_row.all() else table.filter(is_row)
        columns = [table[names[place]].combine_chunks() for place in places]
        return len(ends), (np.flatnonzero(is_row), columns)

    def _irregular(
        self, lines: list[str], rest: TextIO, start: int, places: Sequence[int], kind: pa.DataType
    ) -> tuple[int, Block]:
        """A line at a time: rows of any width, comments, cells of several lines, and faults."""
        separator, width = self.layout.separator, len(self.names)
        header = split_line(self.layout.header, separator)
        offsets, flat, at = [], [], 0
        while at < len(lines):
            cells, used = split_line(lines[at].lstrip("\ufeff"), separator), 1
            if not is_remark(cells) and cells != header:
                if '"' in lines[at]:
                    cells, used = self._quoted(lines, at, rest, start + at) or (cells, 1)
                if self.open_ended:
                    cells[width - 1 :] = [";".join(cells[width - 1 :])]
                if len(cells) < self.fewest_cells or any(cells[width:]):
                    cause = f"has {len(cells)} cells, and not {width}"
                    hint = f"; quote any cell that holds {separator!r}" * (len(cells) > width)
                    raise InputError(self.path, cause + hint, start + at)
                offsets.append(at)
                flat += cells[:width] + [""] * (width - len(cells))
            at += used
        every = pa.array(flat, pa.string())
        columns = [every.take(np.arange(place, len(flat), width)).cast(kind) for place in places]
        return at, (np.array(offsets, int), columns)

    def _quoted(
        self, lines: list[str], at: int, rest: TextIO, number: int
    ) -> tuple[list[str], int] | None:
        """The row that starts at `lines[at]`, and how many lines it takes.

        None if its quotation marks are only text, as they may be between tabs.
        """
        separator = self.layout.separator

        def onward() -> Iterator[str]:
            for place in range(at, at + _LINES_IN_A_CELL):
                if place == len(lines):
                    if not (line := read_line(rest, self.path)):
                        return
                    lines.append(line.rstrip("\n"))
                yield lines[place].strip(" ") + "\n"

        reader = csv.reader(onward(), delimiter=separator, skipinitialspace=True, strict=True)
        try:
            cells = [cell.strip() for cell in next(reader)]
            # Two stray marks would join whole rows into one cell.
            rows = sum(
                line.count(separator) >= len(self.names) - 1
                for line in lines[at : at + reader.line_num]
            )
            if reader.line_num == 1:
                return None
            if rows < 2:
                return cells, reader.line_num
        except csv.Error:
            pass
        if separator != "\t":
            raise InputError(self.path, "a quotation mark is out of place", number)
        return None

    def _frame(self, places: Mapping[str, int], blocks: list[Block]) -> pd.DataFrame:
        lines = np.concatenate([np.empty(0, int), *(lines for lines, _ in blocks)])
        frame = {}
        for number, role in enumerate(places):
            parts = [columns[number] for _, columns in blocks] or [pa.array([], pa.string())]
            if role == "code" and pa.types.is_primitive(parts[0].type):
                cause = "stores codes as numbers, which loses their zeros; use text"
                raise InputError(self.path, cause)
            frame[role] = _categories(pa.chunked_array(parts))
        return pd.DataFrame(frame, lines)


def _categories(column: pa.ChunkedArray) -> pd.Categorical:
    """The empty string is always among the categories, and stands for a null."""
    if pa.types.is_timestamp(column.type):  # the date on the clock where it was recorded
        column = (pc.local_timestamp(column) if column.type.tz else column).cast(pa.date32())
    if pa.types.is_nested(column.type):
        column = pa.chunked_array([[";".join(map(str, x or ())) for x in column.to_pylist()]])
    values = column.dictionary_encode().combine_chunks()
    texts = pc.utf8_trim_whitespace(values.dictionary.cast(pa.string())).fill_null("")
    distinct = pa.concat_arrays([texts, pa.array([""])]).dictionary_encode()
    codes = np.asarray(distinct.indices)[values.indices.fill_null(len(texts))]
    return pd.Categorical.from_codes(codes, distinct.dictionary.to_pandas(), validate=False)


def _text(path: Path, sheet: str | None) -> AbstractContextManager[TextIO]:
    return open_text(path) if sheet is None else io.StringIO(sheet)


@contextmanager
def _parquet(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(path) as file:
            yield file
    except (pa.ArrowException, OSError):
        raise InputError(path, "is not a whole Parquet file of text, numbers and dates") from None
