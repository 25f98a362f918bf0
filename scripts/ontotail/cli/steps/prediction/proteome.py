"""Check a proteome, and cut it into shards of about as many residues each."""

import argparse
from collections import Counter

import pandas as pd

from ontotail.cli.steps.common import paths
from ontotail.formats.fasta import blocks, records
from ontotail.formats.files import write_json
from ontotail.formats.tables import write_parquet
from ontotail.tasks.protein.hits import write_numbered


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "fasta", "skipped")
    paths(parser, "queries", "sequences", many=True)
    parser.add_argument("--tool", required=True)


def run(args: argparse.Namespace) -> None:
    skipped = Counter[str]()
    residues = sum(len(sequence) for _, sequence in records(args.fasta, skipped))
    shards = blocks(records(args.fasta, Counter()), residues // len(args.queries) + 1, least=0)
    for queries, sequences in zip(args.queries, args.sequences, strict=True):
        shard = next(shards, pd.Series(dtype=str, index=pd.Index([], dtype=str)))
        write_numbered(queries, shard, args.tool)
        write_parquet(sequences, shard.to_frame("sequence"))
    write_json(args.skipped, skipped)
