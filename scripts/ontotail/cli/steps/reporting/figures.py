"""Draw the figures."""

import argparse
import json

from ontotail.cli.steps.common import paths
from ontotail.dataset import Dataset
from ontotail.formats.files import read_json
from ontotail.formats.tables import read_tsv
from ontotail.report import plots, style, subgraph


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "dataset", "folder")
    paths(parser, "tables", "trainings", many=True)
    parser.add_argument("--settings", type=json.loads, required=True)


def run(args: argparse.Namespace) -> None:
    dataset = Dataset.load(args.dataset)
    term = subgraph.choose_term(dataset, args.settings["term"])
    trainings = {record["model"]: record for record in map(read_json, args.trainings)}
    tables = {path.stem: read_tsv(path) for path in args.tables}
    figures = {
        "figure1_subgraph": subgraph.term_with_ancestors(dataset, term),
        "figure3_binned": plots.binned_metrics(tables["binned"]),
        "figure4_frequency": plots.label_frequency(dataset.labels["train_positives"]),
        "learning_curves": plots.learning_curves(trainings),
        "reliability": plots.reliability(tables["reliability"]),
    }
    if "identity" in tables:
        figures["by_identity"] = plots.by_identity(tables["identity"])
    if "precision_recall" in tables:
        figures["precision_recall"] = plots.precision_recall(tables["precision_recall"])
    if months := args.settings["months"]:
        figures["figure2_timeline"] = plots.timeline(*months)
    for name, figure in figures.items():
        style.footnote(figure, args.settings["note"])
        style.save(figure, args.folder / name, args.settings["dpi"])
