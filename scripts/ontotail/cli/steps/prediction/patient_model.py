"""Write a disease model's folder. It holds weights and code lists, and no patient's record."""

import argparse
import json
import shutil
from pathlib import Path

import pandas as pd

from ontotail.cli.steps.common import paths
from ontotail.cli.steps.prediction.model import finish
from ontotail.dataset import Dataset
from ontotail.formats.files import read_json
from ontotail.formats.tables import write_parquet
from ontotail.prediction.export import write_method


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "dataset", "hierarchy", "scores", "weights", "folder")
    parser.add_argument("--inputs", type=Path, nargs="*", default=[])
    parser.add_argument("--settings", type=json.loads, required=True)


def run(args: argparse.Namespace) -> None:
    dataset, folder = Dataset.load(args.dataset).without_test_labels(), args.folder
    terms, edges = dataset.with_ancestors, dataset.edges
    features = read_json(args.dataset / "shards.json")["features"]
    write_parquet(folder / "terms.parquet", dataset.terms.loc[terms, ["name", "namespace"]])
    write_parquet(folder / "edges.parquet", edges[edges["child"].isin(terms)])
    write_parquet(folder / "features.parquet", pd.DataFrame(index=pd.Index(features, name="id")))
    shutil.copyfile(args.hierarchy, folder / "hierarchy.parquet")
    record = read_json(args.weights.with_suffix(".json"))
    manifest = args.settings | write_method(folder, dataset, record, [args.weights])
    manifest["patients"] = len(dataset.rows("train"))
    finish(folder, manifest, args.inputs, dataset, args.scores)
