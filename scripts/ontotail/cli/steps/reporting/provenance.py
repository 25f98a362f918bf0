"""Gather all that is needed to repeat the run."""

import argparse
import json
from pathlib import Path

from ontotail.cli.steps.common import aligner_version, paths
from ontotail.formats.files import read_json, write_json


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "trainings", many=True)
    paths(parser, "task", "evaluation", "provenance")
    parser.add_argument("--inputs", type=Path, nargs="*", default=[])
    parser.add_argument("--aligner", type=Path, nargs="?")
    parser.add_argument("--embedding", type=Path, nargs="?")
    parser.add_argument("--run", type=json.loads, required=True, help="version, commit, config")


def run(args: argparse.Namespace) -> None:
    task = read_json(args.task)
    tool = args.run["config"]["search"]["tool"]
    software = {
        "dataset": task["software"],
        **({"search": {tool: aligner_version(args.aligner)}} if args.aligner else {}),
        **({"embed": read_json(args.embedding)["software"]} if args.embedding else {}),
        **{
            f"train {record['model']}": record["software"] | record.get("hardware", {})
            for record in map(read_json, args.trainings)
        },
        "evaluate": read_json(args.evaluation)["software"],
    }
    inputs = {path.name.partition(".")[0]: read_json(path) for path in args.inputs}
    recorded = {"inputs": inputs, "taxon": task["taxon"], "software": software}
    write_json(args.provenance, {"format": 1, **args.run, **recorded})
