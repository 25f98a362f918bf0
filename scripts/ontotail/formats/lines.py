"""Large text files as Arrow arrays of lines, a block at a time."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ontotail.formats.files import open_text
from ontotail.limits import LINES

_BLOCK = 4_000_000  # characters


def line_blocks(path: Path, skipped: str) -> Iterator[tuple[np.ndarray, pa.Array]]:
    """Line numbers and lines, but for those that are blank or whose start matches `skipped`."""
    start = 1
    with open_text(path) as text:
        while block := text.read(_BLOCK) + text.readline():
            lines = pc.split_pattern([block.removesuffix("\n")], "\n").values
            wanted = pc.invert(pc.match_substring_regex(lines, rf"^\s*({skipped}|$)"))
            LINES.check(start + len(lines) - 1, path)
            yield start + np.flatnonzero(wanted), lines.filter(wanted)
            start += len(lines)


def field(fields: pa.ListArray, place: int) -> pa.Array:
    """Empty where a line has too few."""
    offsets = np.asarray(fields.offsets)
    return fields.values.take(
        pa.array(offsets[:-1] + place, mask=np.diff(offsets) <= place)
    ).fill_null("")
