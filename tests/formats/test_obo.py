import gzip

import pytest
from goatools.obo_parser import GODag

from ontotail.errors import InputError
from ontotail.formats.obo import read_obo
from ontotail.launch.paths import WORKFLOW
from ontotail.ontology import Dag
from support.simulated import stanza, term

CLEAN = stanza(1) + stanza(2, f"alt_id: {term(9)}", f"is_a: {term(1)} ! term 1")


def obsolete(number, *replacements):
    return stanza(number, "is_obsolete: true", *(f"replaced_by: {term(n)}" for n in replacements))


def test_ancestors_equal_those_of_goatools(write):
    path = WORKFLOW / "example" / "ontology.obo.gz"
    ontology, _ = read_obo(path)
    ids = ontology.terms.index
    ancestors = Dag.from_edges(ids, ontology.edges_of(["is_a"])[0]).ancestors
    oracle = GODag(str(write(gzip.decompress(path.read_bytes()))), prt=None)
    assert len(ids) > 5000
    for row in range(0, len(ids), 7):
        expected = oracle[ids[row]].get_all_parents() | {ids[row]}
        assert set(ids[ancestors[[row]].indices]) == expected


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN.lstrip().replace("\n", "\r\n"),
        CLEAN.replace("\n\n", "\n"),
        CLEAN.replace("\n", " \n\n"),
        CLEAN + "\n[Typedef]\nid: part_of\nname: part of\n\n[Instance]\nid: x\n",
        CLEAN.replace(": ", ":").replace("\n", "\n  "),
        CLEAN.replace(" ! term 1", '\t{source="PMID:1", note="a ! b"}').replace("2\n", "2 ! x\n"),
    ],
    ids=range(6),
)
def test_layouts(write, content):
    ontology, retired = read_obo(write(content))
    assert ontology.terms["name"].to_dict() == {term(1): "term 1", term(2): "term 2"}
    assert ontology.edges.to_numpy().tolist() == [[term(2), term(1), "is_a"]]
    assert retired == {term(9): term(2)}


def test_replacements_are_followed_only_where_there_is_one(write):
    stanzas = [obsolete(3, 4), obsolete(4, 9), obsolete(5), obsolete(6, 1, 2), obsolete(7, 7)]
    _, retired = read_obo(write(CLEAN + "".join(stanzas)))
    assert [retired[term(n)] for n in range(3, 8)] == [term(2), term(2), None, None, None]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<html>Not found</html>", "error page"),
        (">P1\nMK\n", "not an OBO file"),
        (CLEAN + stanza(2), "line 14: GO:0000002 is defined twice"),
        (CLEAN + stanza(3, "relationship: part_of"), "line 14: .* a relationship with no target"),
        (CLEAN + "\n[Term]\nname: lost\n", "line 14: this term has no id"),
        (
            CLEAN + stanza(3, f"is_a: {term(4)}") + stanza(4, f"is_a: {term(3)}"),
            "line 14: .* cycle",
        ),
        ("".join(stanza(n, f"is_a: {term(n + 1)}") for n in range(300)), "limit of 200 levels"),
    ],
    ids=range(7),
)
def test_faults(write, content, message):
    with pytest.raises(InputError, match=message):
        read_obo(write(content))


def test_another_ontology_with_qualifiers_and_a_parent_that_it_imports(write):
    content = """default-namespace: human_phenotype

[Term]
id: HP:1
name: All {of them}

[Term]
id: HP:2
is_a: HP:1 {source="OMIM:1"} ! All
is_a: BFO:9
relationship: part_of HP:1 {cardinality="1"}
"""
    ontology, _ = read_obo(write(content))
    assert ontology.terms.loc["HP:1"].tolist() == ["All {of them}", "human_phenotype", "", "", ""]
    edges, dropped = ontology.edges_of(["is_a", "part_of"])
    assert edges.to_numpy().tolist() == [["HP:2", "HP:1", "is_a"], ["HP:2", "HP:1", "part_of"]]
    assert dropped["parent is obsolete or not defined"] == 1


def test_subsets_and_the_ec_numbers_that_a_term_implies(write):
    lines = [
        "subset: goslim_generic",
        "subset: gocheck_do_not_annotate",
        'xref: EC:2.7.7.6 {source="skos:exactMatch"}',
        'xref: EC:1.1.1.1 {source="skos:narrowMatch"}',
        "xref: EC:3.1.-.-",
        "xref: EC:1.18.6",
        'xref: Reactome:R-HSA-1 "EC:9.9.9.9"',
    ]
    terms = read_obo(write(CLEAN + stanza(3, *lines)))[0].terms
    assert terms["subsets"].tolist() == ["", "", "gocheck_do_not_annotate goslim_generic"]
    assert terms["ec"].tolist() == ["", "", "1.18.6.- 2.7.7.6 3.1.-.-"]
