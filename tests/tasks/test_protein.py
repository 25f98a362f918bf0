import pandas as pd
import pytest

from ontotail.errors import OntotailError
from ontotail.launch.config import resolve
from ontotail.tasks.labelling import label_instances
from ontotail.tasks.protein.annotations import annotated_proteins
from ontotail.tasks.splits import random_split
from ontotail.tasks.summary import Summary
from support.simulated import gaf_row, stanza, term

FASTA = ">P1\nMK\n>P2\nMW\n>P3\nMQ\n"
OBO = (
    stanza(1)
    + stanza(2, f"is_a: {term(1)}", f"alt_id: {term(9)}")
    + stanza(3, f"relationship: part_of {term(1)}")
    + stanza(4, "is_obsolete: true")
)
PAIRS = [["P1", term(2)], ["P1", term(3)], ["P2", term(2)]]
EVIDENCE = resolve({})["labels"]["evidence"]


@pytest.fixture
def join(write):
    def joined(annotations, summary=None, later=None):
        files = write(FASTA, "in.fasta"), write(annotations), write(OBO, "in.obo")
        return annotated_proteins(*files, EVIDENCE, summary or Summary(), later)

    return joined


def test_every_annotation_row_is_kept_or_counted(join):
    rows = [
        gaf_row("P1", term(2), qualifier="enables"),
        gaf_row("P1", term(9)),
        gaf_row("P1", term(3), qualifier="CONTRIBUTES_TO"),
        gaf_row("S0001", term(9), product="UniProtKB:P2"),
        *(gaf_row("P3", term(2), qualifier=q) for q in ("NOT", "NOT|enables", "NOT|", "not")),
        gaf_row("P3", term(2), evidence="IEA"),
        gaf_row("P3", term(4)),
        gaf_row("P3", term(77)),
        gaf_row("Q9", term(2)),
        gaf_row("CPX-1", term(2), product="UniProtKB:P3").replace("protein", "protein_complex"),
        gaf_row("URS1", term(2)).replace("protein", "snoRNA"),
    ]
    proteins = join("".join(rows), summary := Summary())
    assert proteins.direct[["id", "label"]].to_numpy().tolist() == PAIRS
    assert proteins.sequences.to_dict() == {"P1": "MK", "P2": "MW"}
    assert {(outcome, why): n for item, outcome, why, n in summary.rows if "rows" in item} == {
        ("read", ""): 14,
        ("dropped", "a complex or an RNA"): 2,
        ("dropped", "NOT qualifier"): 4,
        ("dropped", "evidence code not in labels.evidence"): 1,
        ("dropped", "id has no sequence"): 1,
        ("dropped", "term is not in the ontology"): 1,
        ("dropped", "term is obsolete, with no replacement"): 1,
        ("changed", "alt_id or replaced_by mapped to the current term"): 2,
        ("dropped", "repeats an id and term"): 1,
        ("kept", ""): 3,
    }


@pytest.mark.parametrize(
    "table",
    [
        f"Entry\tGene Ontology IDs\nP1\t{term(2)}; {term(3)}\nsp|P2|X\t{term(2).lower()}\nP3\t\n",
        "protein,term,evidence\n"
        + "".join(f"{protein},{label},ida\n" for protein, label in PAIRS)
        + f"P3,{term(2)},IEA\n",
    ],
    ids=range(2),
)
def test_a_table_in_place_of_a_gaf(join, table):
    assert join(table).direct[["id", "label"]].to_numpy().tolist() == PAIRS


@pytest.mark.parametrize(
    ("annotations", "message"),
    [
        (gaf_row("Q9", term(2)), "share no ids: .* like P1, the second like Q9"),
        (gaf_row("P1", "GO:77"), "share no terms"),
        (gaf_row("P1", term(2), "IEA"), "no row is left by NOT and labels.evidence"),
        ("!gaf-version: 2.2\n", "holds no annotation"),
        ("protein,term\n", "holds no annotation"),
    ],
    ids=range(5),
)
def test_inputs_that_leave_nothing(join, annotations, message):
    with pytest.raises(OntotailError, match=message):
        join(annotations)


def test_a_later_release_adds_only_proteins_that_had_no_annotation(join, write):
    later = "".join(gaf_row(protein, term(3)) for protein in ("P1", "P2", "P3"))
    earlier = gaf_row("P1", term(2)) + gaf_row("P2", term(2), "IEA")
    direct = join(earlier, later=write(later, "later.gaf")).direct
    expected = [["P1", term(2), False], ["P2", term(3), True], ["P3", term(3), True]]
    assert direct[["id", "label", "later"]].to_numpy().tolist() == expected
    with pytest.raises(OntotailError, match="annotates too few proteins"):
        join(later, later=write(later, "later.gaf"))


def test_the_vocabulary_counts_training_positives_only(join, tmp_path):
    proteins = join("protein,term\n" + f"P1,{term(2)}\nP2,{term(3)}\nP3,{term(3)}\n")
    split = pd.Series({"P1": "train", "P2": "train", "P3": "test"})

    def labelled(relations):
        known = tmp_path, split, proteins.direct, proteins.ontology
        return label_instances(*known, relations, 2, Summary())

    dataset = labelled(["is_a", "part_of"])
    assert dataset.labels["train_positives"].to_dict() == {term(1): 2}
    assert len(dataset.annotations) == 6
    assert dataset.without_test_labels().truth.sum(axis=1).tolist() == [1, 1, 0]
    with pytest.raises(OntotailError, match="no term has 2 training positives"):
        labelled(["is_a"])
    with pytest.raises(OntotailError, match="no relation partof"):
        labelled(["is_a", "partof"])


def test_known_counts_of_the_human_data(real_data, tmp_path):
    names = (
        "swissprot_human_2025-10.fasta.gz",
        "goa_human_2019-01-14.gaf.gz",
        "go_2019-01-27.obo.gz",
    )
    proteins = annotated_proteins(*(real_data / "human" / n for n in names), EVIDENCE, Summary())
    known = random_split(proteins.sequences.index, 0, 0.1, 0.1), proteins.direct, proteins.ontology
    for preset, pairs, terms in ((None, 1_071_701, 17_128), ("paper", 1_222_321, 17_520)):
        relations = resolve({"preset": preset})["labels"]["relations"]
        annotations = label_instances(tmp_path, *known, relations, 5, Summary()).annotations
        assert len(annotations) == pairs
        assert annotations.nunique().to_dict() == {"id": 15_544, "label": terms}
