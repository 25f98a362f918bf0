"""The arguments that `predict` and `explain` share."""

import argparse
import os
from pathlib import Path
from typing import TYPE_CHECKING

from ontotail.checksums import files_in
from ontotail.errors import InputError

if TYPE_CHECKING:
    from ontotail.prediction.model import Model


def add_model_options(parser: argparse.ArgumentParser, output: str) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="results/model, or its archive, URL or Hugging Face name")
    add("input", type=Path, metavar="INPUT", help="a protein FASTA, a table, or patients' events")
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


def checked_model(args: argparse.Namespace) -> "Model":
    """Before the work, it also makes sure that the output overwrites no input."""
    if not (args.input.is_file() or args.input.is_dir()):
        raise InputError(args.input, "is no file or folder")
    if args.threads:
        os.environ["OMP_NUM_THREADS"] = str(args.threads)  # read when NumPy and torch load
    from ontotail.prediction.model import Model

    fast = getattr(args, "fast", False)
    model = Model(args.model, args.aligner, args.threads, args.device, args.embeddings, fast)
    if args.output.exists():
        if not args.output.is_file():
            raise InputError(args.output, "is not a plain file; name one to write")
        given = (args.input, args.embeddings, getattr(args, "index_dates", None))
        inputs = [file for path in given if path and path.exists() for file in files_in(path)]
        inputs += [model.stored / name for name in ("model.json", *model.manifest["files"])]
        if any(map(args.output.samefile, inputs)):
            raise InputError(args.output, "is an input; name another file to write")
    return model
