"""Merge an aligner's output with the hits that were known, and add the search to the store."""

import argparse

import pandas as pd

from ontotail.cli.steps.common import paths
from ontotail.cli.steps.protein.plan_search import open_store, read_sequences, search_arguments
from ontotail.formats.tables import write_parquet
from ontotail.tasks.protein.hits import Distinct, by_id, protein_hits, read_aligned


def arguments(parser: argparse.ArgumentParser) -> None:
    search_arguments(parser)
    paths(parser, "hits")
    paths(parser, "shards", many=True)


def run(args: argparse.Namespace) -> None:
    sequences = [read_sequences(path) for path in (args.queries, args.subjects)]
    queries, subjects = map(Distinct.of, sequences)
    aligned = pd.concat([pd.read_parquet(args.known), read_aligned(args.shards)], ignore_index=True)
    open_store(args, queries, subjects).add(aligned)
    hits = protein_hits(aligned, queries, subjects)
    write_parquet(args.hits, by_id(hits, *(side.index for side in sequences)))
