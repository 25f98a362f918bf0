"""One table of alignment hits, whichever aligner made it.

The aligners see proteins as `p0`, `p1`, ... in the order of their ids, since they rewrite or
refuse some real ids.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from ontotail.dataset import HELD_OUT
from ontotail.errors import InputError
from ontotail.formats.files import write_text
from ontotail.ontology import incidence

SIGNIFICANT = 0.001  # the E-value under which a hit shows homology

# The order of the columns in aligner_options.py.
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

# DIAMOND compares the letters around a seed without stopping at a sequence's end. With this on both
# sides of each, a protein's hits do not depend on its neighbours in either file.
_SPACERS = {"diamond": f">spacer\n{'X' * 48}\n", "blast": ""}


def write_numbered(
    path: Path, sequences: Iterable[str], tool: str, part: slice = slice(None)
) -> None:
    records = [f">p{number}\n{sequence}\n" for number, sequence in enumerate(sequences)][part]
    write_text(path, _SPACERS[tool].join(["", *records, ""]))


def read_hits(paths: Sequence[Path], queries: pd.Series, subjects: pd.Series) -> pd.DataFrame:
    """Each pair once, by number: by query, best first, with ties broken by id.

    `queries` and `subjects` are lengths. `identity` is the identical residues over the longer.
    """
    hits = pd.concat([_read(path) for path in paths], ignore_index=True)
    hits = hits.sort_values(["query", "score", "subject"], ascending=[True, False, True])
    hits = hits.drop_duplicates(["query", "subject"], ignore_index=True)
    longer = np.maximum(queries.to_numpy()[hits["query"]], subjects.to_numpy()[hits["subject"]])
    return hits.assign(identity=hits["identical"] / longer)


def all_against_all(paths: Sequence[Path], lengths: pd.Series) -> pd.DataFrame:
    """`read_hits` by id, without a record's hit to itself."""
    hits = read_hits(paths, lengths, lengths)
    hits = hits[hits["query"] != hits["subject"]].reset_index(drop=True)
    for side in ("query", "subject"):
        hits[side] = pd.Categorical.from_codes(hits[side], lengths.index)
    return hits


def _read(path: Path) -> pd.DataFrame:
    try:
        hits = pd.read_csv(path, sep="\t", names=list(_COLUMNS), dtype=_COLUMNS)
        for side in ("query", "subject"):
            hits[side] = hits[side].str.removeprefix("p").astype("int32")
    except (ValueError, EOFError) as error:
        raise InputError(path, f"is not whole aligner output ({error}); delete it") from error
    return hits


def homologues(hits: pd.DataFrame, ids: pd.Index, max_identity: float) -> sparse.csr_array:
    """The pairs that a homology split keeps together."""
    close = hits[(hits["evalue"] < SIGNIFICANT) & (hits["identity"] > max_identity)]
    return incidence(close["query"], close["subject"], ids, ids)


def training_hits(hits: pd.DataFrame, split: pd.Series) -> pd.DataFrame:
    """What a search against the training set alone would give, as rows of the data set.

    Any cap must come after this, so that held-out subjects cannot crowd others out.
    """
    training = split.index[~split.isin(HELD_OUT)]
    hits = hits[hits["query"].isin(split.index) & hits["subject"].isin(training)]
    rows = {side: split.index.get_indexer(pd.Index(hits[side])) for side in ("query", "subject")}
    return hits.assign(**rows)


def nearest_identity(hits: pd.DataFrame, instances: int) -> pd.Series:
    """Each query's highest identity among significant hits, or 0."""
    highest = hits[hits["evalue"] < SIGNIFICANT].groupby("query")["identity"].max()
    return highest.reindex(range(instances), fill_value=0)
