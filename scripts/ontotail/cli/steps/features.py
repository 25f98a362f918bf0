"""Put embeddings in the data set's order, standardised by the training set."""

import argparse

import numpy as np

from ontotail.cli.steps.common import paths
from ontotail.dataset import HELD_OUT
from ontotail.errors import InputError
from ontotail.formats.embeddings import read_embeddings
from ontotail.formats.files import replacing, write_npz
from ontotail.formats.tables import read_tsv


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "instances", "features", "scaling")
    paths(parser, "embeddings", many=True)


def run(args: argparse.Namespace) -> None:
    split = read_tsv(args.instances).set_index("id")["split"]
    found: dict[str, np.ndarray] = {}
    for path in args.embeddings:
        found |= read_embeddings(path, split.index)
    if missing := [name for name in split.index if name not in found]:
        cause = f"lacks {len(missing)} of the {len(split)} proteins, such as {missing[0]}"
        raise InputError(args.embeddings[0], cause)
    vectors = np.array([found[name] for name in split.index])
    training = vectors[~split.isin(HELD_OUT)]
    mean, spread = training.mean(axis=0), training.std(axis=0)
    spread[spread == 0] = 1
    write_npz(args.scaling, mean=mean, spread=spread)
    with replacing(args.features) as scratch:
        np.save(scratch, (vectors - mean) / spread)
