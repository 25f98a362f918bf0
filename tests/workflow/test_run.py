"""Whole runs with real Snakemake and real aligners."""

import hashlib
import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

from ontotail.formats.files import read_json
from ontotail.formats.tables import read_tsv
from ontotail.scores import Scores
from support.project import Project, rules_in
from support.simulated import proteome, term, write_inputs


def test_the_tables_follow_from_the_published_files(finished):
    results = finished.results
    scores = Scores.load(results / "scores" / "bayesian.test.npz")
    assert scores.scores.dtype == np.float32
    pairs = read_tsv(results / "dataset" / "annotations.tsv.gz")
    truth = pd.crosstab(pairs["id"], pairs["label"]).loc[scores.ids, scores.labels].to_numpy()
    positives = read_tsv(results / "dataset" / "labels.tsv")["train_positives"]
    rare = np.flatnonzero(positives.between(5, 10) & truth.any(axis=0))
    expected = np.mean([average_precision_score(truth[:, n], scores.scores[:, n]) for n in rare])

    binned = read_tsv(results / "tables" / "binned.tsv").set_index(["model", "bin", "metric"])
    assert list(binned) == ["value", "low", "high", "labels"]
    row = binned.loc["bayesian", "5-10", "ap"]
    assert (row["value"], row["labels"]) == (pytest.approx(expected), len(rare))
    assert row["low"] < row["value"] < row["high"]
    difference = read_tsv(results / "tables" / "differences.tsv").query("bin == '5-10'")
    lead = expected - binned.loc[("blast", "5-10", "ap"), "value"]
    assert difference.set_index("metric").loc["ap", "value"] == pytest.approx(lead, abs=1e-7)


def test_provenance(finished):
    recorded = read_json(finished.results / "provenance.json")
    checksum = hashlib.sha256((finished.folder / "in.obo").read_bytes()).hexdigest()
    assert recorded["inputs"]["ontology"].items() >= {
        ("sha256", checksum),
        ("release", "simulated"),
    }
    assert recorded["software"]["search"]["blast"].startswith("2.")
    assert recorded["config"]["labels"]["min_positives"] == 5


def test_snakemakes_own_report(project):
    project.run("--report", "report.zip")
    names = " ".join(zipfile.ZipFile(project.folder / "report.zip").namelist())
    assert "figure3_binned.png" in names
    assert "table1.tsv" in names


def test_changing_the_test_proteins_annotations_changes_no_score(finished, project):
    split = read_tsv(finished.results / "dataset" / "instances.tsv").set_index("id")["split"]
    proteins = proteome()
    proteins.loc[proteins["id"].map(split) == "test", "term"] = term(11)
    write_inputs(project.folder, proteins[::-1])
    project.run("results/tables/binned.tsv")
    for path in (finished.results / "scores").iterdir():
        changed = Scores.load(project.results / "scores" / path.name)
        np.testing.assert_equal(vars(changed), vars(Scores.load(path)))
    assert project.tables()["binned.tsv"] != finished.tables()["binned.tsv"]


def test_a_list_of_seeds_shares_the_search_and_repeats_a_single_run(finished, project):
    project.configure(seed=[0, 1])
    targets = (f"results/{path}" for path in ("report.html", "seed-1/report.html", "seed-1/model"))
    assert not rules_in(project.run(*targets)) & {"proteins", "blast", "hits"}
    binned = [project.results / f"seed-{seed}" / "tables" / "binned.tsv" for seed in (0, 1)]
    assert binned[0].read_text() == finished.tables()["binned.tsv"] != binned[1].read_text()
    values = pd.concat([read_tsv(path)["value"] for path in binned], axis=1)
    mean = read_tsv(project.results / "tables" / "binned.tsv")
    np.testing.assert_allclose(mean["value"], values.mean(axis=1))
    assert "mean of seeds 0, 1" in (project.results / "report.html").read_text()


def test_a_diverging_trial_does_not_sink_the_grid(project):
    grid = {"learning_rate": [1e30, 1e-6, 0.01], "filters": 8, "hidden": 16, "keep_probability": 1}
    project.configure(grid=grid | {"enabled": True})
    project.run("results/scores/bayesian.test.npz")
    ranking = read_tsv(project.results / "grid" / "bayesian.tsv")
    assert ranking["learning_rate"].tolist() == [0.01, 1e-6, 1e30]
    assert "stopped being finite" in ranking["failure"][2]
    trained = read_json(project.results / "training" / "bayesian.json")
    assert trained["valid_loss"] == pytest.approx(ranking["valid_loss"][0])


def test_diamond_and_a_split_file(tmp_path):
    project = Project.create(
        tmp_path / "d é",
        models=["blast"],
        search={"tool": "diamond"},
        split={"method": "file", "file": "my split.csv"},
    )
    write_inputs(project.folder, name=r"=cost $\frac{ of <b>")
    split = proteome()[["id"]].assign(split=["train"] * 100 + ["valid", "test"] * 10)
    split.to_csv(project.folder / "my split.csv", index=False)
    project.run()
    assert read_tsv(project.results / "dataset" / "instances.tsv").equals(split)
    assert read_tsv(project.results / "tables" / "micro.tsv")["value"][0] > 0.75


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"serach": {"tool": "blast"}}, "did you mean search?"),
        ({"data": {"sequences": "absent.fa"}}, "absent.fa: data.sequences names this file"),
        ({"data": {"sequences": "other.fa"}}, "other.fa and in.gaf share no ids"),
    ],
)
def test_mistakes_stop_the_run_before_the_search(tmp_path, settings, message):
    project = Project.create(tmp_path, **settings)
    (tmp_path / "other.fa").write_text(">Q1\nMKW\n")
    output = project.run(fails=True)
    assert message in output
    assert "Traceback" not in output
    assert not (project.results / "search").exists()
