"""A change reruns exactly what depends on it."""

import os
import shutil

import pytest

from ontotail.launch.code import commit
from ontotail.launch.paths import WORKFLOW

RENDER = {"figures", "provenance", "page"}
EVALUATE = {"evaluate", "tables", "typeset", *RENDER}
FIT = {"fit", "train", "saved_model", "curves", *EVALUATE}
SPLIT = {"dataset", "split_files", "training_hits", *FIT}
SEARCH = {"plan_search", "blast_database", "blast", "hits", "training_hits", *FIT}
PROTEINS = {"proteins", "aligner_version", *SEARCH, *SPLIT}


def test_a_second_run_does_nothing_even_after_a_move_or_a_touch(project):
    (project.folder / "in.gaf").touch()
    project.configure(download={"store": "elsewhere"})
    assert project.pending() == {"provenance", "page"}
    project.configure(download={"store": "store"})
    assert "Nothing to be done" in project.run()


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"report": {"dpi": 60}}, RENDER),
        ({"cnn": {"flat": {"filters": 9}}}, {"provenance", "page"}),
        ({"evaluate": {"bootstrap_samples": 60}}, EVALUATE),
        ({"cnn": {"bayesian": {"filters": 9}}}, {"train", "saved_model", "curves", *EVALUATE}),
        ({"labels": {"relations": ["is_a"]}}, PROTEINS),
        ({"seed": 1}, SPLIT),
        ({"search": {"max_evalue": 1}}, SEARCH),
    ],
)
def test_a_changed_setting(project, settings, expected):
    project.configure(**settings)
    assert project.pending() == expected


def test_a_changed_input_even_with_an_old_date(project):
    path = project.folder / "in.gaf"
    path.write_text(path.read_text().replace("IDA", "IEA", 1))
    os.utime(path, (0, 0))
    assert project.pending() == {"describe", *PROTEINS}


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("report/plots.py", {"figures", "page"}),
        ("report/templates/report.css", {"page"}),
        ("metrics/ranking.py", {"saved_model", "curves", *EVALUATE}),
        ("methods/neural/products.py", {"train", "saved_model", "curves", *EVALUATE}),
        ("tasks/splits.py", SPLIT),
        ("errors.py", set()),
    ],
)
def test_edited_code(project, tmp_path, file, expected):
    project.workflow = tmp_path / "clone"
    project.workflow.mkdir()
    for name in ("Snakefile", "config.yaml"):
        shutil.copy(WORKFLOW / name, project.workflow)
    for name in ("rules", "envs", "profiles", "scripts"):
        shutil.copytree(WORKFLOW / name, project.workflow / name)
    if commit():  # the provenance records it
        (project.workflow / "COMMIT").write_text(commit())
    with (project.workflow / "scripts" / "ontotail" / file).open("a") as source:
        source.write("# A comment.\n" if not expected else "\nEDITED = 1\n")
    assert project.pending() == expected
