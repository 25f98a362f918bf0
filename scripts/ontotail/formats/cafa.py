"""Another tool's scores: CAFA's lines of protein, term and score, or any table that has them."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ontotail.errors import InputError
from ontotail.formats.fasta import accession
from ontotail.formats.gaf import recoded
from ontotail.formats.identifiers import ID_HEADERS, TERM_HEADERS
from ontotail.formats.layout import NUMBER, column_named
from ontotail.formats.reader import Table, open_table
from ontotail.formats.roles import is_unnamed

_KEYWORD = r"^(AUTHOR|MODEL|KEYWORDS|ACCURACY|END)(\s|$)"
_NAMES = {"id": ID_HEADERS, "term": TERM_HEADERS, "score": ("confidence", "probability", "prob")}


def read_predictions(path: Path) -> pd.DataFrame:
    """Columns id, label and score. Further cells on a line are ignored, as CAFA's tools do."""
    table = open_table(path, _NAMES, _is_data)
    places = _places(table) if table.layout.header else [0, 1, 2]
    if not table.layout.header:
        rows = [cells for cells in table.sample if not re.match(_KEYWORD, cells[0])]
        separator = table.layout.separator if all(len(cells) > 2 for cells in rows) else " "
        table = table.widened(max(map(len, rows), default=0) + 3)
        table = replace(table, layout=replace(table.layout, separator=separator))
    parts = [pa.table(_checked(table, *block)) for block in table.blocks(places, pa.string())]
    if not parts:
        raise InputError(path, "holds no score")
    scores = pa.concat_tables(parts).to_pandas()
    return scores.assign(
        id=recoded(scores["id"], lambda ids: ids.map(accession)),
        label=recoded(scores["label"], lambda terms: terms.str.strip()),
    )


def _is_data(cells: list[str]) -> bool:
    numbers = [cell for cell in cells[2:] if re.fullmatch(f"{NUMBER}|nan", cell)]
    return bool(numbers or re.match(_KEYWORD, cells[0]))


def _places(table: Table) -> list[int]:
    """The columns of the id, the term and the score: by header, or else by their first cells."""
    free = [place for place, name in enumerate(table.names) if not is_unnamed(name)]
    free = free if len(free) > 2 else list(range(len(table.names)))
    looks = {"score": r"[01]?[.,]\d+|[01]|\d.*[eE]-\d+", "term": r"[A-Za-z]+:\d.*", "id": r"\S+"}
    places = {}
    for role, pattern in looks.items():
        named = [at for at in free if column_named(table.names[at], _NAMES) == role]
        alike = [
            place
            for place in free
            if all(re.fullmatch(pattern, cells[place]) for cells in table.sample if cells[place:])
        ]
        found = (
            [at for at in named if at in alike] or named or (free[:1] if role == "id" else alike)
        )
        if len(found) != 1:
            cause = f"has {len(found) or 'no'} columns that could be the {role}; name one {role!r}"
            raise InputError(table.path, f"{cause}. Its headers are {table.listed()}")
        free.remove(found[0])
        places[role] = found[0]
    return [places["id"], places["term"], places["score"]]


def _checked(table: Table, lines: np.ndarray, columns: list[pa.Array]) -> dict[str, object]:
    ids, labels, typed = (column.cast(pa.string()).fill_null("") for column in columns)
    ids = ids.dictionary_encode()
    if pc.any(keywords := pc.match_substring_regex(ids.dictionary, _KEYWORD)).as_py():
        wanted = ~np.asarray(keywords.take(ids.indices))
        lines, (ids, labels, typed) = (
            lines[wanted],
            (x.filter(wanted) for x in (ids, labels, typed)),
        )
    if table.layout.separator in ("\t", ";"):
        typed = pc.replace_substring(typed, ",", ".")
    typed = pc.ascii_trim_whitespace(typed)
    is_number = np.asarray(pc.match_substring_regex(typed, f"^{NUMBER.replace(',', '')}$"))
    if not is_number.all():
        cause = "is not a protein, a term and a score"
        raise InputError(table.path, cause, int(lines[is_number.argmin()]))
    scores = np.asarray(typed.cast(pa.float64()))
    if (beyond := (scores < 0) | (scores > 1)).any():
        cause = f"the score {scores[beyond][0]:g} is not between 0 and 1"
        raise InputError(table.path, cause, int(lines[beyond][0]))
    return {"id": ids, "label": labels.dictionary_encode(), "score": scores}
