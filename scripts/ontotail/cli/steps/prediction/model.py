"""Write the model folder, for any task and any method."""

import argparse
import json
import shutil
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from ontotail.cli.steps.common import aligner_version, paths
from ontotail.dataset import Dataset
from ontotail.formats.files import read_json, write_json, write_text
from ontotail.formats.tables import write_parquet
from ontotail.methods.predictor import load_predictor
from ontotail.methods.registry import BY_TASK, input_kinds
from ontotail.prediction.export import all_as_donors
from ontotail.prediction.manifest import TERM_AP, sealed
from ontotail.prediction.validation import validation
from ontotail.report import card
from ontotail.scores import open_scores
from ontotail.tasks.encoder import encoder_class


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "evaluated", "trained", "scores", "folder")
    add = parser.add_argument
    add("--everyone", type=Path, nargs="?", help="a data set whose instances all become donors")
    add("--inputs", type=Path, nargs="*", default=[], help="the records of the input files")
    add("--files", type=json.loads, required=True, help="what the encoder needs, as {name: path}")
    add("--inferred", type=Path, nargs="?", help="the inferred donors' folder")
    add("--aligner", type=Path, nargs="?")
    add("--settings", type=json.loads, required=True)


def run(args: argparse.Namespace) -> None:
    """`evaluated` is the run of the validation `scores`, and `trained` that of the predictors."""
    manifest, folder = args.settings, args.folder
    name, methods = manifest["method"], BY_TASK[manifest["task"]]
    kinds, aligned = input_kinds([name], methods), ["hits"] if args.aligner else []
    trained = Dataset.load(args.trained / "dataset", kinds, args.inferred)
    if manifest["trained_on_valid"]:
        trained = trained.training_on("valid")
    donors = trained.donors
    if args.everyone:
        donors = all_as_donors(trained, Dataset.load(args.everyone, kinds, args.inferred))

    needed = set()
    for predictor in load_predictor(
        args.trained / "training", name, methods, donors
    ).with_members():
        predictor.adopt_donors()
        predictor.save(folder / "predictors")
        needed |= {*predictor.DONOR_DATA}
    encoder_class(manifest["task"]).shareable(donors, needed).save(folder, {*needed, *aligned})
    for target, source in args.files.items():
        if Path(source).is_dir():
            shutil.copytree(source, folder / target, ignore=shutil.ignore_patterns(".*"))
        else:
            shutil.copyfile(source, folder / target)

    references = int(donors.instances["reference"].sum())
    manifest["donors"] = {"own": len(donors) - references, "reference": references}
    manifest["donors"]["inferred"] = donors.inferred.direct.shape[0] if donors.inferred else 0
    manifest["instances"] = len(trained.rows("train"))
    manifest["holds_donors"] = bool(needed)
    if "shards" in kinds:
        manifest["labels"] = read_json(trained.folder / "shards.json")["labels"]
    if args.aligner:
        manifest["search"]["version"] = aligner_version(args.aligner)
    # A model is passed on, so it names its files without the folders that they lay in.
    manifest["inputs"] = {
        path.stem: {
            "name": PurePosixPath(urlsplit(record["source"]).path).name,
            "release": record["release"],
            "sha256": record["sha256"],
        }
        for path in args.inputs
        for record in [read_json(path)]
    }
    searches = [*aligned, *{"inferred_hits"}.intersection(kinds)]
    evaluated = Dataset.load(args.evaluated / "dataset", searches, args.inferred)
    measured, of_terms = validation(evaluated.without_test_labels(), open_scores(args.scores))
    manifest |= measured
    write_parquet(folder / TERM_AP, of_terms.dropna())
    write_json(folder / "model.json", sealed(folder, manifest))
    write_text(folder / "README.md", card.render(manifest))
