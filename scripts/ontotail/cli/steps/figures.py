"""Draw the figures."""

import argparse
import json

from ontotail.cli.steps.common import paths
from ontotail.dataset import Dataset
from ontotail.formats.files import read_json
from ontotail.formats.tables import read_tsv
from ontotail.report import plots, style, subgraph


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "dataset", "binned", "folder")
    paths(parser, "trainings", many=True)
    parser.add_argument("--settings", type=json.loads, required=True)


def run(args: argparse.Namespace) -> None:
    dataset = Dataset.load(args.dataset)
    term = subgraph.choose_term(dataset, args.settings["term"])
    trainings = {record["model"]: record for record in map(read_json, args.trainings)}
    figures = {
        "figure1_subgraph": subgraph.ancestor_graph(dataset, term),
        "figure3_binned": plots.binned_metrics(read_tsv(args.binned)),
        "figure4_frequency": plots.label_frequency(dataset.labels["train_positives"]),
        "learning_curves": plots.learning_curves(trainings),
    }
    for name, figure in figures.items():
        style.save(figure, args.folder / name, args.settings["dpi"])
