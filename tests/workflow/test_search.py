import gzip
import re

import pandas as pd
import pytest

from ontotail.formats.tables import read_tsv
from ontotail.launch.paths import WORKFLOW
from ontotail.tasks.protein.hits import read_hits
from support.project import Project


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
    fasta = project.results / "search" / "proteins.fasta"
    records = pd.Series(re.findall(r">.*\n.*\n", fasta.read_text()))
    lengths = records.str.split().str[1].str.len()
    fasta.write_text("".join(records[split == "train"]))
    shard = f"results/search/{tool}/hits/0.tsv.gz"
    project.run(shard)
    alone = read_hits([tmp_path / shard], lengths).astype({"query": int, "subject": int})
    if tool == "diamond":  # its rule takes the queries from the same file
        shared = shared[shared["query"].map(split) == "train"].reset_index(drop=True)
    assert len(alone) > 50
    pd.testing.assert_frame_equal(shared, alone)
