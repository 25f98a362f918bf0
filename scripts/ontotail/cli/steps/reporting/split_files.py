"""Write each part of the split as FASTA and labels, for training and scoring another tool."""

import argparse

import pandas as pd

from ontotail.cli.steps.common import paths
from ontotail.dataset import HELD_OUT, Dataset
from ontotail.formats.files import write_text
from ontotail.formats.tables import write_tsv


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "dataset", "folder")


def run(args: argparse.Namespace) -> None:
    dataset = Dataset.load(args.dataset)
    sequences = pd.read_parquet(args.dataset / "sequences.parquet")["sequence"]
    parts = {"train": dataset.training_rows} | {split: dataset.rows(split) for split in HELD_OUT}
    for name, rows in parts.items():
        ids, pairs = dataset.instances.index[rows], dataset.annotations
        write_text(args.folder / f"{name}.fasta", "".join(">" + ids + "\n" + sequences[ids] + "\n"))
        write_tsv(args.folder / f"{name}.tsv.gz", pairs[pairs["id"].isin(ids)])
