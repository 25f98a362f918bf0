import gzip
from itertools import product

import pandas as pd
import pytest

from ontotail.errors import InputError
from ontotail.tasks.protein.hits import (
    Distinct,
    by_id,
    nearest_identity,
    protein_hits,
    ranked,
    read_aligned,
    training_hits,
)
from ontotail.tasks.protein.inferred import inferred_hits

LENGTHS = pd.Series({"A": 18, "B": 9, "C": 9, "D": 36, "E": 12})


def aligned(*hits):
    return "".join(f"p{q}\tp{s}\t1e-9\t{score / 2}\t{score}\t9\t9\t1\t9\n" for q, s, score in hits)


def test_the_neighbour_is_the_best_other_training_protein_with_ties_by_id(write):
    shards = [
        write(aligned((0, 1, 99), (0, 4, 50), (0, 0, 90), (0, 3, 50), (0, 3, 20)), "0.tsv"),
        write("", "1.tsv"),
        write(aligned((1, 1, 99), (1, 2, 80), (1, 0, 70)), "2.tsv"),
    ]
    split = pd.Series({"A": "train", "B": "test", "D": "train", "E": "train"})
    hits = training_hits(
        by_id(
            ranked(read_aligned(shards), *[LENGTHS.to_numpy()] * 2), LENGTHS.index, LENGTHS.index
        ),
        split,
    )
    assert nearest_identity(hits, 4).tolist() == [0.5, 0.5, 0, 0]
    kept = hits.groupby("query").head(1)
    pairs = zip(
        split.index[kept["query"]], split.index[kept["subject"]], kept["score"], strict=True
    )
    assert list(pairs) == [("A", "D", 50), ("B", "A", 70)]


@pytest.mark.parametrize(
    "content",
    [gzip.compress(aligned((0, 1, 9)).encode())[:-6], gzip.compress(b"p0\tp1\t1e-")],
    ids=range(2),
)
def test_cut_output_is_refused(write, content):
    with pytest.raises(InputError, match="not whole aligner output"):
        read_aligned([write(content, "0.tsv.gz")])


def everything_against(write, queries, subjects):
    """As if each distinct query had hit each distinct subject."""
    sides = Distinct.of(queries), Distinct.of(subjects)
    pairs = product(*(range(len(side.digests)) for side in sides), [50])
    hits = protein_hits(read_aligned([write(aligned(*pairs))]), *sides)
    return by_id(hits, queries.index, subjects.index)


def test_proteins_with_one_sequence_are_aligned_once_and_hit_each_other(write):
    sequences = pd.Series({"A": "MK", "B": "MW", "C": "MK"})
    hits = everything_against(write, sequences, sequences)
    assert list(map("".join, hits[["query", "subject"]].to_numpy())) == [
        "AB",
        "AC",
        "BA",
        "BC",
        "CA",
        "CB",
    ]


def test_no_inferred_donor_gives_away_the_query_or_a_held_out_protein(write):
    proteins = pd.Series({"A": "MA", "B": "MB", "T": "MT"})
    donors = {"A": "MAOLD", "A2": "MA", "A3": "MAOLD", "T": "MTOLD", "T2": "MT", "T3": "MTOLD"}
    donors = pd.Series(donors | {"Z": "MZ"})
    hits, twin = inferred_hits(
        everything_against(write, proteins, donors),
        proteins.to_frame("sequence"),
        donors,
        pd.Series(["train", "train", "test"]),
    )
    found = donors.index[hits["subject"]].groupby(proteins.index[hits["query"]])
    others = ["A", "A2", "A3", "Z"]
    assert {query: list(ids) for query, ids in found.items()} == {
        "A": ["Z"],
        "B": others,
        "T": others,
    }
    assert twin.tolist() == [0, 0, -1, 2, 2, -1, -1]
