"""Record what a local input is."""

import argparse

from ontotail.checksums import require_same
from ontotail.cli.steps.common import paths
from ontotail.formats.files import write_json
from ontotail.sources.record import describe


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "file", "record")
    parser.add_argument("--expect", default="", help="the SHA-256 that it must have")


def run(args: argparse.Namespace) -> None:
    record = describe(args.file, str(args.file.absolute()))
    require_same(args.file, record["sha256"], args.expect or None)
    write_json(args.record, record | {"local": True})
