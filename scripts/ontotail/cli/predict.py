"""Annotate the proteins in a FASTA file, or score new patients or rows, with a saved model."""

import argparse
import datetime
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ontotail.cli.model_options import add_model_options, checked_model, protein_model
from ontotail.launch.choices import FORMATS

if TYPE_CHECKING:
    from ontotail.prediction.model import Model


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> None:
    add_model_options(parser, "predictions.tsv")
    parser.add_argument(
        "--format", choices=FORMATS, help="default: as the output's suffix says, or else tsv"
    )
    parser.add_argument("--all", action="store_true", help="give the calls' ancestors too")
    parser.add_argument("--taxon", type=int, metavar="ID", help="the NCBI taxonomy id, for a GAF")
    add = parser.add_argument_group("for a disease model").add_argument
    add(
        "--index-date",
        type=datetime.date.fromisoformat,
        metavar="DATE",
        help="history ends before it",
    )
    add("--index-dates", type=Path, metavar="FILE", help="a table of patient and date")
    add("--date-format", metavar="LAYOUT", help="as cohort.date_format")
    args = parser.parse_args(argv)
    saved, form = checked_model(args), args.format or _format_of(args.output)
    if saved.manifest["task"] == "protein":
        _predict_proteins(args, protein_model(args, saved), form)
    else:
        from ontotail.cli.predict_rows import predict_rows

        predict_rows(args, saved, form)


def _predict_proteins(args: argparse.Namespace, model: "Model", form: str) -> None:
    from tqdm import tqdm

    from ontotail.formats.fasta import records
    from ontotail.report.output import Output

    output = Output(model.saved, form, args.min_score, args.precision, args.all, args.taxon)
    selection, dropped = output.selection, Counter[str]()
    total = sum(1 for _ in records(args.input, dropped))  # a fault shows before any work
    pause = 0.2 if sys.stderr.isatty() else 10
    with tqdm(total=total, unit=" proteins", smoothing=0, mininterval=pause) as bar:
        searched = model.searched(records(args.input, Counter()))
        blocks = (
            model.scorer.scored(*block, selection.threshold, bar.update) for block in searched
        )
        output.write(args.output, args.input.name, blocks)
    counts = {**output.counts, **{f"records skipped ({why})": n for why, n in dropped.items()}}
    print(f"Wrote {args.output}: {selection.describe()}.", file=sys.stderr)
    print("; ".join(f"{what}: {n:,}" for what, n in counts.items()), file=sys.stderr)


def _format_of(path: Path) -> str:
    named = (suffix[1:].lower() for suffix in reversed(path.suffixes[-2:]))
    return next((name for name in named if name in FORMATS), "tsv")
