"""A table with one row an instance, and a feature in each column."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from ontotail.errors import InputError
from ontotail.formats.cells import Cells
from ontotail.formats.embeddings import read_embeddings
from ontotail.formats.files import is_binary, starts_with
from ontotail.formats.identifiers import ID_HEADERS, match_ids
from ontotail.formats.layout import column_named, plain_header
from ontotail.formats.reader import open_table
from ontotail.formats.roles import is_id_header, is_unnamed
from ontotail.formats.workbooks import is_workbook
from ontotail.limits import CELLS, COLUMNS


@dataclass(frozen=True)
class Features:
    """Both tables are indexed by id. The index's name is the header of the id column."""

    numbers: pd.DataFrame  # NaN is missing
    categories: pd.DataFrame  # text in lower case; empty is missing
    repeats: int = 0  # rows that were left out as copies
    nameless: int = 0  # rows that were left out because their id is a spreadsheet error, like #N/A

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
        return Features(*(part.loc[:, ~part.columns.isin(names)] for part in parts))


def read_features(
    path: Path,
    categorical: dict[str, bool] | None = None,
    only: bool = False,
    id_column: str | int = "",
    wanted: Collection[str] = (),
) -> Features:
    """A table, or vectors by id in HDF5 or npz. The other arguments are those of `features_of`."""
    if is_binary(path) and not (is_workbook(path) or starts_with(path, b"PAR1")):
        vectors = read_embeddings(path)
        numbers = pd.DataFrame(list(vectors.values()), pd.Index(vectors, name="id"), dtype=float)
        return Features(numbers.rename(columns=str), numbers.iloc[:, :0])
    return features_of(_read_cells(path), categorical or {}, only, id_column, wanted)


def _read_cells(path: Path) -> Cells:
    table = open_table(path, {"id": ID_HEADERS}, _holds_measurements)
    if not table.layout.header:
        raise InputError(path, "holds numbers where the header should be", table.layout.start + 1)
    if table.is_parquet:
        return cells_of_frame(table.data_frame(), path)
    blocks = list(table.blocks(range(len(table.names)), pa.string(), CELLS))
    if not blocks:
        raise InputError(path, "has a header, but no row")
    lines, parts = zip(*blocks, strict=True)
    columns = [pa.chunked_array(column) for column in zip(*parts, strict=True)]
    return Cells(path, table.names, columns, np.concatenate(lines))


def _holds_measurements(cells: list[str]) -> bool:
    """Whether a line is data. A header can be numbers (wavelengths, say) if it starts with `id`."""
    decimals = sum(bool(re.fullmatch(r"-?\d*[.,]\d+(e[-+]\d+)?", cell)) for cell in cells[:200])
    is_header = not cells[0] or is_id_header(cells[0])
    return 2 * decimals >= max(len(cells[:200]) - 1, 1) and not is_header and len(cells) > 1


def cells_of_frame(frame: pd.DataFrame, source: str | Path) -> Cells:
    """A DataFrame as `Cells`, with its index as the first column."""
    columns = [(str(frame.index.name or ""), frame.index.to_series())]
    columns += [(str(name), values) for name, values in frame.items()]
    COLUMNS.check(len(columns), source)
    if frame.empty:
        raise InputError(source, "needs rows with an id and at least one more column")
    arrays = []
    for name, values in columns:
        array = pa.chunked_array([pa.array(values, from_pandas=True)])
        if pa.types.is_nested(array.type):
            raise InputError(source, f"{name} holds lists; give each number a column of its own")
        arrays.append(array)
    if isinstance(frame.index, pd.RangeIndex) and not frame.index.name and len(columns) > 2:
        columns, arrays = columns[1:], arrays[1:]
    return Cells(source, [name for name, _ in columns], arrays, np.arange(len(frame)) + 1)


