# The checked config, and what follows from it.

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

from ontotail.checksums import files_in
from ontotail.errors import OntotailError
from ontotail.launch.choices import FORMATS
from ontotail.launch.code import VERSION, commit, fingerprint
from ontotail.launch.config import refuse_repeated_keys, resolve
from ontotail.launch.inputs import locate, rule_path
from ontotail.launch.jobs import job, methods
from ontotail.launch.paths import LIBRARY, step_module
from ontotail.launch.tasks import TASKS
from ontotail.methods.registry import input_kinds, saved_method, with_members
from ontotail.prediction.locating import model_folder
from ontotail.prediction.manifest import read_manifest
from ontotail.report.names import data_note, split_name
from ontotail.tasks.protein.aligner_options import aligner_options

try:
    refuse_repeated_keys(workflow.configfiles)
    config = resolve(config)
    INPUTS = locate(config)
    PREDICT = config["predict"]
    GIVEN = PREDICT["model"] and str(rule_path(str(model_folder(PREDICT["model"]))))
    MANIFEST = GIVEN and read_manifest(Path(GIVEN))
    if MANIFEST and MANIFEST["task"] != config["task"]:
        raise OntotailError(f"predict.model is a model of the {MANIFEST['task']} task")
except (OntotailError, OSError) as error:
    raise WorkflowError(str(error)) from None

TASK = TASKS[config["task"]]
METHODS = methods(config)
EVALUATED = [*config["external"], *config["models"]]
FITTED = [*config["external"], *with_members(config["models"], METHODS)]
CUDA = config["train"]["device"] == "cuda"
TOOL = config["search"]["tool"]
CORRECTED = config["two_stage"]["models"]
if CORRECTED is None:
    CORRECTED = [model for model in EVALUATED if model == "similarity_bayes"]
TAXONOMY_FILES = ["taxonomy.parquet", "taxon_constraints.parquet"]
INFERRED_FILES = ["sequences.parquet", "terms.npz"]
PATIENT_SHARDS = range(config["cohort"]["shards"])
TIMELINE_SETTINGS = ["index_date", "history_months", "label_months", "enrolment", "covered_months"]

# A run is the folder of one seed. A tree is a folder with a report: a run, or their mean.
if isinstance(config["seed"], list):
    RUNS = {f"results/seed-{seed}": seed for seed in config["seed"]}
    TREES = {"results": config["seed"], **RUNS}
else:
    RUNS = TREES = {"results": config["seed"]}
SEEDS = RUNS | {f"{run}/refit": seed for run, seed in RUNS.items()}
TASK_RECORD = {
    "protein": "results/proteins/proteins.json",
    "disease": "results/patients/events.json",
    "table": f"{next(iter(RUNS))}/dataset/table.json",
}[config["task"]]

# The model that predicts. One that is given is tracked by its checksum, not by date.
SAVED = saved_method(config["models"], config["model"]["method"])
SAVED_INPUTS = input_kinds([SAVED], METHODS)
TRAINED = "{run}/refit" if config["model"]["refit"] is True else "{run}"
MODEL = ancient(GIVEN) if GIVEN else f"{next(iter(RUNS))}/model"
USED = MANIFEST or {"method": SAVED, "search": config["search"], "sha256": None}


include: "helpers.smk"


wildcard_constraints:
    run=one_of(SEEDS),
    tree=one_of(TREES),
    model=one_of(METHODS),
