"""Check a proteome, and cut it into shards of about as many residues each."""

import argparse
from collections import Counter

from ontotail.cli.steps.common import paths
from ontotail.formats.fasta import protein_blocks, protein_table, proteins
from ontotail.formats.files import write_json
from ontotail.formats.tables import write_parquet
from ontotail.tasks.protein.hits import write_numbered
from ontotail.tasks.summary import Summary


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "fasta", "summary")
    paths(parser, "queries", "sequences", many=True)
    parser.add_argument("--tools", nargs="+", required=True, help="a shard has queries for each")


def run(args: argparse.Namespace) -> None:
    skipped, summary = Counter[str](), Summary()
    lengths = Counter(len(protein.sequence) for protein in proteins(args.fasta, skipped))
    summary.add("proteins", "read", lengths.total())
    summary.dropped("records", skipped)
    residues = sum(length * count for length, count in lengths.items())
    stream, queries = proteins(args.fasta, Counter()), iter(args.queries)
    shards = protein_blocks(stream, residues // len(args.sequences) + 1, least=0)
    for path in args.sequences:
        shard = next(shards, protein_table())
        write_parquet(path, shard)
        for tool in args.tools:
            write_numbered(next(queries), shard["sequence"], tool)
    write_json(args.summary, summary.rows)
