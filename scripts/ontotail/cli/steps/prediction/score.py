"""Score one shard of a proteome with a saved model."""

import argparse
from pathlib import Path

import pandas as pd
from scipy import sparse

from ontotail.cli.steps.common import paths
from ontotail.formats.files import replacing
from ontotail.formats.tables import write_parquet
from ontotail.prediction.saved import SavedModel
from ontotail.prediction.scorers import load_scorer
from ontotail.prediction.thresholds import LOWEST
from ontotail.tasks.protein.hits import read_hits


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "model", "sequences", "aligned", "hits", "scores")
    parser.add_argument("--embeddings", type=Path, nargs="?")
    parser.add_argument("--device", required=True)


def run(args: argparse.Namespace) -> None:
    model = SavedModel(args.model)
    scorer = load_scorer(model, args.device, args.embeddings)
    sequences = pd.read_parquet(args.sequences)["sequence"]
    subjects = model.donors.instances["sequence"].str.len()
    hits = model.capped(read_hits([args.aligned], sequences.str.len(), subjects))
    write_parquet(args.hits, hits)
    with replacing(args.scores) as scratch:
        sparse.save_npz(scratch, scorer.scored(sequences, hits, LOWEST).scores, compressed=False)
