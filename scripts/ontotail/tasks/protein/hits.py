"""One table of alignment hits, whichever aligner made it.

The aligners see proteins as `p0`, `p1`, ... in the order of their ids, since they rewrite or
refuse some real ids.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from ontotail.errors import InputError

# The order of `-outfmt` in rules/search.smk.
_COLUMNS = {
    "query": "str",
    "subject": "str",
    "evalue": "float64",
    "bitscore": "float32",
    "score": "int32",
    "identical": "int32",
    "length": "int32",
    "query_start": "int32",
    "query_end": "int32",
}


def numbered(sequences: Iterable[str]) -> list[tuple[str, str]]:
    return [(f"p{number}", sequence) for number, sequence in enumerate(sequences)]


def read_hits(paths: Sequence[Path], ids: pd.Index) -> pd.DataFrame:
    """Each pair of different records once: by query, best first, with ties broken by id."""
    hits = pd.concat([_read(path) for path in paths], ignore_index=True)
    hits = hits[hits["query"] != hits["subject"]]
    hits = hits.sort_values(["query", "score", "subject"], ascending=[True, False, True])
    hits = hits.drop_duplicates(["query", "subject"], ignore_index=True)
    for side in ("query", "subject"):
        hits[side] = pd.Categorical.from_codes(hits[side], ids)
    return hits


def _read(path: Path) -> pd.DataFrame:
    try:
        hits = pd.read_csv(path, sep="\t", names=list(_COLUMNS), dtype=_COLUMNS)
        for side in ("query", "subject"):
            hits[side] = hits[side].str.removeprefix("p").astype("int32")
    except (ValueError, EOFError) as error:
        raise InputError(path, f"is not whole aligner output ({error}); delete it") from error
    return hits


def training_hits(hits: pd.DataFrame, split: pd.Series, cap: int) -> pd.DataFrame:
    """What a search against the training set alone would give, as rows of the data set.

    The cap comes after held-out subjects are dropped, so that they cannot crowd others out.
    """
    hits = hits[
        hits["query"].isin(split.index) & hits["subject"].isin(split.index[split == "train"])
    ]
    rows = {side: split.index.get_indexer(pd.Index(hits[side])) for side in ("query", "subject")}
    return hits.assign(**rows).groupby("query").head(cap).reset_index(drop=True)
