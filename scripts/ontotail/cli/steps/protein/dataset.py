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
from ontotail.tasks.protein.hits import homologues
from ontotail.tasks.protein.references import linked_to_held_out, with_references
from ontotail.tasks.splits import file_split, grouped_split, random_split, temporal_split
from ontotail.tasks.summary import Summary


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "proteins", "folder")
    parser.add_argument("--split-file", type=Path, nargs="?")
    parser.add_argument("--hits", type=Path, nargs="?", help="for a homology split")
    parser.add_argument("--settings", type=json.loads, required=True)


def run(args: argparse.Namespace) -> None:
    settings = args.settings
    sequences, direct, terms, edges = (
        pd.read_parquet(args.proteins / f"{name}.parquet")
        for name in ("sequences", "annotations", "terms", "edges")
    )
    summary = Summary(read_json(args.proteins / "proteins.json")["summary"])
    own = ~sequences.index.isin(direct.loc[direct["reference"], "id"])
    ids, chance = sequences.index[own], (settings["seed"], settings["valid"], settings["test"])
    homologous = ids[:0]
    if settings["refit"]:
        split = pd.Series("train", index=ids)
    elif args.split_file:
        split = file_split(ids, args.split_file, summary)
    elif args.hits:
        links = homologues(pd.read_parquet(args.hits), sequences.index, settings["max_identity"])
        split = grouped_split(ids, links[own][:, own], *chance)
        homologous = linked_to_held_out(links, sequences.index, split)
    elif direct["later"].any():
        split = temporal_split(direct.groupby("id")["later"].any()[ids], *chance)
    else:
        split = random_split(ids, *chance)
    split, direct = with_references(split, direct, homologous, summary)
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
