"""Rank a grid's trials by validation score, and write the best one's settings."""

import argparse

import pandas as pd

from ontotail.cli.steps.common import paths
from ontotail.errors import OntotailError
from ontotail.formats.files import read_json, write_json
from ontotail.formats.tables import write_tsv


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "trials", many=True)
    paths(parser, "ranking", "chosen")
    parser.add_argument("--axes", nargs="+", required=True)


def run(args: argparse.Namespace) -> None:
    trials = [read_json(path) for path in args.trials]
    if all("failure" in trial for trial in trials):
        raise OntotailError(f"every trial of the grid failed; the first: {trials[0]['failure']}")
    trials.sort(key=lambda trial: trial.get("valid_loss", float("inf")))
    settings = [{axis: trial["settings"][axis] for axis in args.axes} for trial in trials]
    outcomes = pd.DataFrame(trials).reindex(columns=["valid_loss", "best_epoch", "failure"])
    write_tsv(args.ranking, pd.DataFrame(settings).join(outcomes))
    write_json(args.chosen, settings[0])
