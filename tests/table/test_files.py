"""Features, labels and ontologies as users bring them to the table task."""

import gzip
import io

import numpy as np
import pandas as pd
import pytest

from ontotail.errors import InputError, OntotailError
from ontotail.formats.arff import read_arff
from ontotail.formats.edge_tables import read_edge_table
from ontotail.formats.features import read_features
from ontotail.formats.ontologies import with_one_root
from ontotail.tasks.summary import Summary
from ontotail.tasks.table.encoding import Encoding
from ontotail.tasks.table.sources import from_arff, from_tables
from ontotail.tasks.vectors import principal_axes

CLEAN = "id,dose,site,chr\n007,1.5,liver,1\n008,,lung,X\nNA,-0.25,,2\n"


def parquet(**options):
    table = pd.read_csv(io.StringIO(CLEAN), dtype={"id": str}, keep_default_na=False, na_values="")
    return (table.set_index("id") if options else table).to_parquet()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace(",", "\t").replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace(".", ","),
        "My samples,,,\n\n" + CLEAN.replace("\n008", "\n,,,\n008") + "\n",
        "My samples\n" + CLEAN.replace("id,", ","),
        CLEAN.replace("id,", "").replace("-0", "−0"),
        CLEAN.replace(",,", ", n/a ,").replace("liver", '"Liver"') + "007,1.50,liver,1.0\n",
        "dose,Sample ID,site,chr\n1.5,007,liver,1\n?,008,lung,X\n-.25,NA,NA,2",
        gzip.compress(CLEAN.encode()),
        parquet(),
        parquet(index=True),
    ],
    ids=range(11),
)
def test_the_same_features_however_they_were_saved(write, content):
    features = read_features(write(content))
    assert list(features.ids) == ["007", "008", "NA"]
    assert list(features.numbers) == ["dose"]
    np.testing.assert_array_equal(features.numbers["dose"], [1.5, np.nan, -0.25])
    assert features.categories.to_dict("list") == {
        "site": ["liver", "lung", ""],
        "chr": ["1", "x", "2"],
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "9,2.x,lung,1\n", "line 5: dose holds numbers, but also '2.x'"),
        (CLEAN + "9,-inf,lung,1\n", "line 5: dose is infinite"),
        (CLEAN + "9,2\n", "line 5: has 2 cells, and not 4"),
        (CLEAN + ",2,lung,1\n", "line 5: has no id"),
        (CLEAN + "008,2,lung,X\n", "line 5: 008 was given earlier with other values"),
        ("id;n\na;999\nb;1,234\n", "line 3: the comma in '1,234' could mark"),
        ("a,0.5,1.5\nb,0.1,2.5\n", "line 1: holds numbers where the header should be"),
        (
            "id,n\n" + "".join(f"s{n},{n % 3}\n" for n in range(50)) + "s,l",
            "line 52: n holds numbers",
        ),
        ("id,dose\n", "has a header, but no row"),
        ("just\nwords\n", "is not a table"),
        (b"PAR1 cut short", "is not a whole Parquet file"),
    ],
)
def test_a_fault_in_the_features(write, content, message):
    with pytest.raises(InputError, match=message):
        read_features(write(content))


def test_a_numbered_id_is_no_comment(write):
    assert list(read_features(write("id,x\n#1,2\n# a note\n#2,3\n")).ids) == ["#1", "#2"]


def test_vectors_by_id_are_features(tmp_path):
    np.savez(tmp_path / "own.npz", ids=["a", "b"], embeddings=[[1, 2], [3, 4]])
    assert read_features(tmp_path / "own.npz").numbers.to_dict("index")["b"] == {"0": 3, "1": 4}


def test_the_encoding_follows_from_the_training_rows_alone(write):
    rows = "".join(f"s{n},{n % 2 * 2},{'ab'[n % 2]},7,name{n}\n" for n in range(6))
    features = read_features(write(f"id,x,kind,same,name\n{rows}new,,c,8,name0\nfar,1e9,a,7,\n"))
    encoding = Encoding.fitted(features.of(features.ids[:6]), "file")
    expected = [[np.arcsinh(1), 0, 1], [0, 0, 0], [np.arcsinh(1e9), 1, 0]]
    np.testing.assert_allclose(encoding(features)[5:], expected, atol=1e-5)


def test_the_axes_of_a_wide_table_keep_its_rows_angles():
    vectors = np.random.default_rng(0).normal(size=(30, 5000)).astype("f")
    vectors -= vectors.mean(axis=0)
    projected = vectors @ principal_axes(vectors, 0)
    np.testing.assert_allclose(projected @ projected.T, vectors @ vectors.T, atol=0.05)


EDGES = "Child;Parent;Name\nlung cancer;cancer;Of the lung\nflu;infection|airway;\ncancer;;Cancer\n"


