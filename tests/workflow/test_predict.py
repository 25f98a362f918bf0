"""Annotating proteomes through the workflow, and refitting."""

import pandas as pd

import ontotail
from ontotail.formats.files import read_json
from ontotail.formats.tables import read_tsv
from support.project import Project, rules_in


def assert_as_the_api(project, model, fasta, name, **options):
    calls = read_tsv(project.results / "predictions" / f"{name}.tsv")
    expected = ontotail.Model(model, threads=1).predict(fasta, **options)
    assert len(calls)
    text = expected.select_dtypes("str").columns  # an empty cell is read back as missing
    calls[text], expected[text] = calls[text].astype(object).fillna(""), expected[text].fillna("")
    pd.testing.assert_frame_equal(calls, expected, check_dtype=False, atol=1e-5)


def test_shards_give_the_calls_of_one_command(best):
    assert_as_the_api(best, best.results / "model", best.folder / "in.fasta", "in")
    assert read_json(best.results / "predictions" / "in.html.json")["proteins"] == 120
    assert "also learnt from 40 proteins of reference" in (best.results / "report.html").read_text()


def test_a_given_model_is_used_without_training_even_for_fewer_proteins_than_shards(
    finished, tmp_path
):
    model, project = finished.results / "model", Project.create(tmp_path)
    (tmp_path / "one.fa").write_text(
        "".join((tmp_path / "in.fasta").read_text().splitlines(True)[:2])
    )
    settings = {"proteomes": {"one": "one.fa"}, "shards": 2, "formats": "tsv", "all": True}
    project.configure(predict={"model": str(model), "min_score": 0.05, **settings})
    assert not rules_in(project.run()) & {"proteins", "download", "train"}
    assert_as_the_api(project, model, tmp_path / "one.fa", "one", min_score=0.05, ancestors=True)
    assert project.pending() == set()


def test_a_refit_learns_from_all_but_keeps_the_held_out_calibration(best, tmp_path):
    project = best.copy(tmp_path / "copy")
    before, tables = read_json(project.results / "model" / "model.json"), project.tables()
    project.configure(model={"refit": True})
    project.run("results/model")
    after = read_json(project.results / "model" / "model.json")
    assert (before["instances"], after["instances"]) == (96, 120)
    for key in ("thresholds", "validation"):
        assert before[key] == after[key]
    saved, fitted = (
        read_json(project.results / r / "ensemble.json") for r in ("model/predictors", "training")
    )
    assert (saved["stacker"], saved["blend"]) == (fitted["stacker"], fitted["blend"])
    first, again = (
        read_json(project.results / r / "training/mlp_flat.json") for r in (".", "refit")
    )
    assert len(again["history"]) == again["best_epoch"] == first["best_epoch"]
    assert project.tables() == tables
    assert len(ontotail.Model(project.results / "model").predict(project.folder / "in.fasta"))
