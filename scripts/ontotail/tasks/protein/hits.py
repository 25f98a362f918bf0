"""One table of alignment hits, whichever aligner made it.

The aligners see each distinct sequence once, as `p0`, `p1`, ..., since they rewrite or refuse
some real ids.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv
from scipy import sparse

from ontotail.dataset import HELD_OUT
from ontotail.errors import InputError
from ontotail.formats.files import read_npz, replacing
from ontotail.inputs import among
from ontotail.ontology import incidence

SIGNIFICANT = 0.001  # the E-value under which a hit shows homology

# The order of the columns in aligner_options.py.
_COLUMNS = pa.schema(
    {
        "query": pa.int32(),
        "subject": pa.int32(),
        "evalue": pa.float64(),
        "bitscore": pa.float32(),
        **dict.fromkeys(("score", "identical", "length", "query_start", "query_end"), pa.int32()),
    }
)
_SIDES = ("query", "subject")

# DIAMOND compares the letters around a seed without stopping at a sequence's end. With this on both
# sides of each, a protein's hits do not depend on its neighbours in either file.
SPACERS = {"diamond": f">spacer\n{'X' * 48}\n", "blast": ""}


@dataclass(frozen=True)
class Distinct:
    """The distinct sequences of some proteins, numbered in the order of their SHA-256."""

    digests: np.ndarray  # by number
    first: np.ndarray  # by number: the first protein with that sequence
    numbers: np.ndarray  # by protein: the number of its sequence
    lengths: np.ndarray  # by protein

    @classmethod
    def of(cls, sequences: pd.Series) -> Distinct:
        digests = [hashlib.sha256(sequence.encode()).digest() for sequence in sequences]
        unique = np.unique(np.array(digests, "S32"), return_index=True, return_inverse=True)
        return cls(*unique, sequences.str.len().to_numpy(np.int32))

    def write(
        self, path: Path, sequences: pd.Series, tool: str, numbers: np.ndarray | None = None
    ) -> None:
        """A FASTA file of those with these `numbers`, or of all."""
        numbers = np.arange(len(self.first)) if numbers is None else numbers
        write_numbered(path, sequences.iloc[self.first[numbers]], tool, numbers)

    def expand(self, hits: pd.DataFrame, side: str) -> pd.DataFrame:
        """Copy each hit to every protein that shares the sequence, on this `side` of it."""
        proteins = np.arange(len(self.numbers), dtype=np.int32)
        entries = np.ones(len(proteins), bool), (self.numbers, proteins)
        members = sparse.csr_array(entries, (len(self.first), len(proteins)))
        hit, protein = members[hits[side].to_numpy()].nonzero()
        return hits.take(hit).assign(**{side: protein.astype(np.int32)})


def write_numbered(
    path: Path, sequences: Iterable[str], tool: str, numbers: Iterable[int] | None = None
) -> None:
    """With no sequences the file is empty, which tells a rule that there is nothing to align."""
    numbered = enumerate(sequences) if numbers is None else zip(numbers, sequences, strict=True)
    with replacing(path) as scratch, scratch.open("w") as file:
        # `diamond makedb` stops if one of the first ten records looks like DNA, as GTGG does.
        opening = SPACERS[tool] * 10
        for number, letters in numbered:
            file.write(f"{opening}>p{number}\n{letters}\n{SPACERS[tool]}")
            opening = ""


def read_aligned(paths: Sequence[Path]) -> pd.DataFrame:
    """The aligners' own rows, with the numbers of the query and the subject."""
    return pa.concat_tables([_COLUMNS.empty_table(), *map(_read, paths)]).to_pandas()


def _read(path: Path) -> pa.Table:
    types = {column.name: column.type for column in _COLUMNS} | dict.fromkeys(_SIDES, pa.string())
    try:
        with pa.input_stream(path) as stream:
            if not stream.read(1):
                return _COLUMNS.empty_table()
        table = csv.read_csv(
            path,
            csv.ReadOptions(column_names=_COLUMNS.names, use_threads=False),
            csv.ParseOptions(delimiter="\t"),
            csv.ConvertOptions(column_types=types, null_values=[]),
        )
        for place, side in enumerate(_SIDES):
            table = table.set_column(place, side, pc.utf8_ltrim(table[side], "p"))
        return table.cast(_COLUMNS)
    except (pa.ArrowInvalid, OSError) as error:
        raise InputError(path, f"is not whole aligner output ({error}); delete it") from error


