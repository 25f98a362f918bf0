"""Download an input, or take it from the store, and record what it is."""

import argparse
import json
from pathlib import Path

from ontotail.cli.steps.common import paths
from ontotail.formats.files import write_json
from ontotail.sources.fetch import fetch


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--request", type=json.loads, required=True)
    parser.add_argument("--download", type=json.loads, required=True, help="store and attempts")
    parser.add_argument("--expect", default="", help="the SHA-256 that it must have")
    paths(parser, "file", "record")


def run(args: argparse.Namespace) -> None:
    store = Path(args.download["store"]).expanduser()
    record = fetch(args.request, args.file, store, args.expect or None, args.download["attempts"])
    write_json(args.record, record)
