"""The mean and spread of one result table over seeds."""

import argparse

from ontotail.cli.steps.common import paths
from ontotail.formats.tables import read_tsv, write_tsv
from ontotail.metrics.tables import across_seeds


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "tables", many=True)
    paths(parser, "mean")


def run(args: argparse.Namespace) -> None:
    write_tsv(args.mean, across_seeds([read_tsv(path) for path in args.tables]))
