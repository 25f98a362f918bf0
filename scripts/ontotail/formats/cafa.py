"""CAFA's prediction format: protein, term and score on each line."""

from collections.abc import Iterator
from pathlib import Path
from sys import intern

import pandas as pd

from ontotail.errors import InputError
from ontotail.formats.fasta import accession
from ontotail.formats.files import first_line, open_text

_NOT_DATA = ("AUTHOR", "MODEL", "KEYWORDS", "ACCURACY", "END")


def read_predictions(path: Path) -> pd.DataFrame:
    """Columns id, label and score. Further fields on a line are ignored, as CAFA's tools do."""
    first_line(path)
    rows = pd.DataFrame(_rows(path), columns=["id", "label", "score"])
    return rows.assign(id=rows["id"].astype("category").map(accession))


def _rows(path: Path) -> Iterator[tuple[str, str, float]]:
    with open_text(path) as text:
        for number, line in enumerate(text, 1):
            fields = line.split()
            if not fields or fields[0] in _NOT_DATA or fields[0].startswith("#"):
                continue
            if number == 1 and [word.lower() for word in fields[2:3]] == ["score"]:
                continue
            try:
                score = float(fields[2])
            except (IndexError, ValueError):
                cause = "is not a protein, a term and a score, parted by tabs or spaces"
                raise InputError(path, cause, number) from None
            if not 0 <= score <= 1:
                raise InputError(path, f"the score {fields[2]} is not between 0 and 1", number)
            yield intern(fields[0]), intern(fields[1]), score
