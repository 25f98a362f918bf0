"""Draw why a protein gets its terms, as one self-contained page."""

import argparse
from collections import Counter
from collections.abc import Sequence

from ontotail.cli.model_options import add_model_options, checked_model
from ontotail.errors import InputError

_EACH = 2  # terms explained in each namespace, unless some are named


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> None:
    add_model_options(parser, "explanation.html")
    parser.add_argument("--protein", required=True, metavar="ID", help="its id in the FASTA")
    parser.add_argument(
        "--term", action="append", metavar="GO:ID", help="may be repeated; default: its best calls"
    )
    args = parser.parse_args(argv)
    if args.output.suffix.lower() not in (".html", ".htm"):
        raise InputError(args.output, "would be a web page; end its name in .html")
    model = checked_model(args)

    from ontotail.formats.fasta import accession, records
    from ontotail.formats.files import write_text
    from ontotail.prediction.calls import calls
    from ontotail.prediction.explanation import Explainer
    from ontotail.report.explanation import render
    from ontotail.report.names import model_name
    from ontotail.tasks.summary import Summary

    if "search" not in model.manifest:
        raise InputError(
            args.model, f"is a model of the {model.manifest['task']} task, not the protein task"
        )
    name = accession(args.protein.lstrip(">"))
    selection = model.selection(args.min_score, args.precision, ancestors=False)
    chosen = [record for record in records(args.input, Counter()) if record[0] == name]
    if not chosen:
        raise InputError(args.input, f"has no protein {name}")
    (block,) = model.blocks(dict(chosen), Summary())
    explainer, scored, hits = (
        Explainer(model, block),
        model.scored_block(block, 0),
        block.inputs.hits,
    )
    called = calls(scored, model.donors, selection)
    best = called if len(called) else calls(scored, model.donors, model.selection(0, None, True))
    page = render(
        [explainer(term) for term in args.term or best.groupby("namespace").head(_EACH)["term"]],
        called,
        model.donors.edges,
        protein=name,
        length=len(chosen[0][1]),
        hits=len(hits),
        method=model_name(model.manifest["method"]),
        selection=selection.describe(),
    )
    write_text(args.output, page)
    print(f"Wrote {args.output}")
