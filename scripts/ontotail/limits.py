"""How large an input may be: far above real use, and short of what would run for days."""

from os import PathLike
from typing import NamedTuple

from ontotail.errors import InputError


class Limit(NamedTuple):
    most: int
    unit: str

    def check(self, count: int, source: str | PathLike[str], line: int | None = None) -> None:
        if count > self.most:
            raise InputError(source, f"has more than the limit of {self}", line)

    def __str__(self) -> str:
        return f"{self.most:,} {self.unit}"


FILE_BYTES = Limit(4_000_000_000, "bytes")
RESIDUES = Limit(1_000_000, "residues in a protein")  # titin has 35,000
PROTEINS = Limit(5_000_000, "proteins to train on")
LINES = Limit(200_000_000, "lines")
LINE = Limit(20_000_000, "characters in a line")
LINES_ABOVE = Limit(100_000, "comments and empty lines above the rows")
WORKBOOK_BYTES = Limit(500_000_000, "bytes in a workbook, once unpacked")
TERMS = Limit(1_000_000, "terms")
DEPTH = Limit(200, "levels")  # GO is under 20 deep
ANCESTORS = Limit(50_000_000, "pairs of term and ancestor")  # GO has under a million
COLUMNS = Limit(100_000, "columns")
CELLS = Limit(500_000_000, "cells")
SCORES = Limit(2_000_000_000, "pairs of held-out instance and label")
