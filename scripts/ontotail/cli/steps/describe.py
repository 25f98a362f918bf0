"""Record what a local input is."""

import argparse

from ontotail.cli.steps.common import paths
from ontotail.formats.files import write_json
from ontotail.sources.record import describe


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "file", "record")


def run(args: argparse.Namespace) -> None:
    write_json(args.record, describe(args.file, str(args.file.absolute())) | {"local": True})
