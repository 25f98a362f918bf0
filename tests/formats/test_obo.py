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
    ],
    ids=range(4),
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
        (CLEAN + stanza(2), "defined twice"),
        (CLEAN + stanza(3, "relationship: part_of"), f"stanza after {term(2)}"),
    ],
    ids=range(4),
)
def test_faults(write, content, message):
    with pytest.raises(InputError, match=message):
        read_obo(write(content))
