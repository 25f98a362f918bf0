"""Fit one method, save it, and score the validation and test sets."""

import argparse
import json
from dataclasses import replace
from pathlib import Path

from ontotail.cli.steps.common import paths, software
from ontotail.dataset import HELD_OUT, Dataset
from ontotail.errors import Diverged, OntotailError
from ontotail.formats.files import read_json, write_json
from ontotail.methods.predictor import Job, predictor_class
from ontotail.scores import AnyScores, open_scores


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "dataset", "record")
    parser.add_argument("--job", type=json.loads, required=True, help="see launch/jobs.py")
    parser.add_argument("--members", type=Path, nargs="*", default=[], help="MODEL.SPLIT.npz")
    parser.add_argument("--chosen", type=Path, nargs="?", help="settings from the grid search")
    parser.add_argument("--like", type=Path, nargs="?", help="the record of a fit to repeat")
    parser.add_argument("--inferred", type=Path, nargs="?", help="the inferred donors' folder")
    parser.add_argument("--checkpoint", type=Path)
    parser.add_argument("--scores", type=Path, nargs=len(HELD_OUT), default=[])
    parser.add_argument("--trial", action="store_true", help="record divergence, and succeed")


def run(args: argparse.Namespace) -> None:
    spec = args.job
    method, input_kinds = predictor_class(spec.pop("predictor")), spec.pop("inputs")
    refit, own = spec.pop("refit"), spec.pop("own_settings")
    if unknown := own.keys() - method.SETTINGS.keys():
        known = ", ".join(method.SETTINGS) or "none"
        raise OntotailError(f"methods.{spec['model']}.{min(unknown)}: its settings are: {known}")
    for name, value in own.items():
        if isinstance(method.SETTINGS[name], int | float) and not isinstance(value, int | float):
            raise OntotailError(f"methods.{spec['model']}.{name}: must be a number, not {value!r}")
    spec["settings"] |= {
        **method.SETTINGS,
        **own,
        **(read_json(args.chosen) if args.chosen else {}),
    }

    dataset = Dataset.load(args.dataset, input_kinds, args.inferred).without_test_labels()
    earlier = args.like and method.load(args.like.parent, spec["model"], dataset.donors)
    if earlier:
        spec["settings"] = earlier.settings
    members: dict[str, dict[str, AnyScores]] = {}
    for path in args.members:
        name, split, _ = path.name.split(".")
        members.setdefault(name, {})[split] = open_scores(path)
    job = Job(**spec, members=members, checkpoint=args.checkpoint, earlier=earlier)

    try:
        predictor = method.fit(dataset, job)
    except Diverged as error:
        if not args.trial:
            raise
        write_json(args.record, spec | {"failure": str(error)})
    else:
        for split, path in zip(HELD_OUT, args.scores, strict=False):
            if split == "test" and refit and not earlier:  # fit again, on train and valid
                dataset, first = dataset.training_on("valid"), predictor
                predictor = method.fit(dataset, replace(job, earlier=first))
                curve = ("history", "best_epoch", "valid_loss")
                predictor.state |= {key: first.state[key] for key in curve if key in first.state}
            predictor.held_out_scores(dataset, job, split).save(path, tiled="shards" in input_kinds)
        predictor.state = spec | predictor.state | {"software": software()}
        if args.trial:
            write_json(args.record, predictor.state)
        else:
            predictor.save(args.record.parent)
    if job.checkpoint:
        job.checkpoint.unlink(missing_ok=True)
