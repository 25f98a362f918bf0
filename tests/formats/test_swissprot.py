import gzip

import pytest
from Bio import SwissProt

from ontotail.errors import InputError
from ontotail.formats import swissprot
from ontotail.formats.swissprot import read_flat_file
from ontotail.tasks.protein.annotations import annotated_proteins
from ontotail.tasks.summary import Summary
from support.organisms import flat_entry
from support.simulated import stanza, term

ENTRIES = [flat_entry(f"P{n}", "MKVLW" * n, 9606, {"GO:1": "IDA", "GO:2": "IEA"}) for n in (1, 3)]


def test_real_entries_read_as_biopython_reads_them(real_data):
    path = real_data / "formats" / "swissprot_sample.dat.gz"
    with gzip.open(path, "rt") as text:
        records = list(SwissProt.parse(text))
    ours = read_flat_file(path)
    assert len(ours.proteome.table) == len(records) == 13
    for record in records:
        name, taxon = record.accessions[0], int(record.taxonomy_id[0])
        protein = ours.proteome.table.loc[name]
        assert (protein["sequence"], protein["taxon"]) == (record.sequence, taxon)
        assert record.description.startswith(f"RecName: Full={protein['name']}")
        assert str(next(iter(record.gene_name), "")).count(protein["gene"])
        assert ours.lineages[taxon] == [*record.organism_classification, record.organism[:-1]]
        rows = ours.annotations.query("id == @name")[["term", "evidence"]].to_numpy().tolist()
        links = (link for link in record.cross_references if link[0] == "GO")
        assert rows == [[link[1], link[3].split(":")[0]] for link in links]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_entries_that_straddle_blocks(write, monkeypatch, line_end):
    monkeypatch.setattr(swissprot, "_BLOCK", len(ENTRIES[1]))
    found = read_flat_file(write("".join(ENTRIES).replace("\n", line_end)))
    assert found.proteome.table.loc["P3"].tolist() == [
        "MKVLW" * 3,
        "simP3",
        "Simulated protein",
        9606,
    ]
    assert found.annotations["evidence"].tolist() == ["IDA", "IEA"] * 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (ENTRIES[0] + ENTRIES[1][:-8], "is cut short"),
        (ENTRIES[0][:-3] + ENTRIES[1], "line 1: this entry lacks"),
        (ENTRIES[0] + ENTRIES[1].replace("SQ   ", "XX   "), "line 13: this entry lacks"),
        (ENTRIES[0] + ENTRIES[1].replace("P3", "P1"), "line 13: P1 was given earlier"),
    ],
    ids=range(4),
)
def test_faults(write, content, message):
    with pytest.raises(InputError, match=message):
        read_flat_file(write(content))


def test_a_flat_file_annotates_its_own_sequences_or_a_fasta_files(write):
    flat_file = write(flat_entry("P1", "MKVLW", 9606, {term(1): "IDA", term(2): "IEA"}))
    obo = write(stanza(1) + stanza(2, f"is_a: {term(1)}"), "go.obo")
    for files in ((flat_file, None), (flat_file, flat_file), (write(">P1\nMK", "fa"), flat_file)):
        direct = annotated_proteins(*files, obo, ["IDA"], Summary()).direct
        assert direct[["id", "label"]].to_numpy().tolist() == [["P1", term(1)]]
