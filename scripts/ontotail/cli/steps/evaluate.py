"""Measure one model on the test set and on its bootstrap samples."""

import argparse

from ontotail.cli.steps.common import paths
from ontotail.dataset import Dataset, Scores
from ontotail.formats.tables import read_tsv
from ontotail.metrics.evaluation import evaluate


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "dataset", "identity", "scores", "evaluation")
    parser.add_argument("--samples", type=int, required=True)
    parser.add_argument("--seed", type=int, required=True)


def run(args: argparse.Namespace) -> None:
    dataset, scores = Dataset.load(args.dataset), Scores.load(args.scores)
    identity = read_tsv(args.identity)["identity"].to_numpy()
    evaluate(dataset, scores, identity, args.samples, args.seed).save(args.evaluation)
