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
from ontotail.metrics.bootstrap import Measure, resample_weights
from ontotail.metrics.calls import RECALLS, call_measures, precision_and_recall
from ontotail.metrics.evaluation import pooled_areas
from ontotail.metrics.tables import estimates, long_form
from ontotail.ontology import Dag
from ontotail.scores import open_scores


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "dataset")
    paths(parser, "scores", "rates", "shards", "labels", "tables", many=True)
    parser.add_argument("--samples", type=int, required=True)
    parser.add_argument("--seed", type=int, required=True)


def run(args: argparse.Namespace) -> None:
    dataset, measures = Dataset.load(args.dataset), {}
    truth = dataset.truth[dataset.rows("test")]
    weights = resample_weights(truth.shape[0], args.samples, args.seed)
    shards = np.array_split(args.shards, len(args.scores))
    for scores, rates, own, labels in zip(
        args.scores, args.rates, shards, args.labels, strict=True
    ):
        measures[scores.name.partition(".")[0]] = [
            *_of_calls(dataset, list(own), labels, truth, weights),
            *_of_ranking("scores", scores, truth, weights),
            *_of_ranking("rates", rates, truth, weights),
        ]
    table = estimates(measures)
    for path in args.tables:
        write_tsv(path, long_form(table, path.stem))


def _of_calls(
    dataset: Dataset,
    shards: Sequence[Path],
    out: Path,
    truth: sparse.csr_array,
    weights: np.ndarray,
) -> Iterator[Measure]:
    parts = [read_npz(path) for path in shards]
    rows, proven = (np.concatenate([part[name] for part in parts]) for name in ("rows", "proven"))
    order, terms = rows.argsort(), pd.Index(parts[0]["terms"])
    raw, best = (
        sparse.vstack([part[name] for part in parts], "csr")[order] for name in ("raw", "map")
    )
    dag = Dag.from_edges(terms, dataset.edges)
    for name, calls in (("raw", raw), ("propagated", dag.propagate(raw)), ("map", best)):
        yield from call_measures(name, calls, dag, truth, weights)
    for name, metric, value in (
        ("raw", "threshold", parts[0]["threshold"]),
        ("map", "optimal", proven.mean()),
        ("map", "time_limit_hits", (~proven).sum()),
    ):
        yield Measure(
            "calls", "", name, metric, truth.shape[1], len(rows), np.array([value], float)
        )
    write_tsv(out, pairs_of(best, dataset.instances.index[rows[order]], terms))


def _of_ranking(
    name: str, path: Path, truth: sparse.csr_array, weights: np.ndarray
) -> Iterator[Measure]:
    scores, size = open_scores(path), (truth.shape[1], len(weights))
    for measure in pooled_areas(scores, truth, weights):
        yield measure._replace(table="rates", bin=name)
    for recall, precision in zip(RECALLS, precision_and_recall(scores, truth)[1], strict=True):
        yield Measure("precision_recall", "", f"{recall:g}", name, *size, np.array([precision]))
