"""The table task and the two stages, from simulated files to a report and predictions."""

import os
import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

import ontotail
from ontotail.cli.main import main
from ontotail.dataset import Dataset
from ontotail.formats.tables import read_tsv
from ontotail.scores import Scores
from support.project import Project, run_once

EDGES = [("a1", "a"), ("a2", "a"), ("ab", "a"), ("ab", "b"), ("b1", "b"), ("never", "b1")]


def write_files(folder, scrambled_test=False):
    rng = np.random.default_rng(0)
    ids = pd.Index([f"PERSON{n:03}" for n in range(240)], name="sample")
    x = pd.DataFrame(rng.normal(size=(240, 6)), ids).add_prefix("gene").round(3)
    x["site"] = rng.choice(["lung", "skin"], 240)
    terms = {"a1": x.gene0 > 0.3, "a2": x.gene1 > 1, "ab": x.gene2 > 0.8, "b1": x.site == "lung"}
    y, split = pd.DataFrame(terms), pd.Series(["train", "train", "valid", "test"] * 60, ids)
    if scrambled_test:
        y[split == "test"] = ~y[split == "test"]
    folder.mkdir(exist_ok=True)
    x.mask(rng.random(x.shape) < 0.03).to_csv(folder / "x.csv")
    y.apply(lambda row: ";".join(row.index[row]), axis=1).rename("terms").to_csv(folder / "y.csv")
    split.rename("split").to_csv(folder / "split.csv")
    pd.DataFrame(EDGES, columns=["child", "parent"]).to_csv(folder / "edges.csv", index=False)


def create(folder):
    write_files(folder)
    project = Project(folder)
    project.configure(
        preset="hmc",
        models=["similarity_bayes", "embedding_knn", "ensemble"],
        data={"features": "x.csv", "annotations": "y.csv", "ontology": "edges.csv"},
        split={"method": "file", "file": "split.csv"},
        train={"max_epochs": 15, "batch_size": 16},
        mlp={"hidden": 16, "learning_rate": 0.01, "keep_probability": 0.9},
        two_stage={"shards": 2},
        evaluate={"bootstrap_samples": 20},
        report={"dpi": 50},
        model={"refit": False},
    )
    return project


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return run_once(tmp_path_factory, "les échantillons", create)


def test_every_label_but_the_root_is_scored_as_scikit_learn_would(run):
    dataset = Dataset.load(run.results / "dataset")
    assert list(dataset.labels.index) == ["a", "a1", "a2", "ab", "b", "b1", "never"]
    truth = dataset.truth[dataset.rows("test")].toarray()
    scores = Scores.load(run.results / "scores" / "ensemble.test.npz").scores[:, :7]
    micro = read_tsv(run.results / "tables" / "micro.tsv").query("metric == 'ap'")
    found = micro.set_index("model")["value"]
    assert found["ensemble"] == pytest.approx(
        average_precision_score(truth, scores, average="micro")
    )
    assert found["ensemble"] > 0.93
    assert found.min() > 0.7
    assert run.pending() == set()


def test_the_refit_learns_from_validation_labels_and_never_from_test_labels(run, tmp_path):
    def scores(project, split):
        return Scores.load(project.results / "scores" / f"ensemble.{split}.npz").scores

    other = run.copy(tmp_path / "other")
    write_files(other.folder, scrambled_test=True)
    other.run("results/scores/ensemble.test.npz")
    np.testing.assert_array_equal(scores(other, "test"), scores(run, "test"))
    other.configure(evaluate={"refit": False})
    other.run("results/scores/ensemble.test.npz")
    np.testing.assert_array_equal(scores(other, "valid"), scores(run, "valid"))
    assert abs(scores(other, "test") - scores(run, "test")).max() > 0.05


