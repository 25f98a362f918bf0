"""The tables that ontotail writes and reads back."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ontotail.formats.files import replacing, writing_text

_FORMULA = r"^('*\s*[=+\-@])"
# Columns that are read back as text, even if they look like numbers.
_TEXT = (
    *("id", "label", "name", "namespace", "former_ids", "child", "parent", "relation", "subsets"),
    *("ec", "model", "baseline", "bin", "reason", "donor", "gene", "status", "donor_gene"),
)


def write_tsv(path: Path, table: pd.DataFrame) -> None:
    write_tsv_parts(path, [table])


def write_tsv_parts(
    path: Path, parts: Iterable[pd.DataFrame], sep: str = "\t", digits: int = 8
) -> None:
    """Text that a spreadsheet would run as a formula gets a leading `'`, which `read_tsv` cuts."""
    with writing_text(path) as file:
        for number, part in enumerate(parts):
            text = part.select_dtypes(include=["str", "object", "category"])
            # Replacing is slow, and most columns have no cell that starts with a sign.
            risky = (name for name in text if text[name].str.match("[^A-Za-z0-9]", na=False).any())
            safe = {name: text[name].str.replace(_FORMULA, r"'\1", regex=True) for name in risky}
            part.assign(**safe).to_csv(
                file, sep=sep, index=False, header=not number, float_format=f"%.{digits}g"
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
