"""A table with one row an instance, and a feature in each column."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ontotail.formats.embeddings import read_embeddings
from ontotail.formats.files import starts_with
from ontotail.formats.user_tables import ID_HEADERS, column_named
from ontotail.formats.wide_tables import Cells, is_parquet, read_cells

_MISSING = pa.array(["", "?", ".", "-", "na", "n/a", "#n/a", "nan", "null", "none"])
_NUMBER = r"^[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?$"
_MOST_CODES = 50  # a column with text holds more different whole numbers only by mistake
_STRAY_WORDS = 2  # so few among many numbers are mistakes too


@dataclass(frozen=True)
class Features:
    """Both are by id. The index's name is the header of the id column."""

    numbers: pd.DataFrame  # NaN is missing
    categories: pd.DataFrame  # text in lower case; empty is missing
    repeats: int = 0  # rows that were left out as copies

    @property
    def ids(self) -> pd.Index:
        return self.numbers.index

    @property
    def names(self) -> list[str]:
        return [*self.numbers, *self.categories]

    def of(self, ids: pd.Index) -> Features:
        return Features(self.numbers.loc[ids], self.categories.loc[ids])

    def without(self, names: Collection[str]) -> Features:
        parts = (self.numbers, self.categories)
        numbers, categories = (part.loc[:, ~part.columns.isin(names)] for part in parts)
        return Features(numbers, categories, self.repeats)


def read_features(
    path: Path, categorical: dict[str, bool] | None = None, only: bool = False
) -> Features:
    """CSV, TSV, Parquet, or vectors by id. The other arguments are `features_of`'s."""
    if is_parquet(path) or not is_binary(path):
        return features_of(read_cells(path), categorical or {}, only)
    vectors = read_embeddings(path)
    numbers = pd.DataFrame(list(vectors.values()), pd.Index(vectors, name="id"), dtype=float)
    return Features(numbers.rename(columns=str), numbers.iloc[:, :0])


def is_binary(path: Path) -> bool:
    return starts_with(path, b"PAR1", b"PK\3\4", b"\x89HDF")


def features_of(cells: Cells, categorical: dict[str, bool], only: bool = False) -> Features:
    """The id is the column that is named as one, or else the first.

    A column that `categorical` does not name shows its own kind, unless `only` those are wanted.
    """
    named = (
        place
        for others in ((), ID_HEADERS)
        for place, name in enumerate(cells.names)
        if column_named(name, {"id": others})
    )
    place = next(named, 0) if cells.names[0] else 0
    ids = pd.Index(_text(cells.columns[place]).to_pandas(), name=cells.names[place])
    if (ids == "").any():
        raise cells.fault("has no id", (ids == "").argmax())

    numbers: dict[str, np.ndarray] = {}
    categories: dict[str, np.ndarray] = {}
    for number, (name, column) in enumerate(
        zip(_distinct(cells.names), cells.columns, strict=True)
    ):
        if number != place and (name in categorical or not only):
            values = _values(cells, name, column, categorical.get(name))
            (numbers if values.dtype == float else categories)[name] = values
    parts = pd.DataFrame(numbers, ids, dtype=float), pd.DataFrame(categories, ids, dtype=object)
    repeated = ids.duplicated()
    if repeated.any():
        same = pd.concat([part.reset_index() for part in parts], axis=1, ignore_index=True)
        if (other := repeated & ~pd.util.hash_pandas_object(same, index=False).duplicated()).any():
            row = other.argmax()
            raise cells.fault(f"{ids[row]} was given earlier with other values", row)
    return Features(parts[0][~repeated], parts[1][~repeated], int(repeated.sum()))


def _distinct(names: Sequence[str]) -> list[str]:
    """Expression tables repeat a gene's name for each of its probes."""
    seen, numbered = Counter[str](), []
    for name in names:
        seen[name] += 1
        numbered.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return numbered


def _text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.utf8_trim_whitespace(column.cast(pa.string())).fill_null("")


def _values(
    cells: Cells, name: str, column: pa.ChunkedArray, categorical: bool | None
) -> np.ndarray:
    """Floats, or text."""
    if categorical is None and pa.types.is_dictionary(column.type):
        categorical = True
    if categorical or not (pa.types.is_floating(column.type) or pa.types.is_integer(column.type)):
        text = pc.utf8_lower(_text(column))
        column = pc.if_else(pc.is_in(text, _MISSING), None, text)
    if not categorical and (numbers := _numbers(cells, name, column, categorical)) is not None:
        if np.isinf(numbers).any():
            cause = f"{name} is infinite; give a number, or leave it empty"
            raise cells.fault(cause, np.isinf(numbers).argmax())
        return numbers
    levels = pc.replace_substring_regex(column.fill_null(""), r"^(-?\d+)\.0$", r"\1")
    return np.asarray(levels, dtype=object)


def _numbers(
    cells: Cells, name: str, column: pa.ChunkedArray, categorical: bool | None
) -> np.ndarray | None:
    """None for a column of categories, such as chromosomes. Text among measurements is a fault."""
    try:
        return np.asarray(column.cast(pa.float64(), safe=False))
    except pa.ArrowInvalid:
        text = column.to_pandas().str.replace("−", "-")
    number = text.str.fullmatch(_NUMBER)
    if (words := text.notna() & ~number).any():
        numbers = text[number]
        measured = numbers.str.contains(r"[.,]\d*[1-9]").any() or numbers.nunique() > _MOST_CODES
        stray = words.sum() <= _STRAY_WORDS <= len(numbers) // 20
        if categorical is None and not (stray or (measured and len(numbers) > words.sum())):
            return None
        row = words.argmax()
        raise cells.fault(f"{name} holds numbers, and {text[row]!r} is none", row)
    commas = text[text.str.contains(",")]
    if len(commas) and commas.str.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}").all():
        cause = f"the comma in {commas.iloc[0]!r} could mark decimals or thousands; use neither"
        raise cells.fault(cause, commas.index[0])
    return np.asarray(text.str.replace(",", "."), dtype=float)