def test_stage_two_lists_consistent_labels_and_the_report_shows_its_effect(run, browse):
    dataset = Dataset.load(run.results / "dataset")
    listed = read_tsv(run.results / "two_stage" / "similarity_bayes.labels.tsv.gz")
    pairs = set(zip(listed["id"], listed["label"], strict=True))
    assert all((i, parent) in pairs for child, parent in EDGES for i, k in pairs if k == child)
    true = set(zip(dataset.annotations["id"], dataset.annotations["label"], strict=True))
    calls = read_tsv(run.results / "tables" / "calls.tsv").set_index(["bin", "metric"])["value"]
    assert calls["marginals", "precision"] == pytest.approx(len(pairs & true) / len(pairs))
    assert (calls["map", "inconsistent"], calls["map", "optimal"]) == (0, 1)
    page = browse(run.results / "report.html")
    assert page.locator("figure.precision_recall img").count() == 1
    assert page.get_by_role("columnheader", name="MAP (Stage II)").count() == 1


def test_predict_gives_the_evaluated_scores_whatever_the_order_of_columns(run, tmp_path, capsys):
    evaluated = Scores.load(run.results / "scores" / "ensemble.test.npz")
    table = pd.read_csv(run.folder / "x.csv", index_col=0).iloc[::-1, ::-1].assign(note="1.5x")
    scores = ontotail.TableModel(run.results / "model").scores(table)
    np.testing.assert_allclose(scores.loc[evaluated.ids], evaluated.scores, atol=1e-5)

    command = ["predict", str(run.results / "model"), str(tmp_path / "new.csv")]
    table.to_csv(tmp_path / "new.csv")
    assert main([*command, "--all", "--min-score", "0.5", "-o", str(tmp_path / "calls.tsv")]) == 0
    calls = read_tsv(tmp_path / "calls.tsv")
    assert len(calls) == (scores.drop(columns="(root)") >= 0.5).sum(axis=None)
    table.drop(columns="gene3").to_csv(tmp_path / "new.csv")
    assert main([*command, "-o", str(tmp_path / "none.tsv")]) == 1
    assert "lacks 1 of the model's 7 features, such as gene3" in capsys.readouterr().err
    assert not any(b"PERSON" in path.read_bytes() for path in run.results.glob("model/**/*.*"))


def test_a_network_alone_is_refitted_on_all_rows_and_keeps_none(run, tmp_path):
    alone = run.copy(tmp_path / "alone")
    alone.configure(models=["bayesian"], model={"refit": True})
    alone.run("results/model")
    calls = ontotail.TableModel(alone.results / "model").predict(alone.folder / "x.csv")
    sites = pd.read_csv(alone.folder / "x.csv", index_col=0)["site"]
    assert (sites[calls.query("term == 'b1'")["id"]] == "lung").mean() > 0.9
    assert pd.read_parquet(alone.results / "model" / "donors.parquet").shape[0] == 0


def test_a_copy_with_new_labels_keeps_nothing_of_the_old_ones(run, tmp_path):
    """Snakemake alone would see nothing to do: its records are gone, and the file looks old."""
    copy = run.copy(tmp_path / "copy")
    shutil.rmtree(copy.folder / ".snakemake")
    (notes := copy.results / "tables" / "notes.txt").write_text("mine")
    copy.configure(report={"dpi": 51})
    assert "Nothing to be done" in copy.run("results/dataset/summary.tsv")
    assert not (copy.results / "report.html").exists()
    assert (copy.results / "model").exists()

    write_files(copy.folder, scrambled_test=True)
    os.utime(copy.folder / "y.csv", (0, 0))
    copy.run("results/dataset/summary.tsv")
    old, new = (Dataset.load(x.results / "dataset").truth for x in (run, copy))
    assert (old != new).nnz
    left = {path.name for path in copy.results.glob("[!.]*")}
    assert left == {"benchmarks", "dataset", "inputs", "logs", "tables"}
    assert list(notes.parent.iterdir()) == [notes]
    stale = copy.folder / "results.stale"
    assert (stale / "model" / "model.json").exists()
    assert not (stale / "dataset" / "summary.tsv").exists()
