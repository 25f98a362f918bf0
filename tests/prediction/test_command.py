"""`ontotail predict`, and the tools that read its output."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from cafaeval.evaluation import cafa_eval
from goatools.anno.gaf_reader import GafReader
from goatools.anno.idtogos_reader import IdToGosReader

from ontotail import Model, OntotailError
from ontotail.cli.main import main
from ontotail.formats.predictions import is_ours
from ontotail.formats.tables import read_tsv
from ontotail.launch.choices import FORMATS
from support.simulated import AMINO_ACIDS, proteome, term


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
    assert "(empty record): 1\nrecords dropped (repeats an earlier record): 1" in said
    assert "\n'=cmd," in predict("--min-score", "0.01", fasta=fasta, output="a.csv").read_text()


def test_other_tools_read_the_same_calls(predict, finished, write):
    calls = predict()
    expected = calls.groupby("protein")["term"].agg(set).to_dict()
    parquet = pd.read_parquet(predict(output="a.parquet"))
    pd.testing.assert_frame_equal(
        parquet[calls.columns[:14]].fillna({"donor": ""}),
        calls.iloc[:, :14],
        check_dtype=False,
        atol=1e-5,
    )
    assert IdToGosReader(str(predict("--format", "goatools", output="a.txt"))).id2gos == expected
    lines = predict(output="a.topgo").read_text().splitlines()
    assert {name: set(terms.split(",")) for name, terms in map(str.split, lines)} == expected

    gaf = GafReader(str(predict("--taxon", "4932", "--min-score", "0.9", output="a.gaf")))
    confident = predict("--min-score", "0.9").query("donor != ''")
    assert gaf.get_id2gos(namespace="BP") == confident.groupby("protein")["term"].agg(set).to_dict()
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


def test_every_format_from_one_scoring_and_again_over_itself(predict, tmp_path, monkeypatch):
    scorings, scored = [], Model.scored
    monkeypatch.setattr(Model, "scored", lambda *a, **k: scorings.append(1) or scored(*a, **k))
    outputs = [f"--output={tmp_path}/all.{form}" for form in FORMATS]
    together = predict(*outputs, "--cores", "1")
    assert len(scorings) == 1
    assert all(is_ours(tmp_path / f"all.{form}", form) for form in FORMATS)
    pd.testing.assert_frame_equal(together, predict(output="all.tsv"))
    rows = read_tsv(tmp_path / "all.per-protein").set_index("protein")
    assert list(rows.index) == list(proteome()["id"])
    assert rows["biological_process"].str.count("GO:").sum() == len(together)


def test_random_sequences_get_no_call_and_no_promise(predict, write, tmp_path, capsys):
    rng = np.random.default_rng(1)
    fasta = write("".join(f">r{n}\n{''.join(rng.choice(AMINO_ACIDS, 200))}\n" for n in range(9)))
    outputs = [f"--output={tmp_path}/no.{form}" for form in FORMATS if form != "cafa"]
    assert predict(*outputs, fasta=fasta).empty
    assert not any(b"GO:00" in path.read_bytes() for path in tmp_path.glob("no.*"))
    said = capsys.readouterr().err
    assert "warning: Of 9 proteins, 0 had a significant hit" in said
    assert "were right" not in said + (tmp_path / "no.html").read_text().partition("<h2")[0]

    forced = predict("--min-score=0.01", f"--output={tmp_path}/forced.gaf", fasta=fasta)
    assert len(forced) > 0
    assert forced[["precision", "donor", "evalue"]].replace("", None).isna().all(axis=None)
    assert "GO:00" not in (tmp_path / "forced.gaf").read_text()


def test_candidates_are_ranked_by_score_and_are_never_their_own_donors(run, tmp_path, capsys):
    folder, path = run.results / "model", tmp_path / "ranked.tsv"
    options = ["--term", "Term 11", "--term", term(12), "--top", "15", "-o", str(path)]
    assert main(["candidates", str(folder), "--cores", "1", *options]) == 0
    table, known = read_tsv(path), proteome().set_index("id")
    assert list(table.columns[:5]) == ["term", "rank", "protein", "score", "status"]
    assert list(table["term"]) == [term(11)] * 15 + [term(12)] * 15
    assert (table["donor"] != table["protein"]).all()
    assert table["donor"].str.len().max() > 0
    has_it = known["term"][table["protein"]].to_numpy() == table["term"]
    assert (table["status"] == np.where(has_it, "known", "new")).all()
    assert "average precision" in capsys.readouterr().err

    # A search for the same proteins gives what the stored hits gave.
    model = Model(folder, threads=1)
    sequences = known["sequence"][known.index.isin(model.donors.instances.index)]
    best = model.scores(sequences.to_dict(), own_donor=False)[term(11)].nlargest(15)
    np.testing.assert_allclose(table["score"][:15], best, atol=1e-4)


def test_candidates_of_a_fasta_and_a_term_that_is_not_there(model):
    opened, known = Model(model, threads=1), proteome().set_index("id")
    donor = opened.donors.instances.index[0]
    queries = dict.fromkeys([donor, "renamed"], known["sequence"][donor])
    table = opened.candidates(known["term"][donor], queries).set_index("protein")
    assert table["status"].to_dict() == {donor: "known", "renamed": "new"}
    assert donor not in set(table["donor"])
    assert list(opened.candidates(known["term"][donor], queries, only_new=True)["rank"]) == [1]
    with pytest.raises(OntotailError, match=f"among these.\n  {term(1)}  term 1\n"):
        opened.candidates("term", queries)


@pytest.mark.parametrize("name", ["calls.xlsx", "calls", "tsv", "calls.fasta", "calls.html.gz"])
def test_an_unknown_suffix_is_refused(predict, name):
    predict(output=name, status=1)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("my.tsv", "protein\tterm\nP1\tGO:0000001\n"),
        ("my.gaf", "!gaf-version: 2.2\n!generated-by: UniProt\n"),
        ("my.html", "<!doctype html>\n<title>ontotail report</title>"),
        ("my.goatools", "P1\tGO:0000001\nP1\tGO:0000002\n"),
        ("my.parquet", b"PAR1\xff"),
        ("my.csv", b"\xff\xfe\x00"),
    ],
)
def test_a_file_of_the_users_is_never_replaced(model, write, capsys, name, content):
    path, fasta = write(content, name), write(">a\nMKV\n")
    before = path.read_bytes()
    assert main(["predict", str(model), str(fasta), "-o", str(path)]) == 1
    assert "is not an output of ontotail" in capsys.readouterr().err
    assert path.read_bytes() == before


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
        (lambda model: (model / "predictors" / "bayesian.safetensors").unlink(), "is missing"),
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
