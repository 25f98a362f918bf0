"""The instances that most likely have a term, however far under the threshold they score."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse

from ontotail.errors import OntotailError
from ontotail.inputs import Inputs, among
from ontotail.prediction.calls import Caller, Scored
from ontotail.prediction.evidence import names_of
from ontotail.prediction.manifest import TERM_AP, UNANNOTATED
from ontotail.tasks.encoder import Block
from ontotail.tasks.summary import Summary

if TYPE_CHECKING:
    from ontotail.prediction.model import Model

_BINS = [0, 5, 11, 26, 51, 101, 251, 501, 1001]  # where the bins of training positives start

_log = logging.getLogger(__name__)


def candidates(
    model: "Model",
    wanted: str | Sequence[str],
    source: Any,
    top: int,
    only_new: bool,
    summary: Summary,
    watched: Callable[[Iterator[Scored]], Iterable[Scored]] = iter,
    **options: Any,
) -> pd.DataFrame:
    """The `top` instances for each term. `attrs["terms"]` has each term's held-out figures.

    With no `source`, the training organism is ranked. A protein is never its own donor.
    """
    names = [wanted] if isinstance(wanted, str) else wanted
    places = list(dict.fromkeys(map(model.caller.terms.place, names)))
    if not places or top < 1:
        raise OntotailError("ask for at least one term, and at least one candidate")
    if (last := max(places)) >= model.predictor.width:
        term = model.donors.terms.index[last]
        raise OntotailError(f"{term} is too rare for this model's method; the ensemble scores it")
    floor = np.full(len(model.donors.terms), model.caller.floor())
    floor[places] = 0
    options["own_donor"] = False
    if source is None:
        blocks = _training_organism(model, summary, options)
    else:
        blocks = model.blocks(source, summary, **options)
    caller, scored = model.caller, watched(model.scored_block(block, floor) for block in blocks)
    if source is not None:
        caller, scored = caller.for_proteome(scored)
    figures = _held_out_ap(model)
    table = _ranked(caller, scored, places, top, only_new).join(figures, on="term")
    described = (
        model.donors.terms.reindex(columns=["name", "train_positives"]).join(figures).iloc[places]
    )
    table.attrs = {"terms": described.to_dict("index")}
    return table


def _training_organism(
    model: "Model", summary: Summary, options: dict[str, Any]
) -> Iterator[Block]:
    """The model's own proteins: the annotated, whose hits are stored, and then the unannotated."""
    donors, taxon = model.donors, options.get("taxon")
    if "sequence" not in donors.instances:
        raise OntotailError("only a protein model holds instances to rank; give an input")
    proteins = donors.instances
    if UNANNOTATED in model.manifest["files"]:
        unannotated = pd.read_parquet(model.folder / UNANNOTATED).assign(reference=False)
        proteins = pd.concat([proteins, unannotated[~unannotated.index.isin(proteins.index)]])
    else:
        _log.warning("this model holds only annotated proteins; give a FASTA to rank the others")
    proteins = proteins.assign(**names_of(proteins), taxon=proteins.get("taxon", 0))
    own = ~proteins["reference"].to_numpy(bool)
    if taxon and proteins["taxon"].any():
        if not (own := proteins["taxon"].to_numpy() == taxon).any():
            raise OntotailError(f"the model holds no protein of taxon {taxon}; give a FASTA")
    elif proteins["taxon"][own].value_counts(normalize=True).max() <= 0.5:
        raise OntotailError(
            "the model is of many organisms; name one with --taxon, or give a FASTA"
        )

    # The hits to inferred donors are not stored, so a model that has any searches again.
    stored = own & (np.arange(len(own)) < len(donors))
    stored &= len(donors.inputs.hits) > 0 and not donors.inferred
    if stored.any():
        rows = np.flatnonzero(stored)
        encoder: Any = model.encoder  # a ProteinEncoder
        summary.add("proteins", "read", len(rows))
        inputs = Inputs(np.arange(len(rows)), among(donors.inputs.hits, "query", rows))
        settings = replace(model.options, **options)
        yield from encoder.encoded(Block(proteins[stored], inputs), 0, settings, summary)
    if (own & ~stored).any():
        yield from model.blocks(proteins[own & ~stored], summary, **options)


def _ranked(
    caller: Caller, blocks: Iterable[Scored], places: list[int], top: int, only_new: bool
) -> pd.DataFrame:
    """The `top` instances with a score above 0. Only the best so far are held in memory."""
    kept: list[pd.DataFrame] = []
    for scored in blocks:
        name, cells = scored.instances.index.name, sparse.coo_array(scored.scores[:, places])
        columns = np.array(places)[cells.col]
        table = caller.table(scored, cells.row, columns, cells.data, caller.evidence(scored))
        if only_new and "status" in table:
            table = table[table["status"] == "new"]
        ordered = pd.concat([*kept, table]).sort_values(["score", name], ascending=[False, True])
        kept = [ordered.groupby("term").head(top)]
    asked = caller.terms.table.index[places]
    best = kept[0].sort_values("term", key=asked.get_indexer, kind="stable", ignore_index=True)
    best["rank"] = best.groupby("term").cumcount() + 1
    first = ["term", "rank", name, "score", *best.columns.intersection(["status"])]
    return best[[*first, *best.columns.drop(first)]]


def _held_out_ap(model: "Model") -> pd.DataFrame:
    """Each term's average precision on validation data, and its positives there.

    A rare term has few or none, so the mean of all terms about as rare is given too.
    """
    terms, stored = model.donors.terms, TERM_AP in model.manifest["files"]
    measured = pd.read_parquet(model.folder / TERM_AP) if stored else pd.DataFrame()
    measured = measured.reindex(terms.index, columns=["ap", "positives"]).astype(float)
    alike = (
        measured["ap"]
        .groupby(np.digitize(terms.get("train_positives", measured["ap"]), _BINS))
        .transform("mean")
    )
    columns = {
        "term_ap": measured["ap"],
        "term_ap_positives": measured["positives"],
        "similar_terms_ap": alike,
    }
    return pd.DataFrame(columns).round(3)
