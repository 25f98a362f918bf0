# The checked config, and the helpers that rules share.

import json
import os
import re
import shlex
import sys
from pathlib import Path

from snakemake.exceptions import WorkflowError

# In a clone the library is in scripts/. An installed workflow lies inside the library.
_workflow_folder = Path(str(workflow.current_basedir)).parent
if (_workflow_folder / "scripts").is_dir():
    sys.path.insert(0, str(_workflow_folder / "scripts"))
else:
    sys.path.append(str(_workflow_folder.parents[1]))

from ontotail.errors import OntotailError
from ontotail.launch.code import VERSION, commit, fingerprint
from ontotail.launch.config import resolve
from ontotail.launch.grid import trials
from ontotail.launch.inputs import locate
from ontotail.launch.paths import LIBRARY
from ontotail.methods.registry import METHODS

try:
    config = resolve(config)
    INPUTS = locate(config)
except (OntotailError, OSError) as error:
    raise WorkflowError(str(error)) from None

# A run is the folder of one seed. A tree is a folder with a report: a run, or their mean.
if isinstance(config["seed"], list):
    RUNS = {f"results/seed-{seed}": seed for seed in config["seed"]}
    TREES = {"results": config["seed"], **RUNS}
else:
    RUNS = TREES = {"results": config["seed"]}


def one_of(names):
    """A wildcard constraint. With no names it matches nothing."""
    return "|".join(map(re.escape, names)) or "(?!)"


wildcard_constraints:
    run=one_of(RUNS),
    tree=one_of(TREES),
    model=one_of(METHODS),


def ontotail(wildcards, threads):
    """The library's command line. Taking `threads` keeps its path from triggering reruns."""
    methods = {method.name for method in workflow.deployment_settings.deployment_method}
    python = ["python", "-I"] if "CONDA" in methods else [sys.executable, "-P"]
    return shlex.join([*python, "-X", "utf8", str(LIBRARY / "job.py")])


def code(step, *others):
    """A hash of the code that a step runs. As a param, it reruns the step after an edit."""
    return fingerprint(f"cli.steps.{step}", *others)


def input_folder(name):
    return lambda wildcards, input: os.path.dirname(input[name][0])


def output_folder(wildcards, output):
    return os.path.dirname(output[0])


def source(kind):
    """An input's file. A local one is tracked by its checksum in `describe`, not by its date."""
    if kind in INPUTS.local:
        return ancient(INPUTS.local[kind])
    return f"results/inputs/{kind}.download"


def dataset_files(run="{run}"):
    names = ["instances.tsv", "labels.tsv", "edges.tsv", "annotations.tsv.gz"]
    return [f"{run}/dataset/{name}" for name in names]


def first_run(wildcards):
    """The run whose data set stands for a tree in figures."""
    return wildcards.tree if wildcards.tree in RUNS else next(iter(RUNS))


def training_records(wildcards):
    run = first_run(wildcards)
    return [f"{run}/training/{model}.json" for model in config["models"]]


def shown(path, category):
    """An output that `snakemake --report` shows."""
    labels = {"file": os.path.basename(path), "folder": "{tree}"}
    return report(path, category=category, labels=labels)


def size_mb(files):
    """Not `input.size_mb`, which warns about each file that is yet to be made."""
    return sum(map(os.path.getsize, files)) / 2**20


def scaled(base, per_mb=0):
    """A resource that grows with the size of a job's inputs, and doubles on each retry."""

    def resource(wildcards, input, attempt):
        return round((base + per_mb * size_mb(input)) * 2 ** (attempt - 1))

    return resource


def search_minutes(per_square_mb, shards=1):
    """All against all costs the square of the sequences' size."""

    def resource(wildcards, input, attempt):
        minutes = 10 + per_square_mb * size_mb(input)**2 / shards
        return round(minutes * 2 ** (attempt - 1))

    return resource


def aligner_env(tool):
    return None if config["search"]["from_path"] else f"../envs/{tool}.yaml"


def job(wildcards, **overrides):
    """All that decides a method's result, given its input files."""
    model = wildcards.model
    settings = {"neighbour_evalue": config["search"]["neighbour_evalue"]}
    if METHODS[model].neural:
        settings |= config["train"]
        settings |= overrides if config["grid"]["enabled"] else config["cnn"][model]
    source_hash = code("fit", f"methods.{METHODS[model].module}")
    seed = RUNS[wildcards.run]
    return json.dumps(dict(model=model, seed=seed, settings=settings, code=source_hash))


def checkpoint_file(wildcards, output):
    """Not an output, since Snakemake deletes those when a job fails."""
    return os.path.splitext(output.record)[0] + ".checkpoint"


def run_record(wildcards):
    resolved = config | {"seed": TREES[wildcards.tree], "reproduce": None}
    return json.dumps({"version": VERSION, "commit": commit(), "config": resolved})
