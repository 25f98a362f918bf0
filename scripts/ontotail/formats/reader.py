"""The one reader of users' tables: delimited text, Parquet and .xlsx, a block at a time.

Every line is a row, a title, a header, a comment or empty; anything else is refused with its line
number. Messages quote no cell of a row, since a row may be a patient's.
"""

from __future__ import annotations

import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TextIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ontotail.errors import InputError
from ontotail.formats.delimited import Block, Rows
from ontotail.formats.files import first_line, open_text, read_line, starts_with
from ontotail.formats.layout import (
    IsData,
    Layout,
    Names,
    column_named,
    find_layout,
    is_remark,
    records,
    split_line,
)
from ontotail.formats.workbooks import is_workbook, sheet_as_text
from ontotail.limits import CELLS, COLUMNS, LINES, LINES_ABOVE, Limit

_BATCH = 1_000_000  # rows
_CATEGORIES = pa.dictionary(pa.int32(), pa.string())

Chosen = Mapping[str, str | int]  # data.columns: for a role, a column's header or number


def read_batches(
    path: Path, required: Names, optional: Names | None = None, chosen: Chosen | None = None
) -> Iterator[pd.DataFrame]:
    """`Table.batches` of the columns whose headers name these roles."""
    table = open_table(path, {**required, **(optional or {})})
    return table.batches(table.places(required, optional, chosen))


def read_table(path: Path, required: Names, optional: Names | None = None) -> pd.DataFrame:
    """Like `read_batches`, as one table of text. A row may leave out its last cells."""
    table = replace(open_table(path, {**required, **(optional or {})}), fewest_cells=1)
    return table.read(table.places(required, optional)).astype(str)


def open_table(path: Path, names: Names, is_data: IsData | None = None) -> Table:
    """`names` and `is_data` help to tell the header from a title above it and a row below it."""
    if starts_with(path, b"PAR1"):
        with _parquet(path) as file:
            headers = [re.sub(r"^__index_level_\d+__$", "", x) for x in file.schema_arrow.names]
        COLUMNS.check(len(headers), path)
        return Table(path, Layout("", headers, "Parquet", 0), [], len(headers))
    if not (workbook := is_workbook(path)):
        first_line(path)
    lines: list[str] = []
    with _text(path) as text:
        # Enough rows to show the layout, however many comments are above them.
        rows = size = 0
        while (rows < 5 or (rows < 200 and size < 200_000)) and (line := read_line(text, path)):
            lines.append(line)
            LINES_ABOVE.check(len(lines) - rows, path)
            if line.strip() and not line.startswith(("!", "# ", "##")):
                rows, size = rows + 1, size + len(line)
    if (layout := find_layout(lines := records(lines), names, is_data)) is None:
        raise InputError(path, "is not a table separated by tabs, commas or semicolons")
    COLUMNS.check(len(layout.names), path)
    return Table(path, layout, lines[layout.start :], 1 if workbook else len(layout.names))


