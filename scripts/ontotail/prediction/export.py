"""From a finished run to a model folder."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ontotail.dataset import HELD_OUT, Dataset
from ontotail.donors import Donors
from ontotail.formats.files import read_npz
from ontotail.inputs import directions
from ontotail.metrics.evaluation import evaluate
from ontotail.ontology import Dag
from ontotail.prediction.manifest import Manifest
from ontotail.prediction.thresholds import validation_curve
from ontotail.scores import AnyScores, Scores

_MOST_CELLS = 60_000_000


def all_as_donors(trained: Dataset, everyone: Dataset) -> Donors:
    """Every annotated instance, for predictors that were fitted on `trained`.

    Their terms keep their places, and those that only the new donors carry come last.
    """
    everyone, first = everyone.training_on(*HELD_OUT), trained.donors
    terms = first.terms.index.append(everyone.training_terms.difference(first.terms.index))
    donors = everyone.donors_of(everyone.training_rows, terms, first.vocabulary)
    if everyone.folder == trained.folder or not {"vectors", "directions"} & {*trained.kinds}:
        return donors
    theirs, ours = (read_npz(dataset.folder / "scaling.npz") for dataset in (everyone, trained))
    vectors = np.load(everyone.folder / "embeddings.npy")
    vectors *= theirs["spread"] / ours["spread"]
    vectors += (theirs["mean"] - ours["mean"]) / ours["spread"]
    inputs = replace(donors.inputs, vectors=vectors, directions=directions(vectors, ours["axes"]))
    return replace(donors, inputs=inputs)


def validation(dataset: Dataset, stored: AnyScores) -> Manifest:
    """The thresholds, and the figures for the card, from evenly spaced validation instances."""
    terms, rows = pd.Index(stored.labels), dataset.rows("valid")
    places = np.arange(0, len(rows), len(rows) * len(terms) // _MOST_CELLS + 1)
    values = np.vstack(
        [stored.dense(part) for part in np.array_split(places, len(places) // 256 + 1)]
    )
    rows, once = rows[places], np.ones((len(places), 1), "i")
    scores = Scores(stored.ids[places], stored.labels, values)
    figures = [
        {"of": m.namespace or m.bin, "metric": m.metric, "value": round(float(m.samples[0]), 4)}
        for m in evaluate(dataset, scores, rows, once).measures
        if m.table != "reliability" and np.isfinite(m.samples[0])
    ]
    curve = validation_curve(
        values, dataset.carried(terms)[rows], Dag.from_edges(terms, dataset.edges)
    )
    return {
        "validation": {"instances": len(rows), "figures": figures},
        "thresholds": curve.to_dict("records"),
    }
