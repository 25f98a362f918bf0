"""CAFA's prediction format: protein, term and score on each line."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ontotail.errors import InputError
from ontotail.formats.fasta import accession
from ontotail.formats.files import first_line
from ontotail.formats.lines import field, line_blocks

_NOT_DATA = r"(AUTHOR|MODEL|KEYWORDS|ACCURACY|END)(\s|$)|#|\S+\s+\S+\s+(?i:score)(\s|$)"
_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"


def read_predictions(path: Path) -> pd.DataFrame:
    """Columns id, label and score. Further fields on a line are ignored, as CAFA's tools do."""
    first_line(path)
    rows = pa.concat_tables(_blocks(path)).to_pandas()
    return rows.assign(id=rows["id"].map(accession).astype("category"))


def _blocks(path: Path) -> Iterator[pa.Table]:
    for numbers, lines in line_blocks(path, _NOT_DATA):
        fields = pc.ascii_split_whitespace(pc.ascii_ltrim_whitespace(lines))
        ids, labels, typed = (field(fields, place) for place in range(3))
        if not (is_number := np.asarray(pc.match_substring_regex(typed, _NUMBER))).all():
            cause = "is not a protein, a term and a score, parted by tabs or spaces"
            raise InputError(path, cause, int(numbers[is_number.argmin()]))
        scores = np.asarray(typed.cast(pa.float64()))
        if (beyond := (scores < 0) | (scores > 1)).any():
            cause = f"the score {scores[beyond][0]:g} is not between 0 and 1"
            raise InputError(path, cause, int(numbers[beyond][0]))
        columns = ids.dictionary_encode(), labels.dictionary_encode(), scores
        yield pa.table(dict(zip(("id", "label", "score"), columns, strict=True)))
