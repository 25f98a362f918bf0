"""Write the tables for a manuscript as Markdown and LaTeX, and the paper's two as TSV too."""

import argparse
import json

from ontotail.cli.steps.common import paths
from ontotail.formats.tables import read_tsv, write_tsv
from ontotail.report.names import Names
from ontotail.report.typeset import manuscript_tables


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "folder")
    paths(parser, "tables", many=True)
    parser.add_argument("--names", type=json.loads, required=True, help="the fields of `Names`")


def run(args: argparse.Namespace) -> None:
    tables = {path.stem: read_tsv(path) for path in args.tables}
    for name, table in manuscript_tables(tables, Names(**args.names)).items():
        if name in ("table1", "table2"):
            write_tsv(args.folder / f"{name}.tsv", table.frame())
        table.write(args.folder / name)
