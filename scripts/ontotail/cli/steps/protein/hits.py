"""Merge an aligner's output into the hits table."""

import argparse

import pandas as pd

from ontotail.cli.steps.common import paths
from ontotail.formats.tables import write_parquet
from ontotail.tasks.protein.hits import all_against_all


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "sequences", "hits")
    paths(parser, "shards", many=True)


def run(args: argparse.Namespace) -> None:
    lengths = pd.read_parquet(args.sequences)["sequence"].str.len()
    write_parquet(args.hits, all_against_all(args.shards, lengths))
