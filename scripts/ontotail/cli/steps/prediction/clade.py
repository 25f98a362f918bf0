"""Infer one clade for all the proteins of a proteome whose taxon the model does not know."""

import argparse

import numpy as np
import pandas as pd

from ontotail.cli.steps.common import paths
from ontotail.formats.files import write_json
from ontotail.prediction.model import Model
from ontotail.tasks.protein.hits import ShardHits
from ontotail.tasks.protein.organism import SAMPLE, infer_clade


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "model", "subjects", "clade")
    paths(parser, "sequences", "aligned", many=True)
    parser.add_argument("--taxon", type=int, nargs="?", help="the user's, for all proteins")


def run(args: argparse.Namespace) -> None:
    """From the same sample of proteins as `ProteinEncoder.blocks` takes."""
    donors = Model(args.model).donors
    known = donors.taxonomy.nodes.index
    shards = (pd.read_parquet(path, columns=["taxon"])["taxon"] for path in args.sequences)
    stated = (pd.Series(args.taxon or taxa, taxa.index) for taxa in shards)
    unplaced = [np.flatnonzero(~taxa.isin(known)) for taxa in stated]
    step = sum(map(len, unplaced)) // SAMPLE + 1
    hits, passed, sampled = [], 0, 0
    for rows, sequences, aligned in zip(unplaced, args.sequences, args.aligned, strict=True):
        sample = rows[-passed % step :: step]
        if len(sample) and len(known):
            lengths = pd.read_parquet(sequences)["sequence"].str.len()
            found = ShardHits.read(aligned, args.subjects, lengths).of(sample)
            hits.append(found.assign(query=found["query"] + sampled))
        passed, sampled = passed + len(rows), sampled + len(sample)
    clade = infer_clade(pd.concat(hits, ignore_index=True), donors) if hits else 0
    write_json(args.clade, int(clade))