def test_an_edge_table_with_several_at_the_top_gets_one_root(write):
    ontology = with_one_root(read_edge_table(write(EDGES)), ["is_a"])
    assert ontology.edges.groupby("child")["parent"].apply(list).to_dict() == {
        **{top: ["(root)"] for top in ("airway", "cancer", "infection")},
        "flu": ["airway", "infection"],
        "lung cancer": ["cancer"],
    }
    assert ontology.terms.loc["cancer", "name"] == "Cancer"
    with pytest.raises(OntotailError, match="a cycle through"):
        read_edge_table(write(EDGES + "cancer;lung cancer;\n"))
    with pytest.raises(InputError, match="line 5: 'Cancer' is also spelled"):
        read_edge_table(write(EDGES + "skin cancer;Cancer;\n"))


@pytest.mark.parametrize(
    "labels",
    [
        "Mouse,term\na,lung cancer\na,flu\nb,flu\nc,\nz,flu\n",
        "ID\tLabels\na\tlung cancer; flu\nb\tFLU\nc\t\n",
        "mouse,flu,lung cancer\na,1,TRUE\nb,1.0,0\nc,0,0\n",
    ],
)
def test_labels_in_long_or_wide_form(write, labels):
    files = write("mouse,x\na,1\nb,2\nc,3\nd,4\n", "x"), write(labels, "y"), write(EDGES, "edges")
    table = from_tables(*files, [], Summary())
    assert list(table.features.ids) == ["a", "b", "c"]
    pairs = sorted(table.direct["id"] + " " + table.direct["label"])
    assert pairs == ["a flu", "a lung cancer", "b flu"]


@pytest.mark.parametrize(
    "both", ["id,x,Label,split\na,1,flu,train\nb,2,cancer,test\n", "id,x,flu\na,1,1\nb,2,0\n"]
)
def test_labels_in_the_features_file_are_no_features(write, both):
    table = from_tables(write(both), write(both, "copy"), write(EDGES, "edges"), [], Summary())
    assert table.features.names == ["x"]


def test_a_transposed_table_is_named_as_such(write):
    files = (
        write("gene,a,b\nTP53,1,2\n", "x"),
        write("id,term\na,flu\n", "y"),
        write(EDGES, "edges"),
    )
    with pytest.raises(InputError, match="transpose"):
        from_tables(*files, [], Summary())


def arff(hierarchy, *rows):
    header = "% made by hand\n@relation x\n@ATTRIBUTE 'a b' REAL\n@attribute n {1, 2}\n"
    return f"{header}@ATTRIBUTE class hierarchical {hierarchy}\n@DATA\n" + "\n".join(rows)


def test_arff_with_a_tree(write):
    file = read_arff(write(arff("01,01/02,03/04", "?,1,01/02@03 % why", "", "0.5, '2',?")))
    assert file.classes.to_dict() == {"1": ["01/02", "03"], "2": []}
    assert dict(file.edges.to_numpy()) == {"01": "root", "01/02": "01", "03": "root", "03/04": "03"}
    assert (list(file.features.numbers), list(file.features.categories["n"])) == (
        ["a b"],
        ["1", "2"],
    )


def test_arff_with_go_keeps_its_three_roots_and_no_other(write):
    path = write(arff("root/GO0003674,root/GO0008150,GO0003674/GO1,GO0008150/GO2", "1,1,GO1"))
    table = from_arff(dict.fromkeys(["train", "valid", "test"], path), Summary())
    assert table.split.to_dict() == {"test-1": "test", "train-1": "train", "valid-1": "valid"}
    terms = with_one_root(table.ontology, ["is_a"]).terms
    assert terms["namespace"].str[:3].to_dict() == {
        **dict.fromkeys(["GO0003674", "GO1"], "mol"),
        **dict.fromkeys(["GO0008150", "GO2"], "bio"),
    }


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,1,09", "line 7: the class 09 is not in"),
        ("x,1,01", "line 7: a b holds numbers"),
        ("1,01", "line 7: has 2 cells"),
        ("{0 1, 2 01}", "line 7: is in sparse form"),
    ],
)
def test_a_fault_in_arff(write, row, message):
    with pytest.raises(InputError, match=message):
        read_arff(write(arff("01", row)))


@pytest.mark.parametrize(("name", "terms"), [("eisen_FUN", 461 + 1), ("eisen_GO", 3570 + 3)])
def test_the_yeast_benchmarks(real_data, name, terms):
    paths = {s: real_data / "hmc" / f"{name}.{s}.arff.gz" for s in ("train", "valid", "test")}
    table = from_arff(paths, Summary())
    assert (len(table.features.names), len(table.ontology.terms)) == (79, terms)
