"""Annotate the proteins in a FASTA file, or score new patients or rows, with a saved model."""

import argparse
import datetime
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ontotail.cli.model_options import add_model_options, checked_model
from ontotail.launch.choices import FORMATS

if TYPE_CHECKING:
    from ontotail.prediction.calls import Scored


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
    model, form = checked_model(args), args.format or _format_of(args.output)

    from tqdm import tqdm

    from ontotail.report.output import Output
    from ontotail.tasks.summary import Summary

    output = Output(model, form, args.min_score, args.precision, args.all, args.taxon)
    selection, summary = output.selection, Summary()
    options = {name: vars(args)[name] for name in ("taxon", "index_dates", "date_format")}
    options["index_date"] = args.index_date and args.index_date.isoformat()

    def blocks() -> Iterator["Scored"]:
        pause = 0.2 if sys.stderr.isatty() else 10
        with tqdm(unit=f" {model.encoder.UNIT}", smoothing=0, mininterval=pause) as bar:
            for scored in model.scored(args.input, selection.threshold, summary, **options):
                bar.update(len(scored.instances))
                yield scored

    output.write(args.output, args.input.name, blocks())
    print(f"Wrote {args.output}: {selection.describe()}.", file=sys.stderr)
    for item, outcome, reason, count in summary.table().query("count > 0").itertuples(index=False):
        print(f"{item} {outcome}{reason and f' ({reason})'}: {count:,}", file=sys.stderr)
    print("; ".join(f"{what}: {n:,}" for what, n in output.counts.items()), file=sys.stderr)


def _format_of(path: Path) -> str:
    named = (suffix[1:].lower() for suffix in reversed(path.suffixes[-2:]))
    return next((name for name in named if name in FORMATS), "tsv")
