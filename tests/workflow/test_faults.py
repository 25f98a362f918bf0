"""After a fault, a rerun gives the results of an unbroken run."""

import contextlib
import os
import shutil
import signal
import subprocess
import time

import pytest

from ontotail.launch.paths import WORKFLOW
from support.project import Project

AS_A_MODULE = f"""
module ontotail:
    snakefile: {str(WORKFLOW / "Snakefile")!r}
    config: config

use rule * from ontotail as ontotail_*
"""


def kill_when(project, pattern, *arguments):
    """SIGKILL the workflow and its jobs as soon as a file that matches `pattern` appears."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    command = project.command(*arguments)
    with subprocess.Popen(command, cwd=project.folder, start_new_session=True, **quiet) as running:
        try:
            while not any(project.results.glob(pattern)):
                assert running.poll() is None, f"the run ended before {pattern}"
                time.sleep(0.002)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(running.pid, signal.SIGKILL)
    # As when the kill comes before Snakemake has noted the job.
    shutil.rmtree(project.folder / ".snakemake" / "incomplete", ignore_errors=True)


def test_a_kill_in_every_stage_as_a_module_of_another_snakefile(finished, tmp_path):
    """Two things are checked at once, since each needs a whole run from nothing."""
    project = Project.create(tmp_path)
    (tmp_path / "Snakefile").write_text(AS_A_MODULE)
    project.workflow = tmp_path
    for first_file in (
        "proteins/*.parquet",
        "dataset/instances.tsv",
        "search/blast/all.database/*",
        "search/blast/hits/*",
        "scores/bayesian.valid.npz",
        "tables/binned.tsv",
        "figures/*.pdf",
    ):
        kill_when(project, first_file, "ontotail_all")
        shutil.rmtree(tmp_path / ".snakemake" / "locks")  # as --unlock does
    project.run("ontotail_all")
    assert project.tables() == finished.tables()


def test_killed_training_resumes_to_the_same_scores(project):
    project.configure(train={"max_epochs": 60, "patience": 60})
    target = "results/scores/bayesian.test.npz"
    project.run(target)
    unbroken = (project.folder / target).read_bytes()
    (project.folder / target).unlink()
    kill_when(project, "training/bayesian.checkpoint", target)
    project.run("--unlock")
    assert "resuming after epoch" in project.run(target)
    assert (project.folder / target).read_bytes() == unbroken
    assert not list(project.results.glob("training/*.checkpoint"))


@pytest.mark.parametrize("lost", ["search/blast/hits/all-0.tsv.gz", "training/bayesian.json"])
def test_a_full_disk(finished, project, tmp_path, lost):
    """A limit on file size stands in for the disk. It is set inside the job, to spare Snakemake."""
    (project.results / lost).unlink()
    (tmp_path / "limit.sh").write_text("ulimit -f 1\n")
    limited = os.environ | {"BASH_ENV": str(tmp_path / "limit.sh")}
    output = project.run(f"results/{lost}", "--force", fails=True, env=limited)
    assert "Traceback" not in output
    assert not (project.results / lost).exists()
    project.run("results/tables/binned.tsv", "--forcerun", "tables")
    assert project.tables() == finished.tables()


def test_an_aligner_that_fails_halfway(finished, project, tmp_path):
    failing = tmp_path / "blastp"
    failing.write_text(
        f'#!/bin/sh\n{shutil.which("blastp")} "$@" | head -n 3\necho "no memory" >&2\nexit 3\n'
    )
    failing.chmod(0o755)
    shutil.rmtree(project.results / "search" / "blast" / "hits")
    path = {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    output = project.run("--forcerun", "blast", fails=True, env=os.environ | path)
    assert "no memory" in output
    assert not list(project.results.glob("search/blast/hits/all-*"))
    hits = "results/dataset/hits.parquet"
    project.run(hits, "--forcerun", "blast")
    assert (project.folder / hits).read_bytes() == (finished.folder / hits).read_bytes()


def test_a_diverging_model_fails_its_job_with_a_message(project):
    project.configure(cnn={"bayesian": {"learning_rate": 1e30}})
    output = project.run(fails=True)
    assert "bayesian: the loss stopped being finite" in output
    assert "Traceback" not in output
    assert not list(project.results.glob("scores/bayesian.*"))
