"""Fit one method, and score the validation and test sets."""

import argparse
import importlib
import json
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from ontotail.cli.steps.common import paths, software
from ontotail.dataset import HELD_OUT, Dataset
from ontotail.errors import Diverged
from ontotail.formats.files import read_json, write_json
from ontotail.methods.job import Fitted, Job
from ontotail.scores import Scores


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "dataset", "record")
    parser.add_argument("--job", type=json.loads, required=True, help="see `job` in the rules")
    parser.add_argument("--members", type=Path, nargs="*", default=[], help="MODEL.SPLIT.npz")
    parser.add_argument("--chosen", type=Path, nargs="?", help="settings from the grid search")
    parser.add_argument("--like", type=Path, nargs="?", help="the record of a training to repeat")
    parser.add_argument("--checkpoint", type=Path)
    parser.add_argument("--weights", type=Path)
    parser.add_argument("--scores", type=Path, nargs=len(HELD_OUT), default=[])
    parser.add_argument("--trial", action="store_true", help="record divergence, and succeed")


def run(args: argparse.Namespace) -> None:
    method = importlib.import_module(f"ontotail.methods.{args.job.pop('module')}")
    refit, earlier = args.job.pop("refit"), args.like and read_json(args.like)
    if args.chosen:
        args.job["settings"] |= read_json(args.chosen)
    if earlier:
        args.job["settings"] = earlier["settings"]
    members = [
        dict(zip(HELD_OUT, map(Scores.load, files), strict=True))
        for _, files in groupby(args.members, lambda path: path.name.partition(".")[0])
    ]
    files = {"checkpoint": args.checkpoint, "weights": args.weights}
    job = Job(**args.job, **files, members=members, earlier=earlier)
    dataset = Dataset.load(args.dataset).without_test_labels()
    try:
        fitted = method.fit(dataset, job)
    except Diverged as error:
        if not args.trial:
            raise
        fitted = Fitted({}, {"failure": str(error)})
    scores = dict(fitted.scores)
    if refit and not (earlier or args.trial):
        again = replace(job, earlier=fitted.details)
        scores["test"] = method.fit(dataset.training_on_valid(), again).scores["test"]
    for split, path in zip(HELD_OUT, args.scores, strict=False):
        scores[split].save(path)
    write_json(args.record, {**args.job, **fitted.details, "software": software()})
    if job.checkpoint:
        job.checkpoint.unlink(missing_ok=True)
