"""What the layouts share: finding a table in a folder, and turning its columns into events."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from ontotail.errors import InputError
from ontotail.formats.layout import plain_header
from ontotail.formats.reader import read_batches

# Each batch is a file's path and some of its rows, indexed by line number. A batch of events has
# the column date, and as categories patient, vocabulary and code. It may also have the code's
# `name`, and the boolean columns of `REASONS_TO_DROP`.
Batches = Iterator[tuple[Path, pd.DataFrame]]

REASONS_TO_DROP = {
    "denied": "marked as absent, ruled out or an error",
    "unused": "an observation or measurement that is not an ICD diagnosis",
}

_SUFFIX = r"(\.snappy)?\.(csv|tsv|txt|parquet|pq)(\.(gz|bz2|xz|zst))?"


def files_of(folder: Path, table: str) -> list[Path]:
    """The files of a table, at any depth and in any case.

    These are `table.csv`, `cdm_table.csv.bz2`, `schema.table.parquet`, `table_001.csv.gz`, and the
    parts in a folder `table/`, which may have partitions such as `year=2020/`.
    """
    whole = rf"(\w+\.|cdm_)?{table}([_-]?\d+)?{_SUFFIX}"
    part = rf"{table}(\.parquet|\.csv)?/(\w+=[^/]*/)*[^._/][^/]*{_SUFFIX}"
    named = re.compile(rf"(.*/)?({whole}|{part})", re.IGNORECASE)
    files = (path for path in folder.rglob("[!.]*") if path.is_file())
    return sorted(path for path in files if named.fullmatch(path.relative_to(folder).as_posix()))


def require(folder: Path, layout: str, *tables: str) -> None:
    if missing := [table for table in tables if not files_of(folder, table)]:
        raise InputError(folder, f"is laid out as {layout}, but lacks its table {missing[0]}")


def rows_of(
    files: Iterable[Path], required: Sequence[str], optional: Sequence[str] = ()
) -> Batches:
    """The columns that have these headers, in any case."""
    needed, others = ({x: [plain_header(x)] for x in group} for group in (required, optional))
    return (
        (path, batch)
        for path in files
        for batch in read_batches(path, needed, others)
        if len(batch)
    )


def events(patient: pd.Series, date: object, vocabulary: object, code: object) -> pd.DataFrame:
    """Each of the last three is a column beside `patient`, or one value for all."""
    table = patient.to_frame("patient").assign(date=date, vocabulary=vocabulary, code=code)
    return table.astype({"date": "M8[s]", "vocabulary": "category", "code": "category"})


def stacked(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """As `pd.concat`, but the categories stay categories."""
    parts = list(parts)
    parts = [part for part in parts if len(part)] or parts[:1]
    texts = ("patient", "vocabulary", "code")
    columns = {name: union_categoricals([part[name] for part in parts]) for name in texts}
    lines = np.concatenate([part.index for part in parts])
    return pd.DataFrame(columns, lines).assign(date=np.concatenate([x["date"] for x in parts]))


def numbers(column: pd.Series) -> pd.Series:
    """A column of categories as floats, with NaN for a cell that is not a number."""
    values = pd.to_numeric(column.cat.categories, errors="coerce").to_numpy(float, na_value=np.nan)
    return pd.Series(values[column.cat.codes], column.index)
