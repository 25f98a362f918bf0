"""The disease task from simulated events to a report, a comparison and predictions."""

import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from ontotail.cli.main import main
from ontotail.dataset import HELD_OUT, Dataset
from ontotail.errors import OntotailError
from ontotail.formats.files import read_json
from ontotail.formats.tables import read_tsv
from ontotail.methods.ensemble import stacker
from ontotail.methods.predictor import Job, load_predictor
from ontotail.methods.registry import DISEASE_METHODS
from ontotail.prediction.meds import predict_meds
from ontotail.prediction.model import Model
from ontotail.scores import Scores, open_scores
from ontotail.shards import Shards
from ontotail.tasks.disease.simulation import simulate
from ontotail.tasks.summary import Summary
from support.fitting import fitted
from support.project import Project, run_once

PREFIX = "PATIENT"


@pytest.fixture(scope="module")
def claims(tmp_path_factory):
    def create(folder):
        folder.mkdir(exist_ok=True)
        events = pd.concat(simulate(600, seed=1))
        events.assign(patient=PREFIX + events["patient"].astype(str)).to_csv(
            folder / "e.csv", index=False
        )
        project, network = Project(folder), {"embedding": 8, "learning_rate": 0.01}
        project.configure(
            task="disease",
            models=["logistic", "bayesian"],
            data={"events": "e.csv"},
            cohort={
                "index_date": "2015-01-01",
                "target_depth": "chapter",
                "shards": 2,
                "training_share": 0.5,
            },
            split={"valid": 0.2, "test": 0.2},
            train={"max_epochs": 8, "batch_size": 16},
            patient_net={"bayesian": network},
            two_stage={"models": ["logistic", "bayesian"], "shards": 1},
            evaluate={"bootstrap_samples": 20},
            report={"dpi": 50},
        )
        return project

    return run_once(tmp_path_factory, "les patients", create)


def test_labels_are_the_windows_diagnoses_and_test_labels_stay_out_of_the_shards(claims):
    folder = claims.results / "dataset"
    dataset, pairs = Dataset.load(folder), read_tsv(folder / "annotations.tsv.gz")
    events = pd.read_csv(claims.folder / "e.csv", dtype=str).query("vocabulary == 'ICD9CM'")
    window = events[events["date"].between("2015-01-01", "2015-09-30")]
    circulatory = set(window.loc[window["code"].str[:3].between("390", "459"), "patient"])
    assert set(pairs.query("label == '390-459'")["id"]) == circulatory & set(
        dataset.instances.index
    )
    sizes = dataset.instances["split"].value_counts()
    assert sizes["train"] == pytest.approx(1.5 * sizes["test"], abs=2)

    def carried(split):
        parts = Shards(folder).walk(dataset.rows(split))
        return sum(shard.truth[rows].sum(axis=0) for shard, rows in parts)[: len(dataset.labels)]

    assert carried("train").tolist() == dataset.labels["train_positives"].tolist()
    assert not carried("test").any()


def test_both_methods_learn_and_are_calibrated_on_average(claims):
    terms = read_tsv(claims.results / "tables" / "terms.tsv")
    assert terms[["logistic_auroc", "bayesian_auroc"]].mean().min() > 0.55
    for model in ("logistic", "bayesian"):
        scores = Scores.load(claims.results / "scores" / f"{model}.test.npz").scores[
            :, : len(terms)
        ]
        assert scores.sum() == pytest.approx(terms["test_positives"].sum(), rel=0.25)


def test_stage_two_takes_the_ancestors_where_a_method_scores_them(claims):
    for model, has_root in (("logistic", False), ("bayesian", True)):
        labels = read_tsv(claims.results / "two_stage" / f"{model}.labels.tsv.gz")["label"]
        assert len(labels) and ("ROOT" in set(labels)) == has_root


def test_nothing_that_is_shown_or_shared_names_a_patient(claims):
    shown = ["report.html", "provenance.json", "logs/**/*.log", "tables/*", "model/**/*.*"]
    shown += ["training/*"]
    for path in (path for pattern in shown for path in claims.results.glob(pattern)):
        assert PREFIX.encode() not in path.read_bytes(), path
    assert "Figure 2." in (claims.results / "report.html").read_text()
    assert read_json(claims.results / "provenance.json")["inputs"]["events"]["sha256"]
    assert claims.pending() == set()


