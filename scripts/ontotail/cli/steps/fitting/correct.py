"""Stage II: make one model's calls consistent, for one shard of the test set."""

import argparse
import json
import logging
import time

from ontotail.cli.steps.common import paths
from ontotail.dataset import Dataset
from ontotail.formats.files import write_npz
from ontotail.methods.two_stage.correction import Correction
from ontotail.scores import open_scores


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "dataset", "valid", "test", "calls")
    parser.add_argument("--settings", type=json.loads, required=True)


def run(args: argparse.Namespace) -> None:
    settings, dataset = args.settings, Dataset.load(args.dataset).without_test_labels()
    limits = settings["threshold"], settings["time_limit"]
    correction, started = Correction(dataset, open_scores(args.valid), *limits), time.perf_counter()
    shard = slice(settings["shard"], None, settings["shards"])
    raw = correction.calls(open_scores(args.test))[shard]
    corrected, proven = correction(raw)
    write_npz(
        args.calls,
        rows=dataset.rows("test")[shard],
        terms=correction.terms.to_numpy(str),
        threshold=correction.threshold,
        raw=raw,
        map=corrected,
        proven=proven,
    )
    logging.getLogger(__name__).info(
        "threshold %.3g: %d instances in %.1f s; %d hit the time limit",
        *(correction.threshold, len(proven), time.perf_counter() - started, (~proven).sum()),
    )
