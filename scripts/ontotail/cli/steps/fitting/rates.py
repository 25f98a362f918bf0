"""Fit Stage II and the local precision rates on one model's validation scores, and apply them."""

import argparse
import logging

from ontotail.cli.steps.common import paths
from ontotail.dataset import Dataset
from ontotail.methods.two_stage.stage_two import StageTwo
from ontotail.scores import PendingScores, open_scores


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "dataset", "valid", "test", "fitted", "rates", "marginals")
    parser.add_argument("--threshold", type=float, nargs="?")


def run(args: argparse.Namespace) -> None:
    dataset = Dataset.load(args.dataset).without_test_labels()
    stage = StageTwo.fit(dataset, open_scores(args.valid), args.threshold)
    stage.save(args.fitted)
    logging.getLogger(__name__).info("the evidence's weight is %g", stage.marginals.weight)
    test = open_scores(args.test)
    for path, convert in ((args.rates, stage.rates), (args.marginals, stage.posterior)):
        blocks = (convert(block) for _, block in test.by_instances(len(stage.terms)))
        PendingScores(test.ids, stage.terms, blocks).save(path)
