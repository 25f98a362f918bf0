"""Draw why a protein gets its terms, as one self-contained page."""

import argparse
import shlex
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ontotail.cli import model_options as shared
from ontotail.errors import InputError

if TYPE_CHECKING:
    from ontotail.formats.fasta import Protein

_EACH = 6  # without --term, this many of the best calls in each namespace are explained


def main(parser: argparse.ArgumentParser, argv: Sequence[str]) -> None:
    shared.add_model_options(parser, help="a protein FASTA")
    add = parser.add_argument
    add("--protein", required=True, help="its id, gene or name in the FASTA")
    add("--term", action="append", help="an id or a name; may be repeated; default: its calls")
    add("--output", "-o", type=Path, default="explanation.html", metavar="FILE", help="a web page")
    shared.add_threshold_options(parser)
    args = parser.parse_args(argv)
    model = shared.checked_model(args, {args.output: shared.format_of(args.output, ["html"])})
    if "search" not in model.manifest:
        cause = f"is a model of the {model.manifest['task']} task, not of proteins"
        raise InputError(args.model, cause)

    from ontotail.formats.fasta import protein_table
    from ontotail.formats.files import write_text
    from ontotail.prediction.explanation import Explainer
    from ontotail.report.explanation import render
    from ontotail.report.names import about_model
    from ontotail.tasks.summary import Summary

    caller, protein = model.caller, _find(args.input, args.protein)
    selection = model.selection(args.min_score, args.precision, ancestors=False)
    places = list(map(caller.terms.place, args.term or ()))
    (block,) = model.blocks(protein_table([protein]), Summary(), taxon=args.taxon)
    explainer = Explainer(model, block)
    called = explainer.calls(selection)
    if not places:  # a protein with no call has its best term of each namespace explained
        best = called if len(called) else explainer.calls(model.selection(0, None, True))
        best = best[caller.terms.informative[model.terms.index.get_indexer(best["term"])]]
        chosen = best.groupby("namespace").head(_EACH if len(called) else 1)["term"]
        places = list(model.terms.index.get_indexer(chosen))
    again = ["ontotail", "explain", "MODEL", args.input.name, "--protein", protein.id, "--term"]
    page = render(
        [explainer(place) for place in dict.fromkeys(places)],
        called,
        model.donors.edges,
        protein=protein,
        hits=len(explainer.evidence.hits),
        about=about_model(model.manifest) | {"calls": caller.describe(selection)},
        command=shlex.join(again),
    )
    write_text(args.output, page)
    print(f"Wrote {args.output}")


def _find(fasta: Path, wanted: str) -> "Protein":
    """The protein with this id, or else the only one with this gene or name, ignoring case."""
    from ontotail.formats.fasta import accession, proteins

    named, text = [], wanted.strip().lower()
    for protein in proteins(fasta, Counter()):
        if protein.id == accession(wanted.lstrip(">")):
            return protein
        if text in (protein.id.lower(), protein.gene.lower(), protein.name.lower()):
            named.append(protein)
    if len(named) == 1:
        return named[0]
    if not named:
        raise InputError(fasta, f"has no protein {wanted}")
    ids = ", ".join(protein.id for protein in named[:10])
    raise InputError(fasta, f"has {len(named)} proteins called {wanted}; give one's id: {ids}")
