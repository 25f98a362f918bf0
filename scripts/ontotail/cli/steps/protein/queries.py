"""Deal proteins into one or more FASTA files for an aligner."""

import argparse

import pandas as pd

from ontotail.cli.steps.common import paths
from ontotail.tasks.protein.hits import write_numbered


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "sequences")
    paths(parser, "shards", many=True)
    parser.add_argument("--tool", required=True)


def run(args: argparse.Namespace) -> None:
    sequences = pd.read_parquet(args.sequences)["sequence"]
    for number, path in enumerate(args.shards):
        write_numbered(path, sequences, args.tool, slice(number, None, len(args.shards)))
