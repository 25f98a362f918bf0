"""Roll one shard's codes up to the data set's features and labels."""

import argparse

import numpy as np
import pandas as pd

from ontotail.cli.steps.common import paths
from ontotail.formats.files import read_json
from ontotail.shards import Shard
from ontotail.tasks.disease.cohort import bags_of, labels_of
from ontotail.tasks.disease.hierarchy import Hierarchy
from ontotail.tasks.disease.timelines import Timelines


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "timelines", "hierarchy", "described", "splits", "shard")


def run(args: argparse.Namespace) -> None:
    patients, described = Timelines.load(args.timelines), read_json(args.described)
    hierarchy = Hierarchy(pd.read_parquet(args.hierarchy))
    with np.load(args.splits) as splits:
        split = splits[args.shard.stem]
    truth = labels_of(patients, hierarchy, pd.Index(described["terms"]), described["labels"])
    truth = truth.multiply((split != "test")[:, None]).tocsr()
    truth.eliminate_zeros()
    whole = Shard(bags_of(patients, hierarchy, pd.Index(described["features"])), truth)
    used = np.flatnonzero(split != "")
    Shard(whole.bags_of(used), truth[used]).save(args.shard)
