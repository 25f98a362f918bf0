"""Write simulated claims as an events table."""

import argparse

from ontotail.cli.steps.common import paths
from ontotail.formats.tables import write_parquet_parts
from ontotail.tasks.disease.codes import ICD9, ICD10, vocabulary_name
from ontotail.tasks.disease.simulation import simulate


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "events")
    parser.add_argument("--patients", type=int, required=True)
    parser.add_argument("--labels", default="", help="ICD10CM simulates that, and not ICD9CM")


def run(args: argparse.Namespace) -> None:
    revision = ICD10 if vocabulary_name(args.labels) == ICD10 else ICD9
    write_parquet_parts(args.events, simulate(args.patients, 0, revision))
