"""Gather the models' evaluations into the result tables."""

import argparse

from ontotail.cli.steps.common import paths, software
from ontotail.dataset import Dataset
from ontotail.formats.files import write_json
from ontotail.formats.tables import write_tsv
from ontotail.metrics.evaluation import Evaluation
from ontotail.metrics.tables import result_tables


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "dataset", "folder", "record")
    paths(parser, "evaluations", many=True)
    parser.add_argument("--names", nargs="+", required=True, help="of the tables to write")


def run(args: argparse.Namespace) -> None:
    models = {path.stem: Evaluation.load(path) for path in args.evaluations}
    for name, table in result_tables(Dataset.load(args.dataset), models).items():
        if name in args.names:
            write_tsv(args.folder / f"{name}.tsv", table)
    write_json(args.record, {"software": software()})