def protein_hits(aligned: pd.DataFrame, queries: Distinct, subjects: Distinct) -> pd.DataFrame:
    """The hits between sequences as `ranked` hits between proteins, each given by its row."""
    hits = queries.expand(subjects.expand(aligned, "subject"), "query")
    return ranked(hits, queries.lengths, subjects.lengths)


@dataclass(frozen=True)
class ShardHits:
    """The aligner's output for a shard of a proteome, whose proteins were numbered by row."""

    aligned: pd.DataFrame
    lengths: np.ndarray  # of the shard's proteins
    subjects: Distinct

    @classmethod
    def read(cls, aligned: Path, subjects: Path, lengths: pd.Series) -> ShardHits:
        by_query = read_aligned([aligned]).sort_values("query", kind="stable")
        return cls(by_query, lengths.to_numpy(), Distinct(**read_npz(subjects)))

    def of(self, rows: np.ndarray) -> pd.DataFrame:
        """The `ranked` hits of the proteins in these sorted `rows`, by their places there."""
        hits = self.subjects.expand(among(self.aligned, "query", rows), "subject")
        return ranked(hits, self.lengths[rows], self.subjects.lengths)


def ranked(hits: pd.DataFrame, queries: np.ndarray, subjects: np.ndarray) -> pd.DataFrame:
    """By query and then best first, with ties broken by the subject's row.

    `queries` and `subjects` are lengths. `identity` is the number of identical residues divided
    by the length of the longer protein.
    """
    order = np.lexsort((hits["subject"], -hits["score"], hits["query"]))
    hits = hits.take(order).drop_duplicates(list(_SIDES), ignore_index=True)
    longer = np.maximum(queries[hits["query"]], subjects[hits["subject"]])
    return hits.assign(identity=hits["identical"] / longer)


def by_id(hits: pd.DataFrame, queries: pd.Index, subjects: pd.Index) -> pd.DataFrame:
    """With ids in place of rows, and without the hits of a protein to its own id."""
    own = subjects.get_indexer(queries)
    hits = hits[own[hits["query"]] != hits["subject"]].reset_index(drop=True)
    return hits.assign(
        query=pd.Categorical.from_codes(hits["query"], queries),
        subject=pd.Categorical.from_codes(hits["subject"], subjects),
    )


def by_row(hits: pd.DataFrame, queries: pd.Index, subjects: pd.Index) -> pd.DataFrame:
    """The reverse of `by_id`, for the hits between these queries and subjects."""
    rows = {
        side: ids.get_indexer(hits[side].cat.categories)[hits[side].cat.codes]
        for side, ids in zip(_SIDES, (queries, subjects), strict=True)
    }
    return hits.assign(**rows)[(rows["query"] >= 0) & (rows["subject"] >= 0)]


def homologues(hits: pd.DataFrame, ids: pd.Index, max_identity: float) -> sparse.csr_array:
    """The pairs that a homology split keeps together."""
    close = hits[(hits["evalue"] < SIGNIFICANT) & (hits["identity"] > max_identity)]
    return incidence(close["query"], close["subject"], ids, ids)


def training_hits(hits: pd.DataFrame, split: pd.Series) -> pd.DataFrame:
    """What a search against the training set alone would give, as rows of the data set.

    `search.max_hits` is applied after this, so that held-out subjects do not crowd others out.
    """
    hits = by_row(hits, split.index, split.index)
    return hits[~split.isin(HELD_OUT).to_numpy()[hits["subject"]]]


def nearest_identity(hits: pd.DataFrame, instances: int) -> pd.Series:
    """Each query's highest identity among significant hits, or 0."""
    significant = hits.loc[hits["evalue"] < SIGNIFICANT, ["query", "identity"]]
    return significant.groupby("query")["identity"].max().reindex(range(instances), fill_value=0)
