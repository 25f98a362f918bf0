"""Write the paper's Tables 1 and 2 as TSV, Markdown and LaTeX."""

import argparse

from ontotail.cli.steps.common import paths
from ontotail.formats.files import write_text
from ontotail.formats.tables import read_tsv, write_tsv
from ontotail.report.typeset import model_table


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "binned", "micro", "folder")


def run(args: argparse.Namespace) -> None:
    for name, results in (("table1", args.binned), ("table2", args.micro)):
        table = model_table(read_tsv(results))
        write_tsv(args.folder / f"{name}.tsv", table.frame())
        write_text(args.folder / f"{name}.md", table.markdown())
        write_text(args.folder / f"{name}.tex", table.latex())