def test_predict_gives_the_evaluated_scores_and_ignores_the_future(claims, tmp_path, capsys):
    events = pd.read_csv(claims.folder / "e.csv", dtype=str).fillna("")
    events[events["date"] < "2015"][::-1].to_csv(tmp_path / "past.csv", index=False)
    command = ["predict", str(claims.results / "model"), str(tmp_path / "past.csv"), "--all"]
    command += ["--min-score", "0", "-o", str(tmp_path / "calls.parquet")]
    assert main([*command, "--index-date", "2015-01-01"]) == 0
    calls = pd.read_parquet(tmp_path / "calls.parquet").pivot(
        index="patient", columns="term", values="score"
    )
    evaluated = Scores.load(claims.results / "scores" / "bayesian.test.npz")
    assert evaluated.labels[-1] == "ROOT"
    np.testing.assert_allclose(
        calls.loc[evaluated.ids, evaluated.labels[:-1]], evaluated.scores[:, :-1], atol=1e-5
    )

    assert main(command) == main([*command, "--index-date", "2005-01-01"]) == 1
    errors = capsys.readouterr().err
    assert "say when to predict from" in errors
    assert "check the index date" in errors


def test_runs_of_both_tasks_side_by_side(claims, finished, tmp_path):
    assert main(["compare", str(claims.results), str(finished.folder), "-o", str(tmp_path)]) == 0
    table = read_tsv(tmp_path / "table2.tsv")
    assert list(table["run"].unique()) == [
        "les patients",
        "première analyse: No reference proteomes",
    ]
    assert (
        table["value"].tolist()[:4]
        == read_tsv(claims.results / "tables" / "micro.tsv")["value"].tolist()
    )
    assert "| Logistic regression | Bayesian | Best hit |" in (tmp_path / "table1.md").read_text()
    assert (tmp_path / "figure3.pdf").stat().st_size


@pytest.mark.parametrize("name", ["boosting", "ensemble"])
def test_a_saved_method_gives_the_evaluated_scores(claims, name, monkeypatch, tmp_path):
    monkeypatch.setattr(stacker, "_STEPS", 30)
    whole = Dataset.load(claims.results / "dataset", ["shards"])
    members = {
        member: {x: open_scores(claims.results / f"scores/{member}.{x}.npz") for x in HELD_OUT}
        for member in DISEASE_METHODS[name].members
    }
    job = Job(name, 0, {}, members=members)
    predictor, scores = fitted(whole.without_test_labels(), job, DISEASE_METHODS)
    truth, labels = whole.truth[whole.rows("test")].toarray(), len(whole.labels)
    test = scores["test"].scores
    assert test[:, :labels].sum() == pytest.approx(truth.sum(), rel=0.25)
    common = truth.sum(axis=0) >= 5
    assert roc_auc_score(truth[:, common], test[:, :labels][:, common]) > 0.55

    shutil.copytree(claims.results / "training", tmp_path, dirs_exist_ok=True)
    predictor.save(tmp_path)
    loaded = load_predictor(tmp_path, name, DISEASE_METHODS, whole.donors)
    again = {x: np.vstack([loaded.score(part) for part in whole.parts(x)]) for x in HELD_OUT}
    np.testing.assert_allclose(again["test"], test, atol=1e-5)
    if members:
        # The saved blend has seen the validation patients, so it must not be what scored them.
        assert not np.allclose(again["valid"], scores["valid"].scores, atol=1e-3)
        assert (test[:, -1] >= test.max(axis=1)).all()  # the root


def test_first_diagnoses_are_reported_for_every_model(claims):
    table = read_tsv(claims.results / "tables" / "first_diagnoses.tsv").query("bin == 'micro'")
    first = table.query("metric == 'ap'").set_index("model")["value"]
    every = read_tsv(claims.results / "tables" / "micro.tsv").query("metric == 'ap'")
    assert list(first.index) == list(every["model"])
    assert (first.to_numpy() < every["value"].to_numpy()).all()  # simulated codes recur


def test_scores_in_the_form_of_meds(claims, tmp_path):
    model, path = Model(claims.results / "model"), tmp_path / "meds.parquet"
    events = pd.read_csv(claims.folder / "e.csv", dtype=str)[:300]

    def predict(events):
        events.to_csv(tmp_path / "e.csv", index=False)
        blocks = model.blocks(tmp_path / "e.csv", Summary(), index_date="2015-01-01")
        predict_meds(model, blocks, path, 0.5)

    with pytest.raises(OntotailError, match="whole numbers"):
        predict(events)
    assert not path.exists()
    predict(events.assign(patient=events["patient"].str.removeprefix(PREFIX)))
    table, scores = pd.read_parquet(path), model.scores(tmp_path / "e.csv", index_date="2015-01-01")
    expected = [scores.at[str(row.subject_id), row.code] for row in table.itertuples()]
    assert len(table) == len(scores) * model.donors.vocabulary
    assert table["predicted_boolean_probability"].tolist() == expected
    assert table["predicted_boolean_value"].tolist() == [score >= 0.5 for score in expected]
    assert set(table["prediction_time"]) == {pd.Timestamp("2015-01-01")}
