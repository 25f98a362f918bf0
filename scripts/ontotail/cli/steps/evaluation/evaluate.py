"""Measure one model on the test set and on its bootstrap samples."""

import argparse
from pathlib import Path

from ontotail.cli.steps.common import paths
from ontotail.dataset import Dataset
from ontotail.formats.tables import read_tsv
from ontotail.metrics.bootstrap import resample_weights
from ontotail.metrics.evaluation import evaluate
from ontotail.scores import open_scores


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "dataset", "scores", "evaluation")
    parser.add_argument("--identity", type=Path, nargs="?")
    parser.add_argument("--organisms", nargs="*", help="the files of taxa, for results by organism")
    parser.add_argument("--samples", type=int, required=True)
    parser.add_argument("--seed", type=int, required=True)


def run(args: argparse.Namespace) -> None:
    dataset = Dataset.load(args.dataset)
    identity = read_tsv(args.identity)["identity"].to_numpy() if args.identity else None
    rows = dataset.rows("test")
    weights = resample_weights(len(rows), args.samples, args.seed)
    scores = open_scores(args.scores)
    evaluate(dataset, scores, rows, weights, identity, bool(args.organisms)).save(args.evaluation)
