"""GO annotation files: GAF 2.1 and 2.2."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ontotail.errors import InputError
from ontotail.formats.files import first_line
from ontotail.formats.lines import field, line_blocks

_REQUIRED_COLUMNS = 15
_COLUMNS = {
    "id": 1,
    "qualifier": 3,
    "term": 4,
    "citation": 5,
    "evidence": 6,
    "type": 11,
    "taxon": 12,
    "date": 13,
    "product": 16,
}
_PARTS = {"taxon": r"(\d+)", "product": r"^UniProtKB:(\w+)"}


def is_gaf(path: Path) -> bool:
    fields = [cell.strip(' "') for cell in first_line(path)[1].split("\t")]
    return fields[0].startswith("!") or (len(fields) > 8 and fields[4].upper().startswith("GO:"))


def read_gaf(path: Path) -> pd.DataFrame:
    """One row an annotation: its `_COLUMNS` as categories, indexed by line number.

    `product` is the UniProt accession in column 17, where model-organism databases put it.
    """
    table = pa.concat_tables(_blocks(path)).to_pandas().set_index("line")
    for name, column in table.items():
        # A spreadsheet or R may have put quotes around a field.
        values = column.cat.categories.str.strip(' "')
        if name in _PARTS:
            values = values.str.extract(_PARTS[name], expand=False)
        codes, distinct = pd.factorize(values)
        table[name] = pd.Categorical.from_codes(codes[column.cat.codes], distinct)
    return table


def _blocks(path: Path) -> Iterator[pa.Table]:
    for numbers, lines in line_blocks(path, skipped='"?!'):
        fields = pc.split_pattern(lines, "\t")
        if (short := (counts := np.diff(fields.offsets)) < _REQUIRED_COLUMNS).any():
            cause = f"has {counts[short][0]} tab-separated columns; a GAF row has 15 to 17"
            raise InputError(path, cause, int(numbers[short][0]))
        columns = {name: field(fields, n).dictionary_encode() for name, n in _COLUMNS.items()}
        yield pa.table({"line": numbers, **columns})