@dataclass(frozen=True)
class Table:
    path: Path
    layout: Layout
    head: list[str]  # the first lines below the header
    fewest_cells: int  # a row with fewer is refused; other short rows are filled with empty cells
    open_ended: bool = False  # whether cells beyond the last column are joined to it, or refused

    @property
    def names(self) -> list[str]:
        return self.layout.names

    @property
    def is_parquet(self) -> bool:
        return not self.layout.separator

    @cached_property
    def sample(self) -> list[list[str]]:
        """The first rows."""
        if self.is_parquet:
            with _parquet(self.path) as file:
                columns = (x.columns for x in islice(file.iter_batches(200), 1))
                texts = [_categories(pa.chunked_array([x])) for x in next(columns, [])]
            return [list(row) for row in zip(*texts, strict=True)]
        rows = (split_line(line, self.layout.separator) for line in self.head)
        return [cells for cells in rows if not is_remark(cells)]

    def widened(self, width: int, fewest_cells: int = 1) -> Table:
        """A table with no header, given this many columns. The last takes any further cells."""
        layout = replace(self.layout, names=[str(place + 1) for place in range(width)])
        return replace(self, layout=layout, fewest_cells=fewest_cells, open_ended=True)

    def is_called(self, place: int, *given: str | int) -> bool:
        """Whether the user has given this column's header, or its number from 1."""
        own = {self.names[place].lower(), str(place + 1)} - {""}
        return any(str(name).strip().lstrip("#").lower() in own for name in given)

    def chosen_places(self, chosen: Chosen | None) -> dict[str, int]:
        """The columns that data.columns names. They must exist."""
        places = {}
        for role, name in (chosen or {}).items():
            if role == "ignore":
                continue
            if not (found := [at for at in range(len(self.names)) if self.is_called(at, name)]):
                cause = f"has no column {name!r}, which data.columns.{role} names"
                raise InputError(self.path, f"{cause}; it has {self.listed()}")
            places[role] = min(found, key=lambda place: self.names[place] != name)
        return places

    def places(
        self, required: Names, optional: Names | None = None, chosen: Chosen | None = None
    ) -> dict[str, int]:
        """Each role's column number: the one `chosen` if the table has it, or else by header."""
        names = {**required, **(optional or {})}
        roles = [column_named(name, names) for name in self.names]
        places = {}
        for role in names:
            given = (chosen or {}).get(role, "")
            found = [place for place in range(len(roles)) if self.is_called(place, given)]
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
        setting = f", or set data.columns.{role}" * (role not in ("child", "parent", "name"))
        return InputError(self.path, f"{cause}; rename one{setting}")

    def listed(self, places: Iterable[int] | None = None) -> str:
        names = self.names if places is None else [self.names[place] for place in places]
        return ", ".join(map(repr, names[:20])) + ", ..." * (len(names) > 20)

    def read(self, places: Mapping[str, int]) -> pd.DataFrame:
        """All `batches` as one."""
        limit = LINES if len(places) < 20 else CELLS
        return self._frame(places, list(self.blocks(list(places.values()), _CATEGORIES, limit)))

    def data_frame(self) -> pd.DataFrame:
        """A Parquet file with its own types, and any index that pandas stored in it."""
        with _parquet(self.path) as file:
            self._check(CELLS, file.metadata.num_rows)
            return file.read(use_pandas_metadata=True).to_pandas()

    def batches(self, places: Mapping[str, int]) -> Iterator[pd.DataFrame]:
        """The columns at `places`, as categories of stripped text, indexed by line number."""
        held: list[Block] = []
        for block in self.blocks(list(places.values()), _CATEGORIES, limit=None):
            held.append(block)
            if sum(len(lines) for lines, _ in held) >= _BATCH:
                yield self._frame(places, held)
                held = []
        if held:
            yield self._frame(places, held)

    def blocks(
        self, places: Sequence[int], kind: pa.DataType, limit: Limit | None = LINES
    ) -> Iterator[Block]:
        """Text comes as `kind`, not yet stripped. Parquet keeps its types, and numbers its rows."""
        if self.is_parquet:
            with _parquet(self.path) as file:
                self._check(limit, file.metadata.num_rows)
                wanted, row = [file.schema_arrow.names[place] for place in places], 1
                for batch in file.iter_batches(_BATCH, columns=wanted):
                    yield np.arange(len(batch)) + row, [batch[name] for name in wanted]
                    row += len(batch)
            return
        with _text(self.path) as text:
            rows = Rows(self.path, self.layout, self.fewest_cells, self.open_ended, places, kind)
            for lines, columns in rows.blocks(text):
                # At 2% of the limit, count all the lines, to refuse before the memory fills.
                if limit and 50 * self._size(limit, lines[-1]) > limit.most:
                    with _text(self.path) as again:
                        count = 0
                        while part := again.read(4_000_000):
                            self._check(limit, (count := count + part.count("\n")) - 1)
                    limit = None
                yield lines, columns

    def _size(self, limit: Limit, rows: int) -> int:
        return int(rows) * (len(self.names) if limit is CELLS else 1)

    def _check(self, limit: Limit | None, rows: int) -> None:
        if limit:
            limit.check(self._size(limit, rows), self.path)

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
    """Any column as categories of stripped text. A null becomes "", which is always a category."""
    if pa.types.is_timestamp(column.type):  # the date on the clock where it was recorded
        column = (pc.local_timestamp(column) if column.type.tz else column).cast(pa.date32())
    if pa.types.is_nested(column.type):
        column = pa.chunked_array([[";".join(map(str, x or ())) for x in column.to_pylist()]])
    values = column.dictionary_encode().combine_chunks()
    texts = pc.utf8_trim_whitespace(values.dictionary.cast(pa.string())).fill_null("")
    distinct = pa.concat_arrays([texts, pa.array([""])]).dictionary_encode()
    codes = np.asarray(distinct.indices)[values.indices.fill_null(len(texts))]
    return pd.Categorical.from_codes(codes, distinct.dictionary.to_pandas(), validate=False)


def _text(path: Path) -> AbstractContextManager[TextIO]:
    return io.StringIO(sheet_as_text(path)) if is_workbook(path) else open_text(path)


@contextmanager
def _parquet(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(path) as file:
            yield file
    except (pa.ArrowException, OSError):
        raise InputError(path, "is not a whole Parquet file of text, numbers and dates") from None
