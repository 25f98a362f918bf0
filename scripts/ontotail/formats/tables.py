"""The tables that ontotail writes and reads back."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ontotail.formats.files import replacing

_FORMULA = r"^('*\s*[=+\-@])"
_TEXT = (
    *("id", "label", "name", "namespace", "former_ids", "child", "parent", "relation"),
    *(
        "model",
        "baseline",
        "bin",
        "reason",
        "subsets",
        "ec",
        "donor",
        "gene",
        "status",
        "donor_gene",
    ),
)


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    """Text that a spreadsheet would run as a formula gets a leading `'`, which `read_tsv` cuts."""
    text = table.select_dtypes(include=["str", "object", "category"])
    return table.assign(
        **{name: text[name].str.replace(_FORMULA, r"'\1", regex=True) for name in text}
    )


def write_tsv(path: Path, table: pd.DataFrame) -> None:
    write_tsv_parts(path, [table])


def write_tsv_parts(path: Path, parts: Iterable[pd.DataFrame]) -> None:
    gzip = {"method": "gzip", "compresslevel": 3, "mtime": 0, "filename": ""}
    with replacing(path) as scratch, scratch.open("wb") as handle:
        for number, part in enumerate(parts):
            as_text(part).to_csv(
                handle,
                sep="\t",
                index=False,
                header=not number,
                float_format="%.8g",
                compression=gzip if path.suffix == ".gz" else None,
            )


def read_tsv(path: Path) -> pd.DataFrame:
    table = pd.read_csv(
        path, sep="\t", dtype=dict.fromkeys(_TEXT, str), keep_default_na=False, na_values=[""]
    )
    for name in table.select_dtypes(include="str"):
        table[name] = table[name].fillna("").str.replace(f"^'{_FORMULA[1:]}", r"\1", regex=True)
    return table


def write_parquet(path: Path, table: pd.DataFrame) -> None:
    with replacing(path) as scratch:
        table.to_parquet(scratch)


def write_parquet_parts(path: Path, tables: Iterable[pd.DataFrame]) -> None:
    blocks = (pa.Table.from_pandas(table, preserve_index=False) for table in tables)
    first = next(blocks)
    with replacing(path) as scratch, pq.ParquetWriter(scratch, first.schema) as writer:
        writer.write_table(first)
        for block in blocks:
            writer.write_table(block.cast(first.schema))
