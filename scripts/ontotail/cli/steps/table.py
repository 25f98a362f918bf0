"""Read a table and its labels, split it, propagate the labels and encode the features."""

import argparse
import json
import logging
from dataclasses import asdict
from pathlib import Path

import pandas as pd

from ontotail.cli.steps.common import paths, software
from ontotail.formats.files import write_json
from ontotail.formats.tables import write_tsv
from ontotail.tasks.labelling import label_instances
from ontotail.tasks.splits import SPLITS, file_split, random_split, split_by_person
from ontotail.tasks.summary import Summary
from ontotail.tasks.table.encoding import Encoding
from ontotail.tasks.table.sources import from_arff, from_tables
from ontotail.tasks.vectors import save_vectors

log = logging.getLogger(__name__)


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "folder")
    for name in ("features", "annotations", "ontology", *SPLITS, "split-file"):
        parser.add_argument(f"--{name}", type=Path, nargs="?")
    parser.add_argument("--settings", type=json.loads, required=True)


def run(args: argparse.Namespace) -> None:
    settings, summary, folder = args.settings, Summary(), args.folder
    relations, matching = settings["relations"], (settings["columns"], settings["min_match"])
    if args.train:
        table = from_arff({split: vars(args)[split] for split in SPLITS}, summary, relations)
    else:
        files = args.features, args.annotations, args.ontology
        table = from_tables(*files, settings["evidence"], summary, relations, *matching)
    ids = table.features.ids
    if settings["refit"]:
        split = pd.Series("train", index=ids)
    elif args.split_file:
        split = file_split(ids, args.split_file, summary, False, *matching)
    elif table.split is not None:
        split = table.split
    elif table.people is not None and table.people.nunique() >= len(SPLITS):
        log.info(f"split by {table.people.name!r}, so that each person's rows stay together")
        split = split_by_person(table.people, settings["seed"], settings["valid"], settings["test"])
    else:
        if table.people is not None:
            log.warning(f"{table.people.name!r} names too few people to hold any out")
        split = random_split(ids, settings["seed"], settings["valid"], settings["test"])
    dataset = label_instances(
        folder,
        split,
        table.direct,
        table.ontology,
        relations,
        settings["min_positives"],
        summary,
        settings["roots"],
    )
    training = table.features.of(split.index[dataset.training_rows])
    encoding = Encoding.fitted(training, args.features or args.train)
    used = len(encoding.categorical)
    reason = "constant in training, or with no category that recurs"
    summary.add("feature columns", "dropped", len(training.names) - used, reason)
    summary.add("feature columns", "kept", len(encoding.numbers), "numbers")
    summary.add("feature columns", "kept", len(encoding.categories), "categories")

    vectors = encoding(table.features.of(split.index))
    dataset.save()
    save_vectors(folder, vectors, dataset.training_rows, whitening=0, scale=False)
    write_json(folder / "encoding.json", asdict(encoding))
    write_json(folder / "table.json", {"taxon": None, "software": software()})
    write_tsv(folder / "summary.tsv", summary.table())
    kinds = f"{len(encoding.numbers):,} of numbers, {len(encoding.categories):,} of categories"
    log.info(f"feature columns: {kinds}")
    if unused := sorted(set(training.names) - set(encoding.categorical)):
        log.info(f"{len(unused):,} columns are {reason}, such as {', '.join(unused[:5])}")
    log.info(f"{len(split):,} instances, {len(dataset.labels):,} labels")
