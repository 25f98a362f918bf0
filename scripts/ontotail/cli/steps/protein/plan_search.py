"""Take the hits that the store has, and write the sequences that are still to be aligned."""

import argparse
import json
import logging
from pathlib import Path

import numpy as np
import pandas as pd

from ontotail.cli.steps.common import aligner_version, paths
from ontotail.formats.tables import write_parquet
from ontotail.tasks.protein.aligner_options import aligner_options
from ontotail.tasks.protein.hit_store import HitStore
from ontotail.tasks.protein.hits import Distinct


def search_arguments(parser: argparse.ArgumentParser) -> None:
    """The arguments that identify a search in the store."""
    paths(parser, "queries", "subjects", "version", "store", "known")
    parser.add_argument("--search", type=json.loads, required=True, help="see aligner_options")


def read_sequences(path: Path) -> pd.Series:
    return pd.read_parquet(path, columns=["sequence"])["sequence"]


def open_store(args: argparse.Namespace, queries: Distinct, subjects: Distinct) -> HitStore:
    tool, version = args.search["tool"], aligner_version(args.version)
    options = aligner_options(**args.search)
    return HitStore(args.store, tool, version, options, queries.digests, subjects.digests)


def arguments(parser: argparse.ArgumentParser) -> None:
    search_arguments(parser)
    paths(parser, "all-subjects", "new-subjects")
    paths(parser, "new-queries", many=True)
    parser.add_argument("--old-queries", type=Path, nargs="*")


def run(args: argparse.Namespace) -> None:
    """New queries go against all subjects, and the other queries against the new subjects."""
    query_sequences, subject_sequences = map(read_sequences, (args.queries, args.subjects))
    queries, subjects = Distinct.of(query_sequences), Distinct.of(subject_sequences)
    known = open_store(args, queries, subjects).known(capped=bool(args.search["cap"]))
    write_parquet(args.known, known.hits.reset_index(drop=True))
    for shards, asking, subjects_file, asked in (
        (args.new_queries, ~known.queries, args.all_subjects, np.ones_like(known.subjects)),
        (args.old_queries, known.queries, args.new_subjects, ~known.subjects),
    ):
        numbers = np.flatnonzero(asking & asked.any())
        for shard, path in enumerate(shards):
            queries.write(path, query_sequences, args.search["tool"], numbers[shard :: len(shards)])
        needed = np.flatnonzero(asked & asking.any())
        subjects.write(subjects_file, subject_sequences, args.search["tool"], needed)
    logging.getLogger(__name__).info(
        "the store has the search of %d of %d distinct queries against %d of %d distinct subjects",
        *(known.queries.sum(), len(known.queries), known.subjects.sum(), len(known.subjects)),
    )
