"""Write the distinct sequences of a model's donors for an aligner, and which donors have each."""

import argparse

import pandas as pd

from ontotail.cli.steps.common import paths
from ontotail.formats.files import write_npz
from ontotail.tasks.protein.hits import Distinct


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "donors", "fasta", "distinct")
    parser.add_argument("--tool", required=True)


def run(args: argparse.Namespace) -> None:
    sequences = pd.read_parquet(args.donors, columns=["sequence"])["sequence"]
    distinct = Distinct.of(sequences)
    distinct.write(args.fasta, sequences, args.tool)
    write_npz(args.distinct, **vars(distinct))
