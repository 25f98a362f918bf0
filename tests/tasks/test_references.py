import pandas as pd
import pytest

from ontotail.errors import OntotailError
from ontotail.launch.config import resolve
from ontotail.launch.inputs import locate
from ontotail.ontology import incidence
from ontotail.tasks.labelling import label_instances
from ontotail.tasks.protein.annotations import annotated_proteins
from ontotail.tasks.protein.references import linked_to_held_out, with_references
from ontotail.tasks.summary import Summary
from support.simulated import gaf_row, stanza, term

OBO = stanza(1) + "".join(stanza(number, f"is_a: {term(1)}") for number in (2, 3, 4))
OWN = "".join(gaf_row(f"P{n}", term(2), cites=f"PMID:{n}|GO_REF:1") for n in (1, 2, 3))
SPLIT = pd.Series({"P1": "train", "P2": "valid", "P3": "test"})
NONE = pd.Index([])


@pytest.fixture
def join(write):
    def joined(*references, later=None, sequence="MW"):
        files = [
            (
                write(f">M1\n{sequence * n}\n>M2\nMC\n>P3\nMQ\n", f"{n}.fa"),
                write("".join(rows), f"{n}"),
            )
            for n, rows in enumerate(references, 1)
        ]
        own = write("".join(f">P{n}\nMK\n" for n in range(1, 6)), "own.fa"), write(OWN, "own.gaf")
        later = later and write(later, "later.gaf")
        return annotated_proteins(*own, write(OBO, "o.obo"), ["IDA"], Summary(), later, files)

    return joined


def theirs(direct):
    return direct.query("reference")[["id", "label"]].drop_duplicates().to_numpy().tolist()


def test_a_reference_is_filtered_and_cannot_bring_the_tested_proteins_back(join):
    rows = [gaf_row("M1", term(3)), gaf_row("M2", term(3), "IEA"), gaf_row("P3", term(2))]
    assert theirs(join(rows).direct) == [["M1", term(3)]]
    with pytest.raises(OntotailError, match="has no protein that"):
        join(rows[1:])


@pytest.mark.parametrize(
    ("label", "citations", "kept"),
    [
        (2, ["MGI:MGI:7|PMID:3"], False),
        (2, ["pmid: 2"], False),
        (2, ["PMID:3", "PMID:9"], True),  # another paper found it too
        (2, ["PMID:1"], True),  # a training protein's
        (2, ["PMID:33"], True),
        (2, ["GO_REF:1"], True),
        (3, ["PMID:3"], True),
    ],
)
def test_a_row_goes_if_a_held_out_protein_has_its_term_and_paper(join, label, citations, kept):
    direct = join([gaf_row("M1", term(label), cites=cites) for cites in citations]).direct
    split, left = with_references(SPLIT, direct, NONE, Summary())
    assert (split.get("M1") == "reference") == bool(theirs(left)) == kept


def test_a_homology_split_drops_the_held_out_proteins_homologues(join):
    proteins = join([gaf_row("M1", term(3)), gaf_row("M2", term(3))])
    ids = proteins.sequences.index
    for pair in (["M1", "P3"], ["P2", "M1"]):
        links = incidence(pd.Series([pair[0], "M2"]), pd.Series([pair[1], "P1"]), ids, ids)
        close = linked_to_held_out(links, ids, SPLIT)
        assert theirs(with_references(SPLIT, proteins.direct, close, Summary())[1]) == [
            ["M2", term(3)]
        ]


def test_a_temporal_split_drops_rows_newer_than_the_training_release(join):
    later = gaf_row("P4", term(2)) + gaf_row("P5", term(2))
    rows = [gaf_row("M1", term(3), date="20190101"), gaf_row("M2", term(3), date="20190102")]
    assert theirs(join(rows, later=later).direct) == [["M1", term(3)]]
    with pytest.raises(OntotailError, match="line 3: has a date that is not like"):
        join([*rows, gaf_row("M2", term(4), date="1/2/19")], later=later)
    with pytest.raises(OntotailError, match="needs a date column"):
        join([f"protein,term\nM1,{term(3)}"], later=later)


def test_one_id_in_two_references_needs_one_sequence(join):
    both = [gaf_row("M1", term(3))], [gaf_row("M1", term(4))]
    with pytest.raises(OntotailError, match="M1 has another sequence"):
        join(*both)
    same = ([gaf_row("M2", term(number))] for number in (3, 4))
    assert theirs(join(*same).direct) == [["M2", term(3)], ["M2", term(4)]]


def test_references_train_but_leave_the_vocabulary_and_its_counts_alone(join, tmp_path):
    proteins = join([gaf_row("M1", term(2), cites="PMID:9"), gaf_row("M2", term(3))])
    split, direct = with_references(SPLIT, proteins.direct, NONE, Summary())
    dataset = label_instances(tmp_path, split, direct, proteins.ontology, ["is_a"], 1, Summary())
    assert dataset.labels["train_positives"].to_dict() == {term(1): 1, term(2): 1}
    assert list(dataset.training_terms) == [term(1), term(2), term(3)]
    assert list(dataset.instances.index[dataset.training_rows]) == ["M1", "M2", "P1"]


def test_an_organism_is_downloaded_from_the_runs_own_releases():
    mouse = {"taxon": 10090, "mnemonic": "mouse", "gaf_name": "mgi"}
    remote = locate(resolve({"data": {"references": mouse}})).remote
    assert remote["reference1-annotations"]["url"].endswith("2018-07-02/annotations/mgi.gaf.gz")
    assert remote["reference1-sequences"] == remote["sequences"] | {
        "taxon": 10090,
        "mnemonic": "MOUSE",
    }
