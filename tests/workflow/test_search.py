import gzip
import re

import numpy as np
import pandas as pd
import pytest

from ontotail.formats.tables import read_tsv
from ontotail.launch.paths import WORKFLOW
from ontotail.tasks.protein.aligner import Aligner
from ontotail.tasks.protein.hits import all_against_all
from support.project import Project
from support.simulated import AMINO_ACIDS


@pytest.mark.parametrize("tool", ["blast", "diamond"])
def test_one_search_gives_the_hits_of_a_search_against_the_training_set(tmp_path, tool):
    """On real sequences. The second search runs the same rule on a FASTA of training proteins."""
    with gzip.open(WORKFLOW / "example" / "sequences.fasta.gz", "rt") as text:
        (tmp_path / "some.fasta").write_text(">" + ">".join(text.read().split(">")[1:200]))
    example = {
        "sequences": "some.fasta",
        "annotations": str(WORKFLOW / "example" / "annotations.gaf.gz"),
        "ontology": str(WORKFLOW / "example" / "ontology.obo.gz"),
    }
    project = Project.create(tmp_path, data=example, search={"tool": tool, "shards": 1})
    project.run("results/dataset/hits.parquet")
    shared = pd.read_parquet(project.results / "dataset" / "hits.parquet")

    split = read_tsv(project.results / "dataset" / "instances.tsv")["split"]
    sequences = pd.read_parquet(project.results / "dataset" / "sequences.parquet")["sequence"]
    fasta = project.results / "search" / tool / "proteins.fasta"
    held_out = "|".join(map(str, split.index[split != "train"]))
    fasta.write_text(re.sub(rf">p({held_out})\n.*\n(>spacer\n.*\n)?", "", fasta.read_text()))
    shard = f"results/search/{tool}/hits/0.tsv.gz"
    project.run(shard)
    lengths = sequences.str.len().reset_index(drop=True)
    alone = all_against_all([tmp_path / shard], lengths).astype({"query": int, "subject": int})
    if tool == "diamond":  # its rule takes the queries from the same file
        shared = shared[shared["query"].map(split) == "train"].reset_index(drop=True)
    assert len(alone) > 50
    pd.testing.assert_frame_equal(shared, alone)


def test_diamonds_hits_do_not_depend_on_a_proteins_neighbours_in_the_file(tmp_path):
    """DIAMOND's first filter reads past the ends of short sequences like these simulated ones."""
    rng = np.random.default_rng(0)
    subjects = rng.choice(AMINO_ACIDS, (600, 30))
    queries = np.where(rng.random(subjects.shape) < 0.45, rng.permuted(subjects, axis=1), subjects)
    subjects, queries = (pd.Series(map("".join, letters)) for letters in (subjects, queries))
    aligner = Aligner("diamond", None, subjects, tmp_path, threads=1)
    forwards, backwards = (aligner.search(order, 10) for order in (queries, queries[::-1]))
    backwards["query"] = len(queries) - 1 - backwards["query"]
    assert len(forwards) > 100
    assert {*map(tuple, forwards.to_numpy())} == {*map(tuple, backwards.to_numpy())}
