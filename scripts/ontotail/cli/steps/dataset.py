"""Split the annotated proteins, propagate their terms, and choose the vocabulary."""

import argparse
import json
import logging
from pathlib import Path

import pandas as pd

from ontotail.cli.steps.common import paths
from ontotail.formats.files import read_json
from ontotail.formats.tables import write_parquet, write_tsv
from ontotail.ontology import Ontology
from ontotail.tasks.labelling import label_instances
from ontotail.tasks.splits import file_split, random_split
from ontotail.tasks.summary import Summary


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "proteins", "folder")
    parser.add_argument("--split-file", type=Path, nargs="?")
    parser.add_argument("--settings", type=json.loads, required=True)


def run(args: argparse.Namespace) -> None:
    settings = args.settings
    sequences, direct, terms, edges = (
        pd.read_parquet(args.proteins / f"{name}.parquet")
        for name in ("sequences", "annotations", "terms", "edges")
    )
    summary = Summary(read_json(args.proteins / "proteins.json")["summary"])
    if args.split_file:
        split = file_split(sequences.index, args.split_file, summary)
    else:
        split = random_split(sequences.index, settings["seed"], settings["valid"], settings["test"])
    dataset = label_instances(
        args.folder,
        split,
        direct,
        Ontology(terms, edges),
        settings["relations"],
        settings["min_positives"],
        summary,
    )
    dataset.save()
    write_parquet(args.folder / "sequences.parquet", sequences.loc[split.index])
    write_tsv(args.folder / "summary.tsv", summary.table())
    logging.getLogger(__name__).info("%d proteins, %d labels", len(split), len(dataset.labels))
