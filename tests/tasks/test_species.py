import json
import re
import shutil
import tarfile

import pandas as pd
import pytest

from ontotail.errors import OntotailError
from ontotail.formats.obo import read_obo
from ontotail.formats.swissprot import read_flat_file
from ontotail.formats.taxa import read_constraints
from ontotail.tasks.protein.annotations import annotated_proteins
from ontotail.tasks.protein.references import without_shared_publications
from ontotail.tasks.protein.species import (
    build_taxonomy,
    check_species_split,
    held_out_taxa,
    species_split,
)
from ontotail.tasks.summary import Summary
from ontotail.taxonomy import Taxonomy
from support.organisms import LINEAGE_TABLE, NODES, flat_entry
from support.simulated import gaf_row, stanza, term

OBO = stanza(1) + "".join(stanza(number, f"is_a: {term(1)}") for number in (2, 4, 5, 6))
OBO += stanza(3, f"relationship: part_of {term(2)}", f"is_a: {term(1)}")
TERMS = pd.Index([term(number) for number in range(1, 7)])
STATED = [
    (2, "only_in_taxon", "NCBITaxon:2759"),  # eukaryotes
    (4, "never_in_taxon", "NCBITaxon:4751"),  # fungi
    (5, "only_in_taxon", "NCBITaxon:Union_0000020"),  # fungi or bacteria
    (6, "only_in_taxon", "NCBITaxon:5878"),  # ciliates, which no lineage has
]
FORBIDDEN = {83333: [2, 3, 6], 9606: [5, 6], 4932: [4, 6], 2: [2, 3], 2759: [], 1: [], 77: []}


@pytest.fixture
def taxonomy(write):
    ontology = read_obo(write(OBO, "go.obo"))[0]
    return lambda lineages, constraints=None: build_taxonomy(
        lineages, constraints, ontology, Summary()
    )


def forbidden(taxonomy, taxon):
    return [int(name[3:]) for name in TERMS[taxonomy.forbidden(taxon, TERMS)]]


def as_folder(write, tmp_path):
    (tmp_path / "constraints").mkdir()
    for relation in ("only_in_taxon", "never_in_taxon"):
        rows = (f"{term(n)}\t{taxon}\n" for n, stated, taxon in STATED if stated == relation)
        write("defined_class\ttaxon\n" + "".join(rows), f"constraints/{relation}.tsv")
    union = "[Term]\nid: NCBITaxon_Union:0000020\nunion_of: NCBITaxon:2\nunion_of: NCBITaxon:4751\n"
    return write(union, "constraints/groupings.obo").parent


def as_json(write, tmp_path):
    def url(curie):
        return "http://purl.obolibrary.org/obo/" + curie.replace(":", "_")

    edges = [(term(n), url("RO:0002162"), taxon) for n, how, taxon in STATED if "only" in how]
    edges += [(f"NCBITaxon:{n}", "is_a", "NCBITaxon_Union:0000020") for n in (2, 4751)]
    never = {"pred": url("RO:0002161"), "val": url("NCBITaxon:4751")}
    graph = {
        "nodes": [{"id": url(term(4)), "meta": {"basicPropertyValues": [never]}}],
        "edges": [{"sub": url(sub), "pred": pred, "obj": url(obj)} for sub, pred, obj in edges],
    }
    return write(json.dumps({"graphs": [graph]}), "go-plus.json")


@pytest.mark.parametrize("saved", [as_folder, as_json])
def test_constraints_reach_descendants_and_hold_for_a_whole_clade(taxonomy, write, tmp_path, saved):
    taxonomy(write(LINEAGE_TABLE), saved(write, tmp_path)).save(tmp_path)
    loaded = Taxonomy.load(tmp_path)
    assert {taxon: forbidden(loaded, taxon) for taxon in FORBIDDEN} == FORBIDDEN
    assert loaded.lineage(83333).tolist() == [1, 2, 562, 83333]
    assert (loaded.name(562), loaded.name(77), len(loaded.lineage(77))) == (
        "Escherichia coli",
        "",
        0,
    )


def test_an_empty_taxonomy_forbids_nothing(tmp_path):
    Taxonomy().save(tmp_path)
    assert forbidden(Taxonomy.load(tmp_path), 9606) == []


def test_a_taxdump_gives_the_tables_lineages_and_follows_merged_ids(taxonomy, write, tmp_path):
    nodes = {
        taxon: (path[max(n - 1, 0)][0], name)
        for path in NODES.values()
        for n, (taxon, name) in enumerate(path)
    }
    dumps = {
        "nodes": [(taxon, parent, "no rank") for taxon, (parent, _) in nodes.items()],
        "names": [(taxon, name, "", "scientific name") for taxon, (_, name) in nodes.items()]
        + [("2", '"Bacteria" Cavalier-Smith 1987', "", "authority")],
        "merged": [("7", "562")],
    }
    with tarfile.open(tmp_path / "taxdump.tar.gz", "w:gz") as archive:
        for name, rows in dumps.items():
            text = "".join("\t|\t".join(row) + "\t|\n" for row in rows)
            archive.add(write(text, f"{name}.dmp"), f"{name}.dmp")
    table = taxonomy(write(LINEAGE_TABLE))
    for dump in map(taxonomy, [tmp_path, tmp_path / "taxdump.tar.gz"]):
        pd.testing.assert_frame_equal(dump.nodes.drop(7).sort_index(), table.nodes)
        assert (dump.lineage(7).tolist(), dump.name(7)) == ([1, 2, 562, 7], "Escherichia coli")
    write("1\t|\t2\t|\n2\t|\t1\t|\n", "nodes.dmp")
    with pytest.raises(OntotailError, match="cycle"):
        taxonomy(tmp_path)


