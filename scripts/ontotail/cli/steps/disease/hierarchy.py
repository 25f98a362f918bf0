"""Join ICD-9-CM, ICD-10-CM and the user's hierarchies into one table of edges."""

import argparse
from pathlib import Path

from ontotail.cli.steps.common import paths
from ontotail.formats.tables import write_parquet
from ontotail.tasks.disease.hierarchy import read_hierarchies


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--sources", type=Path, nargs="*", default=[])
    paths(parser, "edges")


def run(args: argparse.Namespace) -> None:
    write_parquet(args.edges, read_hierarchies(args.sources))
