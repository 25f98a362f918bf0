"""Split the annotated proteins, propagate their terms, and choose the vocabulary."""

import argparse
import json
from pathlib import Path

import pandas as pd

from ontotail.cli.steps.common import paths
from ontotail.formats.files import read_json
from ontotail.formats.tables import write_parquet, write_tsv
from ontotail.ontology import Ontology
from ontotail.tasks.labelling import label_instances
from ontotail.tasks.protein.hits import homologues
from ontotail.tasks.protein.references import (
    linked_to_held_out,
    with_references,
    without_shared_publications,
)
from ontotail.tasks.protein.species import check_species_split, held_out_taxa, species_split
from ontotail.tasks.splits import file_split, grouped_split, random_split, temporal_split
from ontotail.tasks.summary import Summary
from ontotail.taxonomy import Taxonomy


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "proteins", "folder")
    parser.add_argument("--split-file", type=Path, nargs="?")
    parser.add_argument("--hits", type=Path, nargs="?", help="for a homology split")
    parser.add_argument("--settings", type=json.loads, required=True)


def run(args: argparse.Namespace) -> None:
    settings = args.settings
    proteins, direct, terms, edges = (
        pd.read_parquet(args.proteins / f"{name}.parquet")
        for name in ("sequences", "annotations", "terms", "edges")
    )
    taxonomy = Taxonomy.load(args.proteins)
    summary = Summary(read_json(args.proteins / "proteins.json")["summary"])
    own = ~proteins.index.isin(direct.loc[direct["reference"], "id"])
    ids, seed_and_shares = proteins.index[own], [settings[key] for key in ("seed", "valid", "test")]
    too_close = ids[:0]  # the references that may not train
    if settings["refit"]:
        split = pd.Series("train", index=ids)
    elif args.split_file:
        columns, min_match = settings["columns"], settings["min_match"]
        split = file_split(ids, args.split_file, summary, columns=columns, min_match=min_match)
    elif args.hits:
        links = homologues(pd.read_parquet(args.hits), proteins.index, settings["max_identity"])
        split = grouped_split(ids, links[own][:, own], *seed_and_shares)
        too_close = linked_to_held_out(links, proteins.index, split)
    elif settings["taxa"]:
        taxa = proteins["taxon"]
        held_out = held_out_taxa(taxa[own], taxonomy, settings["taxa"], settings)
        sets = species_split(taxa, taxonomy, held_out)
        check_species_split(sets[own], taxa[own], taxonomy, held_out)
        split, direct = without_shared_publications(sets[own], direct, summary)
        too_close = proteins.index[sets != "train"]
    elif direct["later"].any():
        split = temporal_split(direct.groupby("id")["later"].any()[ids], *seed_and_shares)
    else:
        split = random_split(ids, *seed_and_shares)
    split, direct = with_references(split, direct, too_close, summary)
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
    taxonomy.save(args.folder)
    write_parquet(args.folder / "sequences.parquet", proteins.loc[split.index])
    write_tsv(args.folder / "summary.tsv", summary.table())
