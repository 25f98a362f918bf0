"""The arguments that `predict` and `explain` share."""

import argparse
import os
from pathlib import Path
from typing import TYPE_CHECKING

from ontotail.errors import InputError

if TYPE_CHECKING:
    from ontotail.prediction.model import Model


def add_model_options(parser: argparse.ArgumentParser, output: str) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL_DIR", help="a run's results/model")
    add("proteins", type=Path, metavar="FASTA", help="protein sequences, compressed or not")
    add("--output", "-o", type=Path, default=output, metavar="FILE", help="default: %(default)s")
    cut = parser.add_mutually_exclusive_group().add_argument
    cut("--min-score", type=float, metavar="S", help="default: that of the best validation F1")
    cut("--precision", type=float, metavar="P", help="use the threshold that gave P on validation")
    add("--aligner", metavar="PROGRAM", help="diamond or blastp, or a path; default: the model's")
    add("--threads", type=_positive, metavar="N", help="default: all cores")
    add("--device", choices=["auto", "cpu", "cuda"], default="auto", help="default: %(default)s")
    add("--embeddings", type=Path, metavar="FILE", help="if the model was trained on your own")


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("must be a whole number from 1 up")
    return int(text)


def check_output(args: argparse.Namespace) -> None:
    """Before the work, and so that no input is overwritten."""
    if not args.proteins.is_file():
        raise InputError(args.proteins, "is not a file")
    if args.output.exists():
        if not args.output.is_file():
            raise InputError(args.output, "is not a plain file; name one to write")
        inputs = [
            args.proteins,
            args.embeddings,
            *args.model.glob("*.*"),
            *args.model.glob("esm/*"),
        ]
        ours = (path for path in inputs if path and path.exists() and path.suffix != ".tsv")
        if any(map(args.output.samefile, [args.proteins, *ours])):
            raise InputError(args.output, "is an input; name another file to write")


def open_model(args: argparse.Namespace) -> "Model":
    if args.threads:
        os.environ["OMP_NUM_THREADS"] = str(args.threads)  # read when NumPy and torch load
    from ontotail.prediction.model import Model

    return Model(args.model, args.aligner, args.threads, args.device, args.embeddings)
