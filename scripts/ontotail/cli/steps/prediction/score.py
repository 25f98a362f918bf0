"""Score one shard of a proteome with a saved model."""

import argparse
import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd

from ontotail.cli.steps.common import paths
from ontotail.formats.files import read_json, write_json
from ontotail.inputs import Inputs
from ontotail.prediction.calls import Scored
from ontotail.prediction.model import Model
from ontotail.prediction.scored_files import write_scored
from ontotail.prediction.thresholds import LOWEST
from ontotail.tasks.encoder import Block
from ontotail.tasks.protein.encoder import ProteinEncoder
from ontotail.tasks.protein.hits import ShardHits
from ontotail.tasks.summary import Summary

_AT_ONCE = 5000  # proteins


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "model", "sequences", "clade", "scored", "summary")
    # Those of the donors, and then of any inferred donors.
    paths(parser, "aligned", "subjects", many=True)
    parser.add_argument("--embeddings", type=Path, nargs="?")
    parser.add_argument("--options", type=json.loads, required=True, help="fields of `Options`")


def run(args: argparse.Namespace) -> None:
    model = Model(args.model, threads=1, device=args.options["device"], embeddings=args.embeddings)
    encoder = cast(ProteinEncoder, model.encoder)
    options, summary = replace(model.options, **args.options), Summary()
    proteins = pd.read_parquet(args.sequences)
    searches = [
        ShardHits.read(aligned, subjects, proteins["sequence"].str.len())
        for aligned, subjects in zip(args.aligned, args.subjects, strict=True)
    ]

    def scored() -> Iterator[Scored]:
        for start in range(0, len(proteins), _AT_ONCE):
            rows = np.arange(start, min(start + _AT_ONCE, len(proteins)))
            inputs = Inputs(rows - start, *(search.of(rows) for search in searches))
            searched = Block(proteins.iloc[rows], inputs)
            for block in encoder.encoded(searched, read_json(args.clade), options, summary):
                yield model.scored_block(block, LOWEST)

    write_scored(args.scored, scored())
    write_json(args.summary, summary.rows)
