"""The table task on files that once gave a wrong result in silence. The files are made up."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ontotail.errors import OntotailError
from ontotail.formats.features import Features, read_features
from ontotail.formats.ontologies import read_ontology
from ontotail.tasks.splits import split_by_person
from ontotail.tasks.summary import Summary
from ontotail.tasks.table.encoding import Encoding
from ontotail.tasks.table.sources import from_tables

INPUTS = Path(__file__).parent / "inputs"
EDGES = "child,parent,name\nHP:2,HP:1,Short stature\nHP:3,HP:1,Weight\n"
FEATURES = "id,x\nS1,1.5\nS2,2.5\nS3,3.5\nS4,4.5\n"
LABELS = "id,term\nS1,HP:2\nS2,HP:3\nS3,HP:2\nS4,HP:3\n"


def case(name, labels="annotations.csv", ontology="edges.csv", summary=None):
    paths = (INPUTS / name / file for file in ("features.csv", labels, ontology))
    return from_tables(*paths, ["IDA"], summary or Summary())


def labels_of(table):
    return table.direct.groupby("id")["label"].agg(" ".join).to_dict()


@pytest.fixture
def table(write):
    def read(features=FEATURES, labels=LABELS, edges=EDGES, **settings):
        files = write(features, "x"), write(labels, "y"), write(edges, "edges")
        return from_tables(*files, ["IDA"], Summary(), **settings)

    return read


def test_whole_numbers_that_pandas_wrote_as_floats():
    parents = dict(case("edge-float-parents").ontology.edges[["child", "parent"]].to_numpy())
    assert parents == {"2": "1", "3": "1", "4": "2", "5": "3"}


def test_relations_under_other_names(write):
    assert set(case("edge-relation-spelling").ontology.edges["relation"]) == {"is_a"}
    with pytest.raises(OntotailError, match=r"no edge of labels\.relations .* are broader"):
        read_ontology(write("child,parent,relation\na,b,broader\n"))


def test_an_edge_table_from_r_with_ec_numbers(table):
    edges = '"","id","label","parent"\n"1","1.-","a",NA\n"2","2.-","b",NA\n"3","1.1","c","1.-"\n'
    read = table(labels="id,ec\nS1,EC:1.1\nS2,2.-\nS3,c (1.1)\n", edges=edges)
    assert labels_of(read) == {"S1": "1.1", "S2": "2.-", "S3": "1.1"}
    parents = dict(read.ontology.edges[["child", "parent"]].to_numpy())
    assert parents == {"1.1": "1.-", "1.-": "(root)", "2.-": "(root)"}


def test_a_spreadsheets_errors_are_counted():
    case("hash-na-rows", summary=(summary := Summary()))
    counts = summary.table().groupby(["item", "outcome"])["count"].sum()
    assert counts["annotation rows"].to_dict() == {
        "read": 14,
        "dropped": 2,
        "kept": 12,
        "changed": 0,
    }
    assert counts["table rows"].to_dict() == {"read": 13, "dropped": 1, "kept": 12}


def test_hpo_annotations(table):
    expected = {"OMIM:1": "HP:0000002 HP:0000003", "OMIM:2": "HP:0000003"}
    assert labels_of(case("hpoa-message", "phenotype.hpoa", "hp.obo")) == expected
    labels = "id\thpo_id\tonset\tfrequency\nS1\tHP:2\tHP:3\t1/2\nS2\tHP:3\t\t0/5\n"
    assert labels_of(table(labels=labels)) == {"S1": "HP:2"}


def test_zeros_in_a_long_table_are_negatives():
    given = pd.read_csv(INPUTS / "long-table-zero-rows" / "annotations.csv").query("value == 1")
    assert labels_of(case("long-table-zero-rows")) == dict(given[["id", "term"]].to_numpy())


def test_a_comma_that_ends_each_row_shifts_nothing():
    assert (
        labels_of(case("trailing-comma-shifts-labels")).items()
        >= {"S1": "HP:2", "S2": "HP:3"}.items()
    )


def test_an_unknown_label_is_no_negative(table):
    assert not case("wide-na-negative").features.ids.isin(["S1", "S2"]).any()
    for labels in (
        "id,HP:2,HP:3\nS1,1,0\nS2,,1\nS3,0,0\n",
        "id,term,value\nS1,HP:2,1\nS2,HP:2,NA\nS2,HP:3,1\nS3,HP:2,0\n",
        "id,HP:2,HP:3\nS1,x,\nS3,,\n",  # with no 0 anywhere, a blank is the way to say no
    ):
        read = table(labels=labels)
        assert (list(read.features.ids), labels_of(read)) == (["S1", "S3"], {"S1": "HP:2"})
    with pytest.raises(OntotailError, match="2 of 3 instances, such as S2, have an unknown label"):
        table(labels="id,HP:2,HP:3\nS1,1,0\nS2,NA,1\nS3,0,NA\n")


def test_pandas_index_is_not_the_id():
    read = case("unnamed-index")
    assert (read.features.names, len(read.features.ids)) == (["x"], 12)
    assert set(read.features.numbers["x"][read.direct.query("label == 'HP:2'")["id"]]) == {100.5}


@pytest.mark.parametrize(
    "features",
    [
        ",mouse,x\n0,1,1.5\n1,2,2.5\n2,3,3.5\n",
        "Unnamed: 0,x,mouse_id\n0,1.5,1\n1,2.5,2\n2,3.5,3\n",
        '"x"\t"y"\n"1"\t1.5\t7\n"2"\t2.5\t7\n"3"\t3.5\t7\n',
        "# id,x\n1.000000e+00,1.5e+00\n2.000000e+00,2.5e+00\n3.000000e+00,3.5e+00\n",
        pd.DataFrame({"x": [3.5, 1.5, 2.5]}, [3, 1, 2]).to_parquet(),
    ],
    ids=range(5),
)
def test_numbered_instances_keep_their_own_labels(table, features):
    read = table(features, ",animal,term\n0,1,HP:2\n1,2,HP:3\n2,3,HP:3\n")
    by_x = dict(
        zip(read.features.numbers["x"][read.direct["id"]], read.direct["label"], strict=True)
    )
    assert by_x == {1.5: "HP:2", 2.5: "HP:3", 3.5: "HP:3"}


def test_the_id_is_the_column_that_the_labels_mention(table):
    features = "sample,x,barcode\na,1.5,S1\nb,2.5,S2\nc,3.5,S3\nd,4.5,S4\n"
    assert table(features).features.numbers.to_dict()["x"]["S2"] == 2.5
    with pytest.raises(OntotailError, match="has a row where its header should be"):
        table("S1,1,2\nS2,3,4\nS3,5,6\nS4,7,8\n")


def test_labels_and_second_ids_are_no_features():
    wide = case("wide-alt-id-column", "features.csv", "hp.obo")
    assert set(wide.direct["label"]) == {"HP:2", "HP:3", "HP:4"}
    for read in (wide, case("label-columns-leak"), case("table-patient-ids-in-model")):
        assert read.features.names == ["x"]


def test_labels_and_ids_under_any_spelling(table):
    flags, ids = [1, 0, 1, 0], [11, 15, 12, 19]
    leaks = {
        **dict.fromkeys(["HP.2", "hp_2", "label_HP:2", "Short stature", "HP:2 (short)"], flags),
        "diagnosis": ["HP:2", "HP:3"] * 2,
        "finding": ["short stature", "Weight"] * 2,
        "fold": ["train", "test"] * 2,
        **dict.fromkeys(["Unnamed: 0", "MRN", "visit_id", "Subject No"], ids),
        "record": ["AB123456", "AB123457"] * 2,
    }
    fair = {"weight": [70.5, 80, 60, 90], "lipid": ids, "smoker": flags, "site_id": flags}
    frame = pd.DataFrame({"id": ["S1", "S2", "S3", "S4"], **leaks, **fair})
    assert table(frame.to_csv(index=False)).features.names == list(fair)


def test_a_persons_rows_stay_in_one_split(table):
    rows = pd.DataFrame({"id": [f"S{n}" for n in range(30)], "Patient ID": np.arange(30) // 6})
    read = table(rows.assign(x=0.5).to_csv(index=False), rows[["id"]].assign(y="HP:2").to_csv())
    split = split_by_person(read.people, 0, 0.1, 0.1)[rows["id"]]
    assert split.groupby(np.arange(30) // 6).nunique().max() == 1
    assert split.value_counts().to_dict() == {"train": 18, "valid": 6, "test": 6}
    assert table().people is None


def test_marks_between_thousands(write):
    numbers = read_features(INPUTS / "thousands-separators" / "features.csv").numbers
    assert numbers[:3].to_numpy().tolist() == [
        [71.5, 1200, 1500],
        [72.5, 2200, 2500],
        [73.5, 980, 3500],
    ]
    for content, expected in {
        'id,a,b\nS1,0.5,"1,200"\nS2,1.5,980\n': [1200, 980],
        'id,b\nS1,"1,200.5"\nS2,"2,000,000"\n': [1200.5, 2e6],
        "id;b\nS1;1.200,5\nS2;3\n": [1200.5, 3],
        "id;a;b\nS1;0,5;1,200\nS2;1;3\n": [1.2, 3],
        "id,b\nS1,1.200\nS2,3.141\n": [1.2, 3.141],
        "id,b\nS1,12%\nS2,0.5 %\n": [12, 0.5],
    }.items():
        assert read_features(write(content)).numbers["b"].tolist() == expected
    with pytest.raises(OntotailError, match=r"line 2: the point in '1\.200' could mark"):
        read_features(write("id;b\nS1;1.200\nS2;980\n"))


def test_categories_count_towards_the_limit_on_cells():
    ids = pd.RangeIndex(90_000)
    features = Features(
        pd.DataFrame(index=ids), pd.DataFrame({"donor": (np.arange(len(ids)) // 5).astype(str)})
    )
    with pytest.raises(OntotailError, match="limit of 500,000,000 cells"):
        Encoding.fitted(features, "file")(features)


def test_a_line_without_end_is_refused(write):
    with pytest.raises(OntotailError, match="limit of 20,000,000 characters in a line"):
        read_features(write(gzip.compress(b"id,x\n") + gzip.compress(b"1" * 2**20, 1) * 4000))
