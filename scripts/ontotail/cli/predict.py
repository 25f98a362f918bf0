"""Annotate the proteins in a FASTA file, or score new patients or rows, with a saved model."""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ontotail.cli import model_options as shared
from ontotail.launch.choices import FORMATS


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> None:
    shared.add_model_options(parser, help="a protein FASTA, a table, or patients' events")
    add = parser.add_argument
    add(
        "--output",
        "-o",
        type=Path,
        action="append",
        metavar="FILE",
        help="its suffix is the format; may be repeated; default: predictions.tsv",
    )
    add(
        "--format",
        choices=[*FORMATS, "meds"],
        help="of the one output, or of any with no known suffix",
    )
    shared.add_threshold_options(parser)
    add("--all", action="store_true", help="give ancestors and uninformative terms too")
    add("--stage-two", choices=["marginals", "map"], help="write Stage II's labels, with rates")
    add = parser.add_argument_group("for a GAF").add_argument
    add("--database", type=prefix, metavar="PREFIX", help="for ids whose form shows no database")
    add("--reference", type=reference, metavar="PMID:N", help="default: the method's paper")
    shared.add_patient_options(parser)
    args = parser.parse_args(argv)
    paths = args.output or [Path("predictions.tsv")]
    if args.format and len(paths) == 1:
        formats = {paths[0]: args.format}
    else:
        formats = {path: shared.format_of(path, FORMATS, args.format) for path in paths}
    if len(paths) > 1 and (args.stage_two or args.format == "meds"):
        parser.error("--stage-two and --format meds each write one file")
    if args.stage_two and formats[paths[0]] not in ("tsv", "csv", "parquet"):
        parser.error("--stage-two writes TSV, CSV or Parquet")
    if args.stage_two and (args.min_score, args.precision) != (None, None):
        parser.error("--stage-two has its own threshold")
    model = shared.checked_model(args, formats)

    from ontotail.formats.predictions import WRITERS
    from ontotail.report.output import Outputs
    from ontotail.tasks.summary import Summary

    summary, options, path = Summary(), shared.encoder_options(args), paths[0]
    written: dict[Path, dict[str, Any]] = {path: {}}
    if args.stage_two:
        tables = model.stage_two_tables(args.input, args.stage_two, summary, **options)
        WRITERS[formats[path]](path, tables)
    elif args.format == "meds":
        from ontotail.prediction.meds import predict_meds

        threshold = model.selection(args.min_score, args.precision, False).threshold
        predict_meds(model, model.blocks(args.input, summary, **options), path, threshold)
    else:
        chosen = args.min_score, args.precision, args.all, args.taxon, args.database, args.reference
        outputs = Outputs(model, formats, *chosen)
        blocks = model.scored(args.input, outputs.floor, summary, **options)
        watched = shared.with_progress(blocks, model.encoder.UNIT, summary)
        written = outputs.write(args.input.name, watched)
    shared.say_counts(summary)
    _say_written(written)


def _say_written(written: dict[Path, dict[str, Any]]) -> None:
    """Files that hold the same calls are named together."""
    alike: dict[str, list[str]] = {}
    for path, counts in written.items():
        text = f": {counts.pop('selection')}.\n  " if counts else "."
        text += "; ".join(f"{what}: {number:,}" for what, number in counts.items())
        alike.setdefault(text, []).append(str(path))
    for text, paths in alike.items():
        shared.say(f"Wrote {', '.join(paths)}{text}")


def prefix(text: str) -> str:
    if not re.fullmatch(r"[\w.-]+", text):
        raise argparse.ArgumentTypeError("must be one word, such as RefSeq")
    return text


def reference(text: str) -> str:
    if not re.fullmatch(r"\w+:\S+", text):
        raise argparse.ArgumentTypeError("must be like PMID:123, DOI:10.1/abc or GO_REF:0000001")
    return text
