"""Gather a proteome's scored shards into one file of calls."""

import argparse
import json

import pandas as pd
from scipy import sparse

from ontotail.cli.steps.common import paths
from ontotail.formats.files import read_json, write_json
from ontotail.prediction.calls import Scored
from ontotail.prediction.model import Model
from ontotail.report.output import Output


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "model", "skipped", "calls", "summary")
    paths(parser, "sequences", "hits", "scores", many=True)
    parser.add_argument("--settings", type=json.loads, required=True, help="name, and `Output`'s")


def run(args: argparse.Namespace) -> None:
    name = args.settings.pop("name")
    output = Output(Model(args.model), **args.settings)
    shards = (
        Scored(
            pd.read_parquet(sequences).rename_axis("protein"),
            pd.read_parquet(hits),
            sparse.load_npz(scores),
        )
        for sequences, hits, scores in zip(args.sequences, args.hits, args.scores, strict=True)
    )
    output.write(args.calls, name, shards)
    skipped = {"records skipped": read_json(args.skipped)}
    write_json(args.summary, {"selection": output.selection.describe(), **output.counts, **skipped})
