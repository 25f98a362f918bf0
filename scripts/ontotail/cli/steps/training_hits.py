"""Keep the hits whose subject is a training protein."""

import argparse

import pandas as pd

from ontotail.cli.steps.common import paths
from ontotail.formats.tables import read_tsv, write_parquet
from ontotail.tasks.protein.hits import training_hits


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "hits", "instances", "kept")
    parser.add_argument("--max-hits", type=int, required=True)


def run(args: argparse.Namespace) -> None:
    split = read_tsv(args.instances).set_index("id")["split"]
    write_parquet(args.kept, training_hits(pd.read_parquet(args.hits), split, args.max_hits))
