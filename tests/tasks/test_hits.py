import gzip

import pandas as pd
import pytest

from ontotail.errors import InputError
from ontotail.tasks.protein.hits import all_against_all, nearest_identity, training_hits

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
    hits = training_hits(all_against_all(shards, LENGTHS), split)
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
        all_against_all([write(content, "0.tsv.gz")], LENGTHS)
