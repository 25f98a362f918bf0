"""Read the events, and split them into shards by patient."""

import argparse
import json
import logging
from pathlib import Path

from ontotail.cli.steps.common import paths, software
from ontotail.formats.files import write_json
from ontotail.tasks.disease.events import shard_events
from ontotail.tasks.summary import Summary


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "events", "record")
    paths(parser, "shards", many=True)
    parser.add_argument("--index-dates", type=Path, nargs="?")
    parser.add_argument("--options", type=json.loads, required=True, help="see `read_events`")


def run(args: argparse.Namespace) -> None:
    summary = Summary()
    survey = shard_events(args.events, args.index_dates, args.shards, args.options, summary)
    logging.getLogger(__name__).info("%s: dated events of %s", args.events, survey.describe())
    record = {"summary": summary.rows, "survey": survey.record()}
    write_json(args.record, record | {"taxon": None, "software": software()})
