"""A saved model gives the scores that were evaluated, whatever else is in the file."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch

import ontotail
from ontotail.cli.main import main
from ontotail.launch.paths import WORKFLOW
from ontotail.scores import Scores
from ontotail.tasks.protein import aligner
from ontotail.tasks.protein.esm import has_bfloat16
from support.simulated import AMINO_ACIDS, proteome

STORED = Path(__file__).parent / "stored"
SEQUENCES = proteome().set_index("id")["sequence"]


def test_the_test_proteins_get_their_evaluated_scores_in_any_company(finished, monkeypatch):
    run = finished
    model = ontotail.Model(run.results / "model", threads=1)
    evaluated = Scores.load(run.results / "scores" / f"{model.manifest['method']}.test.npz")
    monkeypatch.setattr(aligner, "_BLOCKS", {"blast": 15_000, "diamond": 15_000})
    for ids in (SEQUENCES.index[::-1], evaluated.ids[:1]):
        scores = model.scores(SEQUENCES[ids])[evaluated.labels]
        shared = pd.Index(evaluated.ids).isin(ids)
        np.testing.assert_allclose(
            scores.loc[evaluated.ids[shared]], evaluated.scores[shared], atol=1e-5
        )


def test_a_training_protein_is_a_donor_to_its_own_sequence_under_any_name(run):
    model = ontotail.Model(run.results / "model", threads=1)
    donor, other = model.donors.instances.index[-2:]
    queries = dict.fromkeys([donor, other, "p0", "new"], SEQUENCES[donor])
    calls = model.predict(queries, min_score=0.01, ancestors=True)
    first, *rest = (
        rows.drop(columns=["protein", "status"]) for _, rows in calls.groupby("protein")
    )
    assert first.query("donor == @donor")[["identity", "coverage"]].min().tolist() == [1, 1]
    # No training protein had a hit as close as this, yet it must count for more, not less.
    assert first.query("donor == @donor")["score"].max() >= 0.95
    for rows in rest:
        pd.testing.assert_frame_equal(rows.set_index("term"), first.set_index("term"))


def test_proteins_as_gene_callers_write_them(run):
    long = "".join(np.random.default_rng(0).choice(AMINO_ACIDS, 35_000))
    plain = SEQUENCES.iloc[0]
    queries = {"a": plain, "b": f"{plain.lower()}*", "c": "MKV", "d": "MUOBZXJ" * 9, "e": long}
    model = ontotail.Model(run.results / "model", threads=1)
    scores = model.scores(queries).iloc[:, : model.predictor.width]
    assert ((scores > 0) & (scores <= 1)).all(axis=None)
    np.testing.assert_allclose(scores.loc["a"], scores.loc["b"], atol=1e-6)


@pytest.mark.parametrize("folder", sorted(STORED.glob("format-*")), ids=lambda path: path.name)
def test_a_model_of_each_released_format_gives_the_scores_that_it_gave(folder):
    # Embeddings differ between processors with and without bfloat16.
    plain = folder / "expected-float32.csv"
    use_plain = plain.exists() and not has_bfloat16(torch.device("cpu"))
    expected = pd.read_csv(plain if use_plain else folder / "expected.csv", index_col=0)
    # A sample named for --fast holds the scores of that mode, which needs no embeddings.
    model = ontotail.Model(folder, threads=1, fast=folder.name.endswith("fast"))
    scores = model.scores(SEQUENCES[expected.index])
    pd.testing.assert_frame_equal(scores, expected, atol=0.01, check_dtype=False, check_names=False)


@pytest.mark.parametrize("folder", sorted(STORED.glob("patients-*")), ids=lambda path: path.name)
def test_a_disease_model_of_each_released_format(folder, tmp_path):
    options = ["--index-date", "2015-01-01", "--all", "--min-score", "0", "-o", tmp_path / "a.csv"]
    assert main([*map(str, ["predict", folder, folder / "events.csv", *options])]) == 0
    found, expected = pd.read_csv(tmp_path / "a.csv"), pd.read_csv(folder / "expected.csv")
    pd.testing.assert_frame_equal(found[expected.columns], expected, atol=1e-4)


@pytest.mark.parametrize("folder", sorted(STORED.glob("table-*")), ids=lambda path: path.name)
def test_a_table_model_of_each_released_format(folder):
    scores = ontotail.TableModel(folder).scores(folder / "rows.csv")
    expected = pd.read_csv(folder / "expected.csv", index_col=0)
    pd.testing.assert_frame_equal(scores, expected, atol=1e-4, check_dtype=False, check_names=False)


def test_the_examples_in_the_docs(finished, monkeypatch, tmp_path):
    (tmp_path / "proteins.fasta").symlink_to(finished.folder / "in.fasta")
    (tmp_path / "results").symlink_to(finished.results)
    monkeypatch.chdir(tmp_path)
    names = {}
    examples = re.findall(r"```python\n(.*?)```", (WORKFLOW / "docs/python.md").read_text(), re.S)
    for example in examples:
        exec(example, names)
    assert names["calls"]["protein"].nunique() > 50
    assert names["metrics"].query("bin == 'micro' and metric == 'auroc'")["value"].item() > 0.95
    assert len(examples[1].splitlines()) <= 15
