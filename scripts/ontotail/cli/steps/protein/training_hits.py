"""Keep the hits whose subject is a training protein, and note how near the nearest is."""

import argparse

import pandas as pd

from ontotail.cli.steps.common import paths
from ontotail.formats.tables import read_tsv, write_parquet, write_tsv
from ontotail.tasks.protein.hits import nearest_identity, training_hits


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "hits", "instances", "kept", "identity")
    parser.add_argument("--max-hits", type=int, required=True)


def run(args: argparse.Namespace) -> None:
    split = read_tsv(args.instances).set_index("id")["split"]
    hits = training_hits(pd.read_parquet(args.hits), split)
    write_parquet(args.kept, hits.groupby("query").head(args.max_hits).reset_index(drop=True))
    identity = nearest_identity(hits, len(split)).to_numpy()
    write_tsv(args.identity, pd.DataFrame({"id": split.index, "identity": identity}))
