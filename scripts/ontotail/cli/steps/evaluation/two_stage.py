"""Measure what Stage II and the local precision rates did, and list Stage II's labels."""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from ontotail.cli.steps.common import paths
from ontotail.dataset import Dataset, pairs_of
from ontotail.formats.files import read_npz
from ontotail.formats.tables import write_tsv
from ontotail.methods.two_stage.stage_two import StageTwo
from ontotail.metrics.bootstrap import Measure, resample_weights
from ontotail.metrics.calls import RECALLS, call_measures, called, precision_and_recall
from ontotail.metrics.evaluation import pooled_areas
from ontotail.metrics.tables import estimates, long_form
from ontotail.ontology import Dag
from ontotail.scores import open_scores


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "dataset")
    paths(parser, "scores", "fitted", "rates", "marginals", "shards", "labels", "tables", many=True)
    parser.add_argument("--output", choices=["marginals", "map"], required=True)
    parser.add_argument("--samples", type=int, required=True)
    parser.add_argument("--seed", type=int, required=True)


def run(args: argparse.Namespace) -> None:
    dataset = Dataset.load(args.dataset)
    measures: dict[str, list[Measure]] = {}
    truth = dataset.truth[dataset.rows("test")]
    weights = resample_weights(truth.shape[0], args.samples, args.seed)
    ids = dataset.instances.index[dataset.rows("test")]
    for number, shards in enumerate(np.array_split(args.shards, len(args.scores))):
        ranked = {name: getattr(args, name)[number] for name in ("scores", "rates", "marginals")}
        stage = StageTwo.load(args.fitted[number])
        dag, size = Dag(stage.marginals.parents), len(stage.terms)
        raw = called(open_scores(ranked["scores"]), size, stage.threshold)
        likeliest, proven = _joined(list(shards))
        calls = {
            "raw": raw,
            "propagated": dag.propagate(raw),
            "map": likeliest,
            "marginals": called(open_scores(ranked["marginals"]), size, stage.marginals.threshold),
        }
        facts = [
            ("raw", "threshold", stage.threshold),
            ("map", "optimal", proven.mean()),
            ("map", "time_limit_hits", (~proven).sum()),
            ("marginals", "threshold", stage.marginals.threshold),
        ]
        found = measures[ranked["scores"].name.partition(".")[0]] = []
        for name, made in calls.items():
            found += call_measures(name, made, dag, truth, weights)
        for name, metric, value in facts:
            counts = truth.shape[1], len(ids)
            found.append(Measure("calls", "", name, metric, *counts, np.array([value], float)))
        for name, path in ranked.items():
            found += _of_ranking(name, path, truth, weights)
        write_tsv(args.labels[number], pairs_of(calls[args.output], ids, pd.Index(stage.terms)))
    table = estimates(measures)
    for path in args.tables:
        write_tsv(path, long_form(table, path.stem))


def _joined(shards: Sequence[Path]) -> tuple[sparse.csr_array, np.ndarray]:
    """The shards' MAP labels in the test set's order, and whether each is proven optimal."""
    parts = [read_npz(path) for path in shards]
    rows, proven = (np.concatenate([part[name] for part in parts]) for name in ("rows", "proven"))
    return sparse.vstack([part["map"] for part in parts], "csr")[rows.argsort()], proven


def _of_ranking(
    name: str, path: Path, truth: sparse.csr_array, weights: np.ndarray
) -> Iterator[Measure]:
    scores, size = open_scores(path), (truth.shape[1], len(weights))
    for measure in pooled_areas(scores, truth, weights):
        yield measure._replace(table="rates", bin=name)
    for recall, precision in zip(RECALLS, precision_and_recall(scores, truth)[1], strict=True):
        yield Measure("precision_recall", "", f"{recall:g}", name, *size, np.array([precision]))
