"""Measure one model on the test set and on its bootstrap samples."""

import argparse

from ontotail.cli.steps.common import paths
from ontotail.dataset import Dataset, Scores
from ontotail.metrics.bootstrap import evaluate


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "dataset", "scores", "evaluation")
    parser.add_argument("--samples", type=int, required=True)
    parser.add_argument("--seed", type=int, required=True)


def run(args: argparse.Namespace) -> None:
    dataset = Dataset.load(args.dataset)
    evaluate(
        Scores.load(args.scores).scores,
        dataset.truth[dataset.rows("test")],
        dataset.labels["train_positives"].to_numpy(),
        args.samples,
        args.seed,
    ).save(args.evaluation)
