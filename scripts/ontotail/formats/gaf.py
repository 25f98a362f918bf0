"""GO annotation files: GAF 2.1 and 2.2."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ontotail.errors import InputError
from ontotail.formats.files import first_line, open_text
from ontotail.limits import ANNOTATION_ROWS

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
_BLOCK = 4_000_000  # characters


def is_gaf(path: Path) -> bool:
    fields = [field.strip(' "') for field in first_line(path)[1].split("\t")]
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
    start = 1
    with open_text(path) as text:
        while block := text.read(_BLOCK) + text.readline():
            lines = pc.split_pattern([block.removesuffix("\n")], "\n").values
            is_row = pc.invert(pc.match_substring_regex(lines, r'^("?!|\s*$)'))
            numbers, start = start + np.flatnonzero(is_row), start + len(lines)
            ANNOTATION_ROWS.check(start - 1, path)
            fields = pc.split_pattern(lines.filter(is_row), "\t")
            offsets = np.asarray(fields.offsets)
            if (short := (counts := np.diff(offsets)) < _REQUIRED_COLUMNS).any():
                cause = f"has {counts[short][0]} tab-separated columns; a GAF row has 15 to 17"
                raise InputError(path, cause, int(numbers[short][0]))
            columns = {
                name: fields.values.take(pa.array(offsets[:-1] + place, mask=counts <= place))
                for name, place in _COLUMNS.items()
            }
            encoded = {
                name: cells.fill_null("").dictionary_encode() for name, cells in columns.items()
            }
            yield pa.table({"line": numbers, **encoded})