def test_a_flat_files_lineages_forbid_nothing_for_a_clade_that_they_lack(taxonomy, write, tmp_path):
    path = write("".join(flat_entry(f"P{taxon}", "MKVLW", taxon, {}) for taxon in NODES))
    named = taxonomy(path, as_folder(write, tmp_path))
    assert [forbidden(named, taxon) for taxon in (83333, 9606, 4932)] == [[2, 3], [5], [4]]
    names = ["cellular organisms", "Bacteria", "Escherichia coli", "Escherichia coli (strain K12)"]
    assert [named.name(node) for node in named.lineage(83333)[1:]] == names


def test_real_constraints(real_data, tmp_path):
    """UniProt's lineages by name must forbid no term that NCBI's lineages by id allow."""
    ontology = read_obo(real_data / "ecoli" / "go-basic_2020-01-01.obo.gz")[0]
    folder, terms = real_data / "go_extras" / "taxon_constraints_2020-01", ontology.terms.index
    lineages = read_flat_file(real_data / "formats" / "swissprot_sample.dat.gz").lineages
    by_id, by_name = (
        build_taxonomy(source, folder, ontology, Summary())
        for source in (real_data / "go_extras" / "lineage.tsv", lineages)
    )
    organelles = pd.Index(["GO:0005634", "GO:0005739", "GO:0005737"])  # and the cytoplasm
    for taxonomy in (by_id, by_name):
        assert taxonomy.forbidden(83333, organelles).tolist() == [True, True, False]
    for taxon in set(lineages) & set(by_id.nodes.index):
        assert not (by_name.forbidden(taxon, terms) & ~by_id.forbidden(taxon, terms)).any()

    # go-plus.json has no union_of, so its unions come from their is_a edges.
    groupings = (
        shutil.copytree(folder, tmp_path / "copy", copy_function=shutil.copyfile)
        / "go-taxon-groupings.obo"
    )
    groupings.write_text(re.sub("union_of: .*", "", groupings.read_text()))
    pd.testing.assert_frame_equal(
        *(read_constraints(path).rows for path in (folder, groupings.parent))
    )


def test_a_taxon_comes_from_the_header_or_else_the_annotations(write):
    fasta = write(">P1 OX=9606 GN=own\nMK\n>P2\nMW\n>P3\nMQ\n", "in.fasta")
    gaf = write(gaf_row("P1", term(2)) + gaf_row("P2", term(2)).replace("4932", "4932|taxon:562"))
    proteins = annotated_proteins(fasta, gaf, write(OBO, "go.obo"), ["IDA"], Summary())
    assert proteins.table["taxon"].tolist() == [9606, 4932]
    assert proteins.table["gene"].tolist() == ["own", "GENE"]
    assert (proteins.taxon, list(proteins.unannotated.index)) == (None, ["P3"])


@pytest.fixture
def split(taxonomy, write):
    def by_taxon(sizes, test=(), valid=()):
        tree = taxonomy(write(LINEAGE_TABLE))
        taxa = pd.Series([taxon for taxon, size in sizes.items() for _ in range(size)])
        shares = {"test": 0.1, "valid": 0.1}
        held_out = held_out_taxa(taxa, tree, {"test": test, "valid": valid}, shares)
        sets = species_split(taxa, tree, held_out)
        check_species_split(sets, taxa, tree, held_out)
        return dict(sets.groupby(taxa).agg(lambda names: "/".join(names.unique())))

    return by_taxon


def test_a_listed_taxon_takes_its_descendants_unless_a_nearer_one_is_listed(split):
    sizes = dict.fromkeys([0, 562, 83333, 1423, 9606, 77], 2)
    held_out = {1423: "test", 77: "test", 562: "valid", 83333: "valid"}
    assert split(sizes, test=[2, 77], valid=[562]) == dict.fromkeys(sizes, "train") | held_out


def test_chosen_organisms_leave_most_of_each_large_clade_in_training(split):
    sizes = {9606: 900, 83333: 40, 1423: 40, 4932: 50, 77: 30}
    assert split(sizes) == {9606: "train", 83333: "train", 1423: "train", 4932: "valid", 77: "test"}
    assert split({9606: 9, 4932: 8, 1423: 7}) == {9606: "train", 4932: "test", 1423: "valid"}


@pytest.mark.parametrize(
    ("listed", "message"),
    [
        ({"test": [10090]}, "test_taxa: no annotated protein is of taxon 10090"),
        ({"test": [2], "valid": [2]}, "in both"),
        ({"test": [2], "valid": [2759]}, "no organism for train"),
    ],
)
def test_faults_in_a_species_split(split, listed, message):
    with pytest.raises(OntotailError, match=message):
        split({9606: 9, 4932: 8, 1423: 7}, **listed)


def test_training_rows_from_a_held_out_proteins_paper_are_dropped():
    rows = [("A", "x", "PMID:1"), ("B", "x", "PMID:1"), ("B", "y", "PMID:1"), ("T", "x", "PMID:1")]
    direct = pd.DataFrame(rows, columns=["id", "label", "citation"])
    sets = pd.Series({"A": "train", "B": "train", "T": "test"})
    sets, direct = without_shared_publications(sets, direct, Summary())
    assert list(sets.index) == ["B", "T"]
    assert sorted(direct["id"] + direct["label"]) == ["By", "Tx"]
