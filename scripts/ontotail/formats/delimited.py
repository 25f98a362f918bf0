"""Splitting delimited text into rows, strictly.

A block of text is "regular" if every line is one row, and all have the same width. Arrow splits
those quickly. It has no strict mode and takes no ragged rows, so any other block goes to Python's
`csv`, which can name the line of a fault. The tests check that the two agree.
"""

import csv
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ontotail.errors import InputError
from ontotail.formats.files import read_line
from ontotail.formats.layout import Layout, is_remark, split_line, split_literally, strict_rows

BLOCK = 4_000_000  # characters
_LINES_IN_A_CELL = 1000

Block = tuple[np.ndarray, list[pa.Array]]  # each row's line number, and the columns


@dataclass(frozen=True)
class Rows:
    """Reads the columns at `places` as the Arrow type `kind`. See `Table` for the other fields."""

    path: Path
    layout: Layout
    fewest_cells: int
    open_ended: bool
    places: Sequence[int]
    kind: pa.DataType

    def blocks(self, text: TextIO) -> Iterator[Block]:
        width, line = len(self.layout.names), self.layout.start + 1
        size = BLOCK * (1 + width // 2000)  # each column of a block has a fixed cost
        waiting: deque[str] = deque()

        def next_block() -> str:
            block = waiting.popleft() if waiting else text.read(size) + read_line(text, self.path)
            return block + "\n" if block and block[-1] != "\n" else block

        for _ in range(self.layout.start):
            text.readline()
        while block := next_block():
            split = self._regular(block)
            middle = block.find("\n", len(block) // 2) + 1
            if split is None and width < 100 and size // 64 < middle < len(block):
                waiting.extendleft([block[middle:], block[:middle]])  # one half may be regular
                continue
            count, (offsets, columns) = split or self._irregular(block, next_block, line)
            if len(offsets):
                yield offsets + line, columns
            line += count

    def _regular(self, block: str) -> tuple[int, Block] | None:
        """The number of lines, and the rows by their offset. None if the block is not regular."""
        separator, width = self.layout.separator, len(self.layout.names)
        if self.layout.header and self.layout.header in block:
            return None
        if separator == " ":
            block = block.replace("\t", " ")
            if block[0] == " " or any(gap in block for gap in ("  ", "\n ", " \n")):
                return None
        cells = len(split_line(block[: block.index("\n")], separator))
        letters = np.frombuffer(data := block.encode(), np.uint8)
        if cells < max(self.fewest_cells, 2) or ('"' in block and not _closed(block, separator)):
            return None
        names = [str(place) for place in range(cells)]
        wanted = [*(names[place] for place in set(self.places) if place < cells), *names[width:]]
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(data),
                pyarrow.csv.ReadOptions(
                    use_threads=False, block_size=len(data) + 1, column_names=names
                ),
                pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(wanted, self.kind), include_columns=wanted
                ),
            )
        except pa.ArrowInvalid:
            return None
        ends = np.flatnonzero(letters == ord("\n"))
        surplus = any(table[name].unique().to_pylist() != [""] for name in names[width:])
        if surplus or len(ends) != len(table):
            return None
        starts = np.r_[0, ends[:-1] + 1]
        first = letters[starts + (letters[starts] == ord('"'))]
        is_row = ~np.isin(first, list(f'#!" \t\n{separator}'.encode()))
        for at in np.flatnonzero(~is_row & (starts < ends)):
            is_row[at] = not is_remark(split_line(data[starts[at] : ends[at]].decode(), separator))
        table = table if is_row.all() else table.filter(is_row)
        empty = pa.repeat("", len(table)).cast(self.kind) if max(self.places) >= cells else None
        columns = [table[names[at]].combine_chunks() if at < cells else empty for at in self.places]
        return len(ends), (np.flatnonzero(is_row), columns)

    def _irregular(self, block: str, more: Callable[[], str], start: int) -> tuple[int, Block]:
        """Like `_regular`, a line at a time, for ragged rows and for cells that span lines."""
        separator, width = self.layout.separator, len(self.layout.names)
        header = split_line(self.layout.header, separator)
        lines = block.replace("\ufeff", "").split("\n")[:-1]
        offsets, flat, at = [], [], 0
        while at < len(lines):
            cells, used = split_line(lines[at], separator), 1
            if not is_remark(cells) and cells != header:
                if '"' in lines[at]:
                    cells, used = self._quoted(lines, at, more, start + at)
                if self.open_ended and len(cells) > width:
                    cells[width - 1 :] = ["\t".join(cells[width - 1 :])]
                if len(cells) < self.fewest_cells or any(cells[width:]):
                    expected = width if len(cells) > width else self.fewest_cells
                    cause = f"has {len(cells)} cells, and not {expected}"
                    hint = f"; quote any cell that holds {separator!r}" * (len(cells) > width)
                    raise InputError(self.path, cause + hint, start + at)
                offsets.append(at)
                flat += cells[:width] + [""] * (width - len(cells))
            at += used
        every = pa.array(flat, pa.string())
        columns = [every.take(np.arange(at, len(flat), width)) for at in self.places]
        return len(lines), (np.array(offsets, int), [x.cast(self.kind) for x in columns])

    def _quoted(
        self, lines: list[str], at: int, more: Callable[[], str], number: int
    ) -> tuple[list[str], int]:
        """The row that starts at `lines[at]`, and how many lines it takes.

        Between tabs, a quotation mark that encloses no cell is text. Elsewhere it is a fault.
        """
        separator, width = self.layout.separator, len(self.layout.names)

        taken: list[str] = []

        def onward() -> Iterator[str]:
            for place in range(at, at + _LINES_IN_A_CELL):
                if place == len(lines):
                    lines.extend(more().split("\n")[:-1])
                if place < len(lines):
                    taken.append(lines[place].replace("\t", " " if separator == " " else "\t"))
                    yield taken[-1].strip(" ") + "\n"

        literal = split_literally(lines[at], separator)
        try:
            cells = next(strict_rows(onward(), separator))
            # Two stray marks would join whole rows, or two cells, into one cell.
            counts = [line.count(separator) for line in taken if line]
            joins_rows = counts[0] >= width - 1 and counts.count(counts[0]) > max(
                len(counts) / 2, 1
            )
            joins_cells = separator == "\t" and len(cells) < len(literal) <= width
            if not (joins_rows or joins_cells):
                return cells, len(taken)
        except csv.Error:
            pass
        if separator != "\t":
            raise InputError(self.path, "a quotation mark is out of place", number)
        return literal, 1


def _closed(block: str, separator: str) -> bool:
    """Whether every quotation mark that opens a cell also ends it, on the same line."""
    cell = rf'"(?:[^"\n]|"")*"| *(?:[^ "\n{separator}][^\n{separator}]*)?'
    return bool(pc.match_substring_regex(block, rf"^(?:(?:{cell})[\n{separator}])*$").as_py())
