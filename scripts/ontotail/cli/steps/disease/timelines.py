"""Cut one shard's patients into history and labels."""

import argparse
import json

from ontotail.cli.steps.common import paths
from ontotail.formats.files import write_json
from ontotail.tasks.disease.events import read_shard
from ontotail.tasks.disease.timelines import timelines
from ontotail.tasks.summary import Summary


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "events", "timelines", "record")
    parser.add_argument("--cohort", type=json.loads, required=True)


def run(args: argparse.Namespace) -> None:
    summary = Summary()
    timelines(read_shard(args.events), args.cohort, summary).save(args.timelines)
    write_json(args.record, {"summary": summary.rows})
