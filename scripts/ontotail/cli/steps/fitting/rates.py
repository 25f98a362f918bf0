"""Turn one model's test scores into local precision rates, fitted on its validation scores."""

import argparse

from ontotail.cli.steps.common import paths
from ontotail.dataset import Dataset
from ontotail.methods.two_stage.rates import LocalRates
from ontotail.scores import PendingScores, open_scores


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "dataset", "valid", "test", "rates")


def run(args: argparse.Namespace) -> None:
    dataset = Dataset.load(args.dataset).without_test_labels()
    labels, truth = dataset.labels, dataset.truth[dataset.rows("valid")]
    rates = LocalRates(open_scores(args.valid), truth, labels["train_positives"].to_numpy())
    blocks = (rates(block) for _, block in open_scores(args.test).by_instances(len(labels)))
    ids = dataset.instances.index[dataset.rows("test")].to_numpy(str)
    PendingScores(ids, labels.index.to_numpy(str), blocks).save(args.rates)
