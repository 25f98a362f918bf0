"""Read the events, and deal them into shards by patient."""

import argparse
from itertools import chain
from pathlib import Path

from ontotail.cli.steps.common import paths, software
from ontotail.formats.files import write_json
from ontotail.tasks.disease.events import read_events, read_index_dates, write_shards
from ontotail.tasks.summary import Summary


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "events", "record")
    paths(parser, "shards", many=True)
    parser.add_argument("--index-dates", type=Path, nargs="?")
    parser.add_argument("--date-format", default="")


def run(args: argparse.Namespace) -> None:
    summary, layout = Summary(), args.date_format or None
    dates = read_index_dates(args.index_dates, layout) if args.index_dates else ()
    write_shards(chain(dates, read_events(args.events, layout, summary)), args.shards)
    write_json(args.record, {"summary": summary.rows, "taxon": None, "software": software()})
