"""A whole table's columns, and what their cells mean: numbers, categories or missing values."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ontotail.errors import InputError
from ontotail.formats.identifiers import MISSING
from ontotail.formats.layout import NUMBER

_MISSING = pa.array(MISSING)
_GROUPED = r"[-+]?[1-9]\d{{0,2}}(?:[{}]\d{{3}})+"  # 1,200,000, with a given mark
_MOST_CODES = 50  # with more distinct integers, a column holds measurements rather than categories
_STRAY_WORDS = 2  # this few words among many numbers are typing errors, not categories


@dataclass(frozen=True)
class Cells:
    source: str | Path
    names: list[str]
    columns: list[pa.ChunkedArray]
    lines: np.ndarray  # each row's line number, or its row number if the source is not text

    def fault(self, cause: str, row: int) -> InputError:
        return InputError(self.source, cause, int(self.lines[row]))

    def text(self, place: int) -> pa.ChunkedArray:
        return pc.utf8_trim_whitespace(self.columns[place].cast(pa.string())).fill_null("")

    def values(self, place: int, categorical: bool | None) -> np.ndarray:
        """Floats, with NaN for a missing one; or else categories, as text in lower case."""
        column = self.columns[place]
        if categorical is None and pa.types.is_dictionary(column.type):
            categorical = True
        numbers = None if categorical else _plain_numbers(column)
        if numbers is None:
            text = pc.utf8_lower(self.text(place))
            column = pc.if_else(pc.is_in(text, _MISSING), None, text)
            numbers = None if categorical else self._numbers(place, column, categorical)
        if numbers is not None:
            if np.isinf(numbers).any():
                cause = f"{self.names[place]} is infinite; give a number, or leave it empty"
                raise self.fault(cause, np.isinf(numbers).argmax())
            return numbers
        levels = pc.replace_substring_regex(column.fill_null(""), r"^(-?\d+)\.0$", r"\1")
        return np.asarray(levels, dtype=object)

    @cached_property
    def _decimal_marks(self) -> list[str]:
        """The decimal marks (`.` or `,`) that the file clearly uses: 71,5 shows one, 1,200 not."""
        parts = [x for column in self.columns if column.type == pa.string() for x in column.chunks]
        cells = pa.chunked_array(parts, pa.string())
        shown = r"^\s*[-+]?(\d*[{0}](\d\d?|\d{{4,}})|(0|\d{{4,}})[{0}]\d+)\s*$"
        return [x for x in ".," if pc.any(pc.match_substring_regex(cells, shown.format(x))).as_py()]

    def _numbers(
        self, place: int, column: pa.ChunkedArray, categorical: bool | None
    ) -> np.ndarray | None:
        """A column's numbers, or None for categories. A word among measurements is refused."""
        if (numbers := _plain_numbers(column)) is not None:
            return numbers
        text = column.to_pandas().str.replace("−", "-").str.replace(r"(\d) ?%$", r"\1", regex=True)
        text = self._without_thousands(text)
        number = text.str.fullmatch(NUMBER)
        if (words := text.notna() & ~number).any():
            typed = text[number]
            measured = typed.str.contains(r"[.,]\d*[1-9]").any() or typed.nunique() > _MOST_CODES
            stray = words.sum() <= _STRAY_WORDS <= len(typed) // 20
            if categorical is None and not (stray or (measured and len(typed) > words.sum())):
                return None
            row = words.argmax()
            raise self.fault(f"{self.names[place]} holds numbers, but also {text[row]!r}", row)
        return np.asarray(text.str.replace(",", ".").astype(float))

    def _without_thousands(self, text: pd.Series) -> pd.Series:
        """Remove thousands separators. The file's other numbers decide what `1,200` means."""
        for mark, decimal, name in (
            (" \xa0\u202f'\u2019", ".,", ""),
            (",", ".", "comma"),
            (".", ",", "point"),
        ):
            marked = text[text.str.contains(f"[{mark}]")]
            grouped = marked.str.fullmatch(_GROUPED.format(mark) + rf"(?:[{decimal}]\d+)?")
            if marked.empty or not grouped.all():
                continue
            if name and marked.str.fullmatch(r"[-+]?\d+[.,]\d{3}").all():
                if self._decimal_marks == [mark]:
                    continue
                # A program that pads 1.2 to 1.200 would also write 980 as 980.000.
                padded = marked.str.endswith("0").any() and len(marked) < text.count()
                if self._decimal_marks != [decimal]:
                    if mark == "." and not padded and "," not in self._decimal_marks:
                        continue
                    cause = f"the {name} in {marked.iloc[0]!r} could mark decimals or thousands"
                    raise self.fault(f"{cause}; write no mark for thousands", marked.index[0])
            text = text.str.replace(f"[{mark}]", "", regex=True)
        return text


def _plain_numbers(column: pa.ChunkedArray) -> np.ndarray | None:
    """None unless each cell is null, or a number that can be read in just one way."""
    if pa.types.is_floating(column.type) or pa.types.is_integer(column.type):
        return np.asarray(column.cast(pa.float64(), safe=False))
    if column.type != pa.string():
        return None
    try:
        column[:5].cast(pa.float64())  # a cast is slow to fail on a whole column of words
        numbers = np.asarray(column.cast(pa.float64()))
    except pa.ArrowInvalid:
        return None
    if ((numbers != 0) & (np.abs(numbers) < 1)).any():
        return numbers
    # If three digits follow every point, as in 1.200, they could mark thousands.
    point = np.asarray(pc.find_substring(column, "."))
    digits = (np.asarray(pc.binary_length(column)) - point - 1)[point >= 0]
    return None if len(digits) and (digits == 3).all() else numbers
