"""Tables too large to hold, read by Arrow a batch at a time. Messages quote no cell."""

import csv
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq
from xopen import xopen

from ontotail.errors import InputError
from ontotail.formats.files import first_line, open_text
from ontotail.formats.user_tables import Names, column_named, find_header

_ROWS = 1_000_000
_BYTES = 32 << 20
_TEXT = pa.dictionary(pa.int32(), pa.string())


def read_batches(
    path: Path, required: Names, optional: Names | None = None
) -> Iterator[pd.DataFrame]:
    """The named columns as categories of stripped text, by line (or by row, in Parquet).

    As in `read_table`, the names give each column's other headers, and empty rows are not data.
    """
    names = {**required, **(optional or {})}
    parquet = path.suffix.lower() in (".parquet", ".pq")
    try:
        start, batches = (_parquet if parquet else _delimited)(path, required, names)
        for batch in batches:
            columns = {name: _categories(batch[name]) for name in batch.schema.names}
            table = pd.DataFrame(columns, index=pd.RangeIndex(start, start := start + len(batch)))
            yield table[(table != "").any(axis=1)]
    except pa.ArrowException:
        raise InputError(path, "is not a whole Parquet file of text, numbers and dates") from None


def _categories(column: pa.Array) -> pd.Categorical:
    if pa.types.is_timestamp(column.type):  # the date on the clock where it was recorded
        column = (pc.local_timestamp(column) if column.type.tz else column).cast(pa.date32())
    values = column.dictionary_encode()
    texts = values.dictionary.cast(pa.string()).to_pandas().fillna("").str.strip()
    codes, distinct = pd.factorize(pd.concat([texts, pd.Series([""])]))
    return pd.Categorical.from_codes(codes[values.indices.fill_null(len(texts))], distinct)


def _parquet(path: Path, required: Names, names: Names) -> tuple[int, Iterator[pa.RecordBatch]]:
    file = pq.ParquetFile(path)
    found = [
        (name, field) for field in file.schema_arrow if (name := column_named(field.name, names))
    ]
    for name in names:
        fields = [field for meant, field in found if meant == name]
        if len(fields) > 1 or (not fields and name in required):
            raise InputError(path, f"needs one column for the {name}, and has {len(fields)}")
        if name == "code" and fields and pa.types.is_primitive(fields[0].type):
            raise InputError(path, "stores codes as numbers, which loses their zeros; use text")
    batches = file.iter_batches(_ROWS, columns=[field.name for _, field in found])
    return 1, (batch.rename_columns([name for name, _ in found]) for batch in batches)


def _delimited(path: Path, required: Names, names: Names) -> tuple[int, Iterator[pa.RecordBatch]]:
    first_line(path)
    line, delimiter, header = find_header(path, required, names)
    wanted = [name for name in header if name]

    def batches() -> Iterator[pa.RecordBatch]:
        columns = [name or str(number) for number, name in enumerate(header)]
        try:
            with xopen(path, "rb", threads=0) as file:
                yield from pyarrow.csv.open_csv(
                    file,
                    pyarrow.csv.ReadOptions(
                        block_size=_BYTES, skip_rows=line, column_names=columns
                    ),
                    pyarrow.csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False),
                    pyarrow.csv.ConvertOptions(
                        column_types=dict.fromkeys(wanted, _TEXT), include_columns=wanted
                    ),
                )
        except (pa.ArrowInvalid, EOFError, OSError):  # Arrow's own message quotes the row
            _find_fault(path, line, delimiter, len(header))

    return line + 1, batches()


def _find_fault(path: Path, header: int, delimiter: str, width: int) -> None:
    """Returns only if there is no row at all."""
    with open_text(path) as text:
        rows = csv.reader(islice(text, header, None), delimiter=delimiter)
        for cells in rows:
            if cells and len(cells) != width:
                cause = f"has {len(cells)} cells, but the header has {width}"
                raise InputError(path, cause, header + rows.line_num)
    if rows.line_num:
        raise InputError(path, "cannot be read as a table; check its quotation marks")
