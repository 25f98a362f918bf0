"""Write simulated claims as an events table."""

import argparse

from ontotail.cli.steps.common import paths
from ontotail.formats.tables import write_parquet_parts
from ontotail.tasks.disease.simulation import simulate


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "events")
    parser.add_argument("--patients", type=int, required=True)


def run(args: argparse.Namespace) -> None:
    write_parquet_parts(args.events, simulate(args.patients, seed=0))
