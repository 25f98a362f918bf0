"""Rank the proteins of a FASTA file for a term. With no file, rank the training organism's."""

import argparse
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ontotail.cli import model_options as shared


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> None:
    shared.add_model_options(
        parser, nargs="?", help="as for predict; default: the training organism"
    )
    add = parser.add_argument
    add("--term", action="append", required=True, help="an id or a name; may be repeated")
    add("--top", type=shared.positive, default=50, metavar="N", help="for each term; default: 50")
    add("--new", action="store_true", help="leave out the proteins that are known to have the term")
    formats = "a .tsv, .csv or .parquet; default: %(default)s"
    add("--output", "-o", type=Path, default="candidates.tsv", metavar="FILE", help=formats)
    shared.add_patient_options(parser)
    args = parser.parse_intermixed_args(argv)
    form = shared.format_of(args.output, ("tsv", "csv", "parquet"))
    model = shared.checked_model(args, {args.output: form})

    from ontotail.formats.predictions import WRITERS
    from ontotail.prediction.candidates import candidates
    from ontotail.tasks.summary import Summary

    summary = Summary()
    table = candidates(
        model,
        args.term,
        args.input,
        args.top,
        args.new,
        summary,
        lambda blocks: shared.with_progress(blocks, model.encoder.UNIT, summary),
        **shared.encoder_options(args),
    )
    WRITERS[form](args.output, [table])
    shared.say_counts(summary)
    for term, about in table.attrs["terms"].items():
        rows = table[table["term"] == term]
        new = f", {(rows['status'] == 'new').sum()} of them new" if "status" in rows else ""
        shared.say(f"{term} {about['name']}: {len(rows)} candidates{new}.\n  {_trust(about)}")
    shared.say(f"Wrote {args.output}")


def _trust(term: dict[str, Any]) -> str:
    """A sentence on how far to trust the ranking, from the term's held-out average precision."""
    if math.isnan(term["similar_terms_ap"]):
        return "The model holds no held-out average precision for terms like it."
    alike = (
        f"Terms with about as many training positives ({term['train_positives']:,}) "
        f"average {term['similar_terms_ap']:.2f}."
    )
    if math.isnan(term["term_ap"]):
        return f"It has no held-out positive, so no average precision of its own. {alike}"
    count = int(term["term_ap_positives"])
    own = f"{term['term_ap']:.2f}, from {count:,} positive{'s' * (count != 1)}"
    return f"Its held-out average precision is {own}. {alike}"
