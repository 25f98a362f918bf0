"""Embed one shard of the annotated proteins with ESM-2."""

import argparse
import functools
import json
from pathlib import Path

import pandas as pd

from ontotail.cli.steps.common import paths, software
from ontotail.formats.files import read_json, write_json, write_npz
from ontotail.launch.code import module_hash
from ontotail.methods.neural.devices import choose_device, describe_device
from ontotail.tasks.protein.embedding_store import cached_embeddings
from ontotail.tasks.protein.esm import Esm, has_bfloat16


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "sequences", "model", "model-record", "store", "embeddings", "record")
    parser.add_argument("--settings", type=json.loads, required=True, help="see the rule")


def run(args: argparse.Namespace) -> None:
    settings = args.settings
    sequences = pd.read_parquet(args.sequences)["sequence"][settings["shard"] :: settings["shards"]]
    device = choose_device(settings["device"])
    precision = "bfloat16" if has_bfloat16(device) else "float32"
    # The store's folder is named for all that decides a vector, beside the sequence.
    weights, code = read_json(args.model_record)["sha256"][:16], module_hash("tasks.protein.esm")
    variant = f"{weights}-{code}-{precision}-{settings['residues'] or 'whole'}"
    model = functools.cache(lambda: Esm(args.model, device, settings["residues"]))
    vectors = cached_embeddings(
        list(sequences),
        Path(args.store).expanduser() / "embeddings" / variant,
        lambda sequence: model().embed(sequence),
    )
    write_npz(args.embeddings, ids=sequences.index.to_numpy(dtype=str), embeddings=vectors)
    hardware = describe_device(device) | {"precision": precision}
    write_json(args.record, {"software": software() | hardware})
