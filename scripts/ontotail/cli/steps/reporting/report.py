"""Write report.html."""

import argparse
from pathlib import Path

from ontotail.cli.steps.common import paths
from ontotail.formats.files import read_json, write_text
from ontotail.formats.tables import read_tsv
from ontotail.report.page import render


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "tables", "figures", many=True)
    paths(parser, "summary", "provenance", "page")
    parser.add_argument("--cohort", type=Path, nargs="?", help="a patient run's shards.json")


def run(args: argparse.Namespace) -> None:
    page = render(
        {path.stem: read_tsv(path) for path in args.tables},
        {path.stem: path for path in args.figures},
        read_tsv(args.summary),
        read_json(args.provenance),
        read_json(args.cohort)["labels"] if args.cohort else None,
    )
    write_text(args.page, page)