def features_of(
    cells: Cells,
    categorical: dict[str, bool],
    only: bool = False,
    id_column: str | int = "",
    wanted: Collection[str] = (),
) -> Features:
    """Sort the columns into the id, numbers and categories.

    `categorical` fixes the kind of the columns that it names; with `only`, no others are read.
    `id_column` is the user's data.columns.id, and `wanted` are some ids that the labels mention.
    """
    names = _distinct(cells.names)
    place = _id_place(cells, names, categorical, id_column, pd.Index(list(wanted), dtype=str))
    ids = pd.Index(cells.text(place).to_pandas(), name=cells.names[place])
    if (ids == "").any():
        raise cells.fault("has no id", (ids == "").argmax())
    numbers: dict[str, np.ndarray] = {}
    categories: dict[str, np.ndarray] = {}
    for at, name in enumerate(names):
        if at != place and (name in categorical or not only):
            values = cells.values(at, categorical.get(name))
            (numbers if values.dtype == float else categories)[name] = values
    parts = pd.DataFrame(numbers, ids, dtype=float), pd.DataFrame(categories, ids, dtype=object)
    nameless = ids.str.fullmatch(r"#(N/A|REF!|VALUE!|NAME\?)")
    if (repeated := ids.duplicated() & ~nameless).any():
        same = pd.concat([part.reset_index() for part in parts], axis=1, ignore_index=False)
        same = same.loc[:, [name == ids.name or not is_unnamed(name) for name in same]]
        copies = pd.util.hash_pandas_object(
            same.set_axis(range(same.shape[1]), axis=1), index=False
        )
        if (other := repeated & ~copies.duplicated()).any():
            row = other.argmax()
            raise cells.fault(f"{ids[row]} was given earlier with other values", row)
    kept = ~(repeated | nameless)
    return Features(parts[0][kept], parts[1][kept], int(repeated.sum()), int(nameless.sum()))


def _id_place(
    cells: Cells, names: list[str], features: Collection[str], chosen: str | int, wanted: pd.Index
) -> int:
    """The id column: one named like an id, or the first, unless another has the `wanted` ids."""
    if chosen and chosen in names:
        return names.index(str(chosen))

    def distinct(place: int) -> pd.Index:
        return pd.Index(cells.text(place).unique().to_pandas())

    def is_distinct(place: int) -> bool:
        return len(distinct(place)) > 0.9 * len(cells.lines)

    free = [place for place, name in enumerate(names) if name not in features] or [0]
    ranked = [place for place in free if plain_header(names[place]) == "id"]
    ranked += [place for place in free if column_named(names[place], {"id": ID_HEADERS})]
    first = free[0]
    if is_unnamed(names[first]) and not distinct(first).str.isdigit().all():
        ranked.insert(0, first)  # R's row names, or pandas' index
    elif is_unnamed(names[first]) and len(free) > 1:  # row numbers, unless nothing else is an id
        values = distinct(second := free[1])
        is_text = not values.str.fullmatch(r"[-+\d.,eE]*").any()
        is_key = is_text or (values.str.isdigit().all() and values.isin(wanted).any())
        if is_key and is_distinct(second):
            first = second
        ranked += [at for at in free if is_id_header(names[at]) and is_distinct(at)]
        if ranked or first == second:
            free = free[1:]
    ranked = list(dict.fromkeys([*ranked, first]))
    if wanted.empty:
        return ranked[0]
    others = [
        at for at in free[:5] + free[-2:] if not distinct(at).str.fullmatch(r"[-+\d.,eE]*").any()
    ]
    others += [place for place in free if is_id_header(names[place])]
    matches = {at: (match_ids(wanted, distinct(at)) >= 0).sum() for at in [*ranked, *others]}
    return next(place for place, count in matches.items() if 2 * count >= max(matches.values()))


def _distinct(names: Sequence[str]) -> list[str]:
    """Number any repeated header, as expression tables repeat a gene for each of its probes."""
    seen, numbered = Counter[str](), []
    for name in names:
        seen[name] += 1
        numbered.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return numbered
