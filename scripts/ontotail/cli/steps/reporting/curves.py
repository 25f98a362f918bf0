"""Write the points of each model's precision-recall curves."""

import argparse

import pandas as pd

from ontotail.cli.steps.common import paths
from ontotail.dataset import Dataset
from ontotail.formats.tables import write_tsv
from ontotail.metrics.curves import curves
from ontotail.scores import open_scores


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "dataset", "curves")
    paths(parser, "scores", many=True)


def run(args: argparse.Namespace) -> None:
    dataset = Dataset.load(args.dataset)
    points = {
        path.name.removesuffix(".test.npz"): curves(dataset, open_scores(path))
        for path in args.scores
    }
    write_tsv(args.curves, pd.concat(points, names=["model"]).reset_index(level=0))
