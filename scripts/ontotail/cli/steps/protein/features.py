"""Put embeddings in the data set's order, standardised by the training set."""

import argparse

import numpy as np

from ontotail.cli.steps.common import paths
from ontotail.dataset import HELD_OUT
from ontotail.formats.embeddings import read_embeddings
from ontotail.formats.tables import read_tsv
from ontotail.tasks.vectors import save_vectors

_WHITENING = 0.35  # chosen on human validation proteins


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "instances", "folder")
    paths(parser, "embeddings", many=True)


def run(args: argparse.Namespace) -> None:
    split = read_tsv(args.instances).set_index("id")["split"]
    found: dict[str, np.ndarray] = {}
    for path in args.embeddings:
        found |= read_embeddings(path, split.index)
    vectors = np.array([found[name] for name in split.index])
    save_vectors(args.folder, vectors, np.flatnonzero(~split.isin(HELD_OUT)), _WHITENING)
