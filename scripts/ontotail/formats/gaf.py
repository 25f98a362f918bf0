"""GO annotation files: GAF 2.1 and 2.2."""

from collections.abc import Iterator
from pathlib import Path
from sys import intern

import pandas as pd

from ontotail.errors import InputError
from ontotail.formats.files import first_line, open_text

REQUIRED_COLUMNS = 15
_COLUMNS = ["id", "qualifier", "term", "citation", "evidence", "taxon", "date", "product"]


def is_gaf(path: Path) -> bool:
    _, line = first_line(path)
    fields = line.split("\t")
    return line.startswith("!") or (len(fields) > 8 and fields[4].startswith("GO:"))


def read_gaf(path: Path) -> pd.DataFrame:
    """One row an annotation: its `_COLUMNS`, indexed by line number.

    `product` is the UniProt accession in column 17, where model-organism databases put it.
    """
    rows = pd.DataFrame(_rows(path), columns=["line", *_COLUMNS])
    rows = rows.set_index("line").astype("category")
    for column, pattern in (("taxon", r"(\d+)"), ("product", r"^UniProtKB:(\w+)")):
        rows[column] = rows[column].astype(str).astype("category").str.extract(pattern)[0]
    return rows


def _rows(path: Path) -> Iterator[tuple[int | str, ...]]:
    with open_text(path) as text:
        for number, line in enumerate(text, 1):
            if line.startswith("!") or line.isspace():
                continue
            field = line.split("\t")
            if len(field) < REQUIRED_COLUMNS:
                cause = f"has {len(field)} tab-separated columns; a GAF row has 15 to 17"
                raise InputError(path, cause, number)
            product = field[16] if len(field) > 16 else ""
            yield (
                number,
                intern(field[1].strip()),
                intern(field[3]),
                intern(field[4].strip()),
                intern(field[5]),
                intern(field[6].strip()),
                intern(field[12]),
                intern(field[13].strip()),
                intern(product),
            )
