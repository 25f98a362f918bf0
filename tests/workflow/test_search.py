"""The search, with the real aligners."""

import gzip
from collections import Counter
from itertools import islice

import numpy as np
import pandas as pd
import pytest

from ontotail.formats.fasta import protein_table, proteins, write_fasta
from ontotail.formats.tables import read_tsv
from ontotail.launch.paths import WORKFLOW
from ontotail.tasks.protein import aligner as aligner_module
from ontotail.tasks.protein.aligner import Aligner
from ontotail.tasks.protein.aligner_options import aligner_options
from ontotail.tasks.protein.hit_store import HitStore
from ontotail.tasks.protein.hits import Distinct, read_aligned
from support.project import Project, execute
from support.simulated import AMINO_ACIDS, proteome

EXAMPLE = WORKFLOW / "example"


def store_a_search(folder, tool, sequences):
    distinct = Distinct.of(sequences)
    numbered = sequences.iloc[distinct.first]
    hits = Aligner(tool, None, numbered, folder, 1).search(numbered, 10).drop(columns="identity")
    command = {"blast": ["blastp", "-version"], "diamond": ["diamond", "--version"]}[tool]
    version = execute(command, folder).splitlines()[0].split()[-1]
    options = aligner_options(tool, 10)
    HitStore(folder / "store", tool, version, options, *[distinct.digests] * 2).add(hits)


@pytest.mark.parametrize("tool", ["blast", "diamond"])
def test_a_search_in_two_parts_gives_the_hits_of_one_against_the_training_set(tmp_path, tool):
    """On real sequences. The workflow finds most of its pairs in the store."""
    real = protein_table(islice(proteins(EXAMPLE / "sequences.fasta.gz", Counter()), 120))
    data = {
        "sequences": "some.fasta",
        "annotations": str(EXAMPLE / "annotations.gaf.gz"),
        "ontology": str(EXAMPLE / "ontology.obo.gz"),
        "min_match": 0,
    }
    project = Project.create(tmp_path, data=data, search={"tool": tool, "shards": 1})
    store_a_search(tmp_path, tool, real["sequence"][:90])
    write_fasta(tmp_path / "some.fasta", real["sequence"][10:].items())
    assert "search of 77 of 107 distinct queries" in project.run("results/dataset/hits.parquet")
    with gzip.open(project.results / "search" / tool / "hits" / "all-0.tsv.gz") as aligned:
        assert len({line.split()[0] for line in aligned}) == 30

    folder = project.results / "dataset"
    sequences = pd.read_parquet(folder / "sequences.parquet")["sequence"]
    training = np.flatnonzero(read_tsv(folder / "instances.tsv")["split"] == "train")
    alone = Aligner(tool, None, sequences.iloc[training], tmp_path, 1).search(sequences, 10)
    alone = alone.assign(subject=training[alone["subject"]]).query("query != subject")
    assert len(alone) > 20
    shared = pd.read_parquet(folder / "hits.parquet")
    pd.testing.assert_frame_equal(shared, alone.reset_index(drop=True), check_dtype=False)


@pytest.mark.parametrize(
    ("subjects", "version", "capped", "known"),
    [
        ("AB", "1", True, (1, 2)),
        ("ABC", "1", False, (1, 2)),
        ("ABC", "1", True, (0, 0)),
        ("A", "1", True, (0, 0)),
        ("AB", "2", False, (0, 0)),
    ],
)
def test_what_the_store_may_reuse(tmp_path, subjects, version, capped, known):
    def store(version, *sides):
        digests = (Distinct.of(pd.Series(list(side))).digests for side in sides)
        return HitStore(tmp_path, "diamond", version, ["--flag"], *digests)

    store("1", "AB", "AB").add(read_aligned([]))
    found = store(version, "BC", subjects).known(capped)
    assert (found.queries.sum(), found.subjects.sum()) == known


def test_diamonds_hits_do_not_depend_on_a_proteins_neighbours_in_the_file(tmp_path):
    """DIAMOND's first filter reads past the ends of short sequences like these simulated ones."""
    rng = np.random.default_rng(0)
    subjects = rng.choice(AMINO_ACIDS, (600, 30))
    queries = np.where(rng.random(subjects.shape) < 0.45, rng.permuted(subjects, axis=1), subjects)
    subjects, queries = (pd.Series(map("".join, letters)) for letters in (subjects, queries))
    aligner = Aligner("diamond", None, subjects, tmp_path, threads=1)
    together, half = (aligner.search(some, 10) for some in (queries, queries[:300]))
    assert len(half) > 50
    pd.testing.assert_frame_equal(together[together["query"] < 300], half)


@pytest.mark.parametrize("tool", ["blast", "diamond"])
def test_a_capped_search_from_a_cached_database_with_a_dna_like_peptide(
    tmp_path, monkeypatch, tool
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "my cache"))
    monkeypatch.setattr(aligner_module, "_WORTH_CACHING", 1)
    subjects = proteome()["sequence"]
    queries = pd.Series(["GTGG", subjects[0]])
    Aligner(tool, None, queries[:1], tmp_path, 1)
    first = Aligner(tool, None, subjects, tmp_path, 1).search(queries, 0.001, cap=3, mode="fast")
    assert first["query"].tolist() == [1, 1, 1]
    assert first["subject"][0] == 0
    monkeypatch.delattr(Aligner, "_make_database")
    again = Aligner(tool, None, subjects, tmp_path, 1).search(queries, 0.001, cap=3, mode="fast")
    pd.testing.assert_frame_equal(first, again)
