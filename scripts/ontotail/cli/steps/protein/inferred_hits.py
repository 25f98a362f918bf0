"""Keep the hits among inferred donors that give away no held-out protein's labels."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from ontotail.cli.steps.common import paths
from ontotail.formats.files import write_npz
from ontotail.formats.tables import read_tsv, write_parquet
from ontotail.inputs import no_hits
from ontotail.tasks.protein.inferred import inferred_hits


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "instances", "sequences", "kept", "twins")
    for name in ("hits", "donors"):
        parser.add_argument(f"--{name}", type=Path, nargs="?")


def run(args: argparse.Namespace) -> None:
    hits, twin = no_hits(), np.zeros(0, np.int64)
    if args.donors:
        hits, twin = inferred_hits(
            pd.read_parquet(args.hits),
            pd.read_parquet(args.sequences),
            pd.read_parquet(args.donors, columns=["sequence"])["sequence"],
            read_tsv(args.instances)["split"],
        )
    write_parquet(args.kept, hits)
    write_npz(args.twins, twin=twin)
