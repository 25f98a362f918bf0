"""Draw the figures."""

import argparse
import json
from pathlib import Path

from ontotail.cli.steps.common import paths
from ontotail.dataset import Dataset
from ontotail.formats.files import read_json
from ontotail.formats.tables import read_tsv
from ontotail.report import plots, style, subgraph
from ontotail.report.names import Names


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "dataset", "folder")
    paths(parser, "tables", "trainings", many=True)
    parser.add_argument("--cohort", type=Path, nargs="?", help="a patient run's shards.json")
    parser.add_argument("--settings", type=json.loads, required=True)


def run(args: argparse.Namespace) -> None:
    dataset, settings = Dataset.load(args.dataset), args.settings
    term = subgraph.choose_term(dataset, settings["term"])
    names = Names(settings["names"], settings["focus"])
    min_count = settings["min_count"] if args.cohort else 0
    trainings = {record["model"]: record for record in map(read_json, args.trainings)}
    tables = {path.stem: read_tsv(path) for path in args.tables}
    figures = {
        "figure1_subgraph": subgraph.term_with_ancestors(dataset, term, min_count),
        "figure3_binned": plots.binned_metrics(tables["binned"], names),
        "figure4_frequency": plots.label_frequency(dataset.labels["train_positives"], min_count),
        "curves": plots.curves(tables["curves"], names),
        "learning_curves": plots.learning_curves(trainings, names),
        "reliability": plots.reliability(tables["reliability"], names),
    }
    if "identity" in tables:
        figures["by_identity"] = plots.by_identity(tables["identity"], names)
    if "precision_recall" in tables:
        figures["precision_recall"] = plots.precision_recall(tables["precision_recall"], names)
    if args.cohort:
        labels = read_json(args.cohort)["labels"]
        figures["figure2_timeline"] = plots.timeline(settings["history_months"], labels)
    for name, figure in figures.items():
        style.footnote(figure, settings["note"])
        style.save(figure, args.folder / name, settings["dpi"])
