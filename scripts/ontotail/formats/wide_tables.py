"""Tables whose columns' names are not known beforehand: delimited text, or Parquet."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ontotail.errors import InputError
from ontotail.formats.files import first_line, open_text, starts_with
from ontotail.formats.user_tables import LINES_ABOVE_HEADER, cells_of, delimited_rows
from ontotail.limits import CELLS, COLUMNS

_CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Cells:
    source: str | Path
    names: list[str]
    columns: list[pa.ChunkedArray]
    lines: np.ndarray  # each row's; its number, where the source has no lines

    def fault(self, cause: str, row: int) -> InputError:
        return InputError(self.source, cause, int(self.lines[row]))


def is_parquet(path: Path) -> bool:
    return starts_with(path, b"PAR1")


def read_cells(path: Path) -> Cells:
    if is_parquet(path):
        try:
            shape = pq.read_metadata(path)
            CELLS.check(shape.num_rows * shape.num_columns, path)
            return cells_of_frame(pd.read_parquet(path), path)
        except pa.ArrowException:
            raise InputError(path, "is not a whole Parquet file") from None
    start, delimiter, names = _header(path)
    rows = delimited_rows(path, start, delimiter)
    return gathered(path, names, ((line, cells) for line, cells in rows if cells != names))


def cells_of_frame(frame: pd.DataFrame, source: str | Path) -> Cells:
    """An index that is more than the rows' numbers is the first column."""
    columns = [(str(name), values) for name, values in frame.items()]
    if frame.index.name or not pd.api.types.is_integer_dtype(frame.index):
        columns.insert(0, (str(frame.index.name or ""), frame.index.to_series()))
    COLUMNS.check(len(columns), source)
    if frame.empty or len(columns) < 2:
        raise InputError(source, "needs rows with an id and at least one more column")
    arrays = []
    for name, values in columns:
        arrays.append(pa.chunked_array([pa.array(values, from_pandas=True)]))
        if pa.types.is_nested(arrays[-1].type):
            raise InputError(source, f"{name} holds lists; give each number a column of its own")
    return Cells(source, [name for name, _ in columns], arrays, np.arange(len(frame)) + 1)


def gathered(path: Path, names: list[str], rows: Iterator[tuple[int, list[str]]]) -> Cells:
    """Rows of text, with their lines, as columns."""
    COLUMNS.check(len(names), path)
    lines: list[int] = []
    blocks = []
    while block := list(islice(rows, _CELLS_AT_ONCE // len(names) + 1)):
        for line, cells in block:
            if len(cells) < len(names) or any(cells[len(names) :]):
                raise InputError(path, f"has {len(cells)} cells, and not {len(names)}", line)
        lines += [line for line, _ in block]
        CELLS.check(len(lines) * len(names), path)
        flat = pa.array([cell for _, cells in block for cell in cells[: len(names)]], pa.string())
        by_column = flat.take(np.arange(len(flat)).reshape(len(block), -1).T.ravel())
        blocks.append([by_column.slice(at, len(block)) for at in range(0, len(flat), len(block))])
    if not lines:
        raise InputError(path, "has a header, but no row")
    columns = [pa.chunked_array(parts) for parts in zip(*blocks, strict=True)]
    return Cells(path, names, columns, np.array(lines))


def _header(path: Path) -> tuple[int, str, list[str]]:
    """The delimiter is the one that parts most lines alike. A title has fewer cells than a row."""
    first_line(path)
    with open_text(path) as text:
        lines = {
            number: line
            for number, line in enumerate(islice(text, LINES_ABOVE_HEADER), 1)
            if line.strip() and not line.startswith(("# ", "##"))
        }
    layouts = []
    for delimiter in "\t;,":
        rows = {number: cells_of(line, delimiter) for number, line in lines.items()}
        widths = Counter(len(cells) for cells in reversed(rows.values()) if len(cells) > 1)
        layouts += [(count, width, delimiter, rows) for width, count in widths.most_common(1)]
    if not layouts:
        raise InputError(path, "is not a table parted by tabs, commas or semicolons")
    _, width, delimiter, rows = max(layouts, key=lambda layout: layout[0])
    for number, names in rows.items():
        if len(names) >= width - 1 and any(names[1:]):
            if sum(bool(re.fullmatch(r"-?\d*[.,]\d+", name)) for name in names) * 2 >= width - 1:
                raise InputError(path, "holds numbers where the header should be", number)
            return number, delimiter, [""] * (width - len(names)) + names  # R leaves the ids' out
    raise InputError(path, "has no header line")
