"""Gather a proteome's scored shards into one file of calls."""

import argparse
import json

from ontotail.cli.steps.common import paths
from ontotail.formats.files import read_json, write_json
from ontotail.prediction.model import Model
from ontotail.prediction.scored_files import read_scored
from ontotail.report.output import Outputs
from ontotail.tasks.summary import Summary


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "model", "calls", "summary")
    paths(parser, "scored", "summaries", many=True)
    parser.add_argument("--settings", type=json.loads, required=True, help="those of `predict`")


def run(args: argparse.Namespace) -> None:
    name, form = args.settings.pop("name"), args.settings.pop("format")
    outputs = Outputs(Model(args.model), {args.calls: form}, **args.settings)
    written = outputs.write(name, read_scored(args.scored))[args.calls]
    counted = Summary([row for path in args.summaries for row in read_json(path)]).table()
    counted = counted[counted["count"] > 0]
    records = counted.query("item == 'records' and outcome == 'dropped'")
    written["records skipped"] = records.set_index("reason")["count"].to_dict()
    write_json(args.summary, written | {"summary": counted.to_dict("records")})
