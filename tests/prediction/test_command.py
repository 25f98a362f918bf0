"""`ontotail predict`, and the tools that read its output."""

import json
import shutil

import pandas as pd
import pytest
from cafaeval.evaluation import cafa_eval
from goatools.anno.gaf_reader import GafReader
from goatools.anno.idtogos_reader import IdToGosReader

from ontotail.cli.main import main
from ontotail.launch.choices import FORMATS
from support.simulated import proteome, term


def test_the_default_table_and_its_counts(predict, write, capsys):
    records = "".join(">" + proteome()["id"] + "\r\n" + proteome()["sequence"] + "\r\n")
    sequence = proteome()["sequence"][0]
    fasta = write(f"{records}>=cmd\n{sequence}\n>empty\n>=cmd\n{sequence}\n")
    calls = predict("--min-score", "0.7", fasta=fasta)
    assert list(calls.columns[:6]) == ["protein", "term", "name", "namespace", "score", "donor"]
    assert calls["score"].min() >= 0.7
    uncalled = 121 - calls["protein"].nunique()
    assert 0 < uncalled < 121
    said = capsys.readouterr().err
    assert f"proteins: 121; proteins with no call: {uncalled};" in said
    assert "(empty record): 1; records skipped (repeats an earlier record): 1" in said
    assert "\n'=cmd," in predict("--min-score", "0.01", fasta=fasta, output="a.csv").read_text()


def test_other_tools_read_the_same_calls(predict, finished, write):
    calls = predict()
    expected = calls.groupby("protein")["term"].agg(set).to_dict()
    parquet = pd.read_parquet(predict(output="a.parquet"))
    pd.testing.assert_frame_equal(
        parquet.fillna({"donor": ""}), calls, check_dtype=False, atol=1e-5
    )
    assert IdToGosReader(str(predict("--format", "goatools", output="a.txt"))).id2gos == expected
    lines = predict(output="a.topgo").read_text().splitlines()
    assert {name: set(terms.split(",")) for name, terms in map(str.split, lines)} == expected

    gaf = GafReader(str(predict("--taxon", "4932", output="a.gaf")))
    assert gaf.get_id2gos(namespace="BP") == expected
    assert gaf.chk_associations(str(write("", "faults.txt")))
    assert {(*a.Qualifier, a.Evidence_Code, *a.Taxon) for a in gaf.associations} == {
        ("involved_in", "IEA", 4932)
    }

    submitted = predict(output="submitted/a.cafa")
    truth = write(proteome()[["id", "term"]].to_csv(sep="\t", header=False, index=False))
    _, best = cafa_eval(
        finished.folder / "in.obo", submitted.parent, truth, n_cpu=1, no_orphans=True
    )
    assert best["f"]["f"].item() > 0.6
    assert best["f"]["cov_max"].item() == 1


@pytest.mark.parametrize("form", FORMATS)
def test_a_proteome_with_no_hit_and_no_call(predict, write, form):
    path = predict("--min-score", "1", "--format", form, fasta=write(">a\nMKV\n"), output="none")
    assert b"GO:00" not in path.read_bytes()


@pytest.mark.parametrize(
    ("fasta", "options", "message"),
    [
        (">a\n" + "acgtn" * 30 + "RY", [], "holds DNA or RNA"),
        (">a\nMKV\n>a\nMKW\n", [], "line 3: a was given earlier"),
        (">a\nMKV\n", ["--aligner", "absent"], "cannot find absent"),
        (">a\nMKV\n", ["--aligner", "false"], "failed with status 1"),
        (">a\nMKV\n", ["--precision", "80"], "between 0 and 1, not 80"),
    ],
    ids=["dna", "repeat", "absent", "failing", "percent"],
)
def test_faults_in_the_call(predict, write, capsys, fasta, options, message):
    predict(*options, fasta=write(fasta), status=1)
    assert message in capsys.readouterr().err


def test_an_input_is_never_overwritten(model, write):
    fasta = write(">a\nMKV\n")
    for output in (fasta, model / "terms.parquet"):
        before = output.read_bytes()
        assert main(["predict", str(model), str(fasta), "-o", str(output)]) == 1
        assert output.read_bytes() == before


def test_the_aligner_may_be_named_by_its_path(predict, tmp_path, caplog):
    (tmp_path / "my diamond").symlink_to(shutil.which("diamond"))
    assert term(10) in set(predict("--aligner", str(tmp_path / "my diamond"), "--all")["term"])
    assert "made with blast" in caplog.text


def edit(key, value):
    def change(model):
        path = model / "model.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | {key: value}))

    return change


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (edit("format", 99), "has model format 99, and this ontotail reads up to"),
        (edit("vocabulary", 3), "model.json: has been changed"),
        (lambda model: (model / "model.json").write_text("{"), "model.json: cannot be read"),
        (lambda model: (model / "donors.npz").write_text(""), "donors.npz: has been cut"),
        (lambda model: (model / "bayesian.safetensors").unlink(), "is missing"),
        (shutil.rmtree, "is not a folder"),
    ],
    ids=["newer", "edited", "unreadable", "cut", "missing", "absent"],
)
def test_a_damaged_or_newer_model(predict, model, capsys, damage, message):
    damage(model)
    predict(status=1)
    assert message in capsys.readouterr().err


def test_the_folder_names_no_path_and_holds_no_pickle_or_database(run):
    folder = run.results / "model"
    kinds = {".json", ".md", ".npz", ".parquet", ".safetensors", ".txt"}
    assert {path.suffix for path in folder.rglob("[!.]*.*")} <= kinds
    card = (folder / "README.md").read_text()
    assert "| ontology | in.obo | simulated |" in card
    assert str(run.folder.parent) not in card + (folder / "model.json").read_text()
