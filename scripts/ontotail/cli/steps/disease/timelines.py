"""Cut one shard's patients into history and labels."""

import argparse
import json

from ontotail.cli.steps.common import paths
from ontotail.formats.files import read_json, write_json
from ontotail.tasks.disease.events import read_shard
from ontotail.tasks.disease.timelines import timelines
from ontotail.tasks.summary import Summary


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "events", "survey", "timelines", "record")
    parser.add_argument("--cohort", type=json.loads, required=True)


def run(args: argparse.Namespace) -> None:
    summary, dated = Summary(), read_json(args.survey)["survey"]["last_days"]
    timelines(read_shard(args.events), args.cohort, summary, dated).save(args.timelines)
    write_json(args.record, {"summary": summary.rows})
