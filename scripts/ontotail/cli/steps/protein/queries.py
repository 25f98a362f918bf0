"""Write proteins as a FASTA file for an aligner, numbered by row."""

import argparse

import pandas as pd

from ontotail.cli.steps.common import paths
from ontotail.tasks.protein.hits import write_numbered


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "sequences", "fasta")
    parser.add_argument("--tool", required=True)


def run(args: argparse.Namespace) -> None:
    write_numbered(args.fasta, pd.read_parquet(args.sequences)["sequence"], args.tool)
