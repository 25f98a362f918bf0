"""Stage II's MAP: the likeliest consistent labels, for one shard of the test set."""

import argparse
import logging
import time

import numpy as np

from ontotail.cli.steps.common import paths
from ontotail.formats.files import write_npz
from ontotail.methods.two_stage.stage_two import StageTwo
from ontotail.metrics.calls import called
from ontotail.scores import open_scores


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "fitted", "test", "calls")
    parser.add_argument("--shard", type=int, nargs=2, required=True, metavar=("NUMBER", "OF"))
    parser.add_argument("--seconds", type=float, required=True, help="for one instance")


def run(args: argparse.Namespace) -> None:
    stage, started = StageTwo.load(args.fitted), time.perf_counter()
    raw = called(open_scores(args.test), len(stage.terms), stage.threshold)
    number, shards = args.shard
    likeliest, proven = stage.correction(raw[number::shards], args.seconds)
    rows = np.arange(raw.shape[0])[number::shards]
    write_npz(args.calls, rows=rows, map=likeliest, proven=proven)
    logging.getLogger(__name__).info(
        "%d instances in %.1f s; %d hit the time limit",
        *(len(rows), time.perf_counter() - started, (~proven).sum()),
    )
