"""Which outputs are set aside. tests/table/test_workflow.py does the same through Snakemake."""

from pathlib import Path

import pytest

from ontotail.launch import stale

DOWNLOAD = ["results/inputs/ontology.download", "results/inputs/ontology.json"]
OUTPUTS = [*DOWNLOAD, "results/model/model.json", "results/predictions/a.tsv"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for path in map(Path, [*OUTPUTS, "results/mine.txt", "mine.txt"]):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()


def test_a_download_stays_unless_another_replaces_it():
    stale.record(OUTPUTS, lambda path: "old")
    assert stale.stale_outputs(lambda path: "old", []) == []
    assert stale.stale_outputs(lambda path: None, []) == OUTPUTS[2:]
    assert stale.stale_outputs(lambda path: "new", []) == OUTPUTS


def test_an_input_of_the_run_stays():
    stale.record(["results/model", OUTPUTS[3]], lambda path: "old")
    assert stale.stale_outputs(lambda path: "new", [OUTPUTS[2]]) == OUTPUTS[3:]
    assert stale.stale_outputs(lambda path: "new", [], Path("results/predictions")) == OUTPUTS[3:]


def test_with_no_ledger_only_what_a_rule_makes_is_stale():
    assert sorted(stale.stale_outputs(dict.fromkeys(OUTPUTS, "new").get, [])) == OUTPUTS[2:]


def test_a_ledger_reaches_nothing_outside_results():
    stale.record(["mine.txt", "results/../mine.txt", str(Path("mine.txt").resolve())], str)
    assert stale.stale_outputs(lambda path: "new", []) == []
