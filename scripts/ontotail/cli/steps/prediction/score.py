"""Score one shard of a proteome with a saved model."""

import argparse
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from ontotail.cli.steps.common import paths
from ontotail.formats.files import replacing
from ontotail.formats.tables import write_parquet
from ontotail.inputs import Inputs
from ontotail.prediction.model import Model
from ontotail.prediction.thresholds import LOWEST
from ontotail.tasks.encoder import Block
from ontotail.tasks.protein.encoder import ProteinEncoder
from ontotail.tasks.protein.hits import read_hits
from ontotail.tasks.summary import Summary


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "model", "sequences", "aligned", "hits", "scores")
    parser.add_argument("--embeddings", type=Path, nargs="?")
    parser.add_argument("--options", type=json.loads, required=True, help="fields of `Options`")


def run(args: argparse.Namespace) -> None:
    model = Model(args.model, threads=1, device=args.options["device"], embeddings=args.embeddings)
    encoder = ProteinEncoder(model.folder, model.manifest, model.donors)
    proteins, subjects = pd.read_parquet(args.sequences), model.donors.instances["sequence"]
    hits = read_hits([args.aligned], proteins["sequence"].str.len(), subjects.str.len())
    searched = Block(proteins.assign(taxon=0), Inputs(np.arange(len(proteins)), hits))
    blocks = encoder.encoded(searched, 0, replace(model.options, **args.options), Summary())
    scores = [sparse.csr_array((0, len(model.donors.terms)), dtype=np.float32)]
    scores += [model.scored_block(block, LOWEST).scores for block in blocks]
    write_parquet(args.hits, hits.groupby("query").head(model.manifest["search"]["max_hits"]))
    with replacing(args.scores) as scratch:
        sparse.save_npz(scratch, sparse.vstack(scores, format="csr"), compressed=False)
