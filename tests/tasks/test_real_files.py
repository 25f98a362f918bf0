"""Real files in the less usual forms. They are skipped without ONTOTAIL_TEST_DATA."""

import pytest

from ontotail.formats.gaf import read_gaf
from ontotail.formats.obo import read_obo
from ontotail.tasks.protein.annotations import annotated_proteins
from ontotail.tasks.summary import Summary


def outcomes(summary):
    rows = summary.table().query("item == 'annotation rows' and outcome != 'changed'")
    return rows.groupby("outcome")["count"].sum()


@pytest.mark.parametrize(("name", "terms"), [("mini_obo.obo", 10), ("heartjogging.obo", 33)])
def test_ontologies(real_data, name, terms):
    assert len(read_obo(real_data / "formats" / name)[0].terms) == terms


def test_a_gaf_with_faulty_cells_keeps_every_row(real_data):
    path = real_data / "formats" / "goa_human_illegal.gaf"
    rows = [line for line in path.read_text().splitlines() if line and line[0] != "!"]
    assert read_gaf(path)["term"].tolist() == [row.split("\t")[4] for row in rows]


def test_yeast_ids_reach_their_sequences_through_column_17(real_data, write):
    files = "formats/sgd_2025-01-06.gaf.gz", "ecoli/go-basic_2020-01-01.obo.gz"
    fasta, summary = write(">sp|P48236|GPC1_YEAST\nMKW\n"), Summary()
    paths = (real_data / name for name in files)
    proteins = annotated_proteins(fasta, *paths, ["IGI", "IDA"], summary, min_match=0)
    assert "GO:0090640" in proteins.direct.query("id == 'P48236'")["label"].tolist()
    counts = outcomes(summary)
    assert counts["read"] == 207_844 == counts["kept"] + counts["dropped"]


def test_every_row_of_e_coli_is_kept_or_counted(real_data):
    names = "uniprot_ecoli_83333.fasta.gz", "goa_ecoli_2020-03.gaf.gz", "go-basic_2020-01-01.obo.gz"
    files, summary = (real_data / "ecoli" / name for name in names), Summary()
    assert annotated_proteins(*files, ["IDA"], summary).taxon == 83333
    counts = outcomes(summary)
    assert counts["read"] == counts["kept"] + counts["dropped"] > counts["dropped"]
