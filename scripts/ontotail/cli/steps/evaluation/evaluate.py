"""Measure one model on the test set and on its bootstrap samples."""

import argparse
from pathlib import Path

from ontotail.cli.steps.common import paths
from ontotail.dataset import Dataset
from ontotail.formats.tables import read_tsv
from ontotail.metrics.bootstrap import resample_weights
from ontotail.metrics.evaluation import evaluate
from ontotail.metrics.first_diagnoses import first_diagnoses
from ontotail.scores import open_scores
from ontotail.shards import Shards


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "dataset", "scores", "evaluation")
    parser.add_argument("--identity", type=Path, nargs="?")
    parser.add_argument("--organisms", nargs="*", help="the files of taxa, for results by organism")
    parser.add_argument("--shards", nargs="*", help="patients' histories, for first diagnoses")
    parser.add_argument("--samples", type=int, required=True)
    parser.add_argument("--seed", type=int, required=True)


def run(args: argparse.Namespace) -> None:
    dataset = Dataset.load(args.dataset)
    identity = read_tsv(args.identity)["identity"].to_numpy() if args.identity else None
    rows = dataset.rows("test")
    weights = resample_weights(len(rows), args.samples, args.seed)
    scores = open_scores(args.scores)
    evaluation = evaluate(dataset, scores, rows, weights, identity, bool(args.organisms))
    if args.shards:
        history = Shards(args.dataset).present(rows, len(dataset.labels))
        truth, positives = dataset.truth[rows], dataset.labels["train_positives"].to_numpy()
        evaluation.measures.extend(first_diagnoses(scores, truth, history, positives, weights))
    evaluation.save(args.evaluation)
