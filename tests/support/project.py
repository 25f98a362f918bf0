"""Running the real workflow on simulated data."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import yaml
from filelock import FileLock

from ontotail.launch.config import overlay
from ontotail.launch.paths import WORKFLOW
from support.simulated import write_inputs

_NETWORK = {"filters": 8, "hidden": 16, "learning_rate": 0.01}
SMALL = {
    "models": ["blast", "bayesian"],
    "download": {"store": "store"},
    "search": {"shards": 2},
    "train": {"max_epochs": 4, "batch_size": 16, "device": "cpu"},
    "cnn": {"flat": _NETWORK, "weighted": _NETWORK, "bayesian": _NETWORK},
    "mlp": {"hidden": 16, "learning_rate": 0.01},
    "evaluate": {"bootstrap_samples": 50},
    "report": {"dpi": 50},
    "model": {"refit": False},
}


# Targets for every file in tables/, without the figures, the report and the saved model.
TABLES = ("results/tables/table1.tsv", "results/tables/curves.tsv")
# `python -m snakemake`, which starts a fifth sooner with no garbage collection.
_SNAKEMAKE = "import gc; gc.disable(); import snakemake.cli; gc.freeze(); snakemake.cli.main()"


@dataclass
class Project:
    folder: Path
    workflow: Path = WORKFLOW

    @classmethod
    def create(cls, folder, **settings):
        project = cls(folder)
        project.configure(**overlay(SMALL | {"data": write_inputs(folder)}, settings))
        return project

    @property
    def results(self):
        return self.folder / "results"

    def configure(self, **settings):
        path = self.folder / "my.yaml"
        earlier = yaml.safe_load(path.read_text()) if path.exists() else {}
        path.write_text(yaml.safe_dump(overlay(earlier, settings)))

    def copy(self, folder):
        shutil.copytree(self.folder, folder)
        return Project(folder)

    def command(self, *arguments):
        snakefile = self.workflow / "Snakefile"
        options = ["--snakefile", snakefile, "--configfile", "my.yaml", "--cores", "1"]
        return [sys.executable, "-c", _SNAKEMAKE, *arguments, *options]

    def run(self, *arguments, fails=False, **options):
        return execute(self.command(*arguments), self.folder, fails, **options)

    def pending(self):
        """The rules that a run would start."""
        return rules_in(self.run("--dry-run")) - {"all"}

    def tables(self):
        return {path.name: path.read_text() for path in self.results.glob("tables/[!.]*")}


def rules_in(output):
    return set(re.findall(r"^(?:local)?rule (\w+):", output, re.MULTILINE))


def execute(command, folder, fails=False, **options):
    """The command's output, once it has succeeded or failed as expected."""
    done = subprocess.run(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )
    assert (done.returncode != 0) == fails, done.stdout[-5000:]
    return done.stdout


def run_once(tmp_path_factory, name, create):
    """For all of pytest's workers."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / name
    with FileLock(folder.with_suffix(".lock")):
        if not (folder / "results" / "report.html").exists():
            create(folder).run()
    return Project(folder)
