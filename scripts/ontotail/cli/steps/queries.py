"""Deal the annotated proteins into one or more FASTA files for the aligners."""

import argparse

import pandas as pd

from ontotail.cli.steps.common import paths
from ontotail.formats.fasta import write_fasta
from ontotail.tasks.protein.hits import numbered


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "sequences")
    paths(parser, "shards", many=True)


def run(args: argparse.Namespace) -> None:
    records = numbered(pd.read_parquet(args.sequences)["sequence"])
    for number, path in enumerate(args.shards):
        write_fasta(path, records[number :: len(args.shards)])
