"""Scores made by another tool."""

from pathlib import Path

import numpy as np
import pandas as pd

from ontotail.dataset import HELD_OUT, Dataset
from ontotail.errors import InputError
from ontotail.formats.cafa import read_predictions
from ontotail.methods.job import Fitted, Job
from ontotail.metrics.cafa import THRESHOLDS
from ontotail.ontology import Dag


def fit(dataset: Dataset, job: Job) -> Fitted:
    """As in CAFA, a missing score is 0, and a term takes the best score at or below it."""
    path = Path(job.settings["file"])
    rows, everything = read_predictions(path), dataset.terms.index
    former = dataset.terms["former_ids"].str.split().explode().dropna()
    current = dict(zip(former, former.index, strict=True))
    instance = dataset.instances.index.get_indexer(pd.Index(rows["id"]))
    term = everything.get_indexer(pd.Index(rows["label"].map(lambda old: current.get(old, old))))
    within = {name: np.isin(instance, dataset.rows(name)) for name in HELD_OUT}
    held_out, known = within["valid"] | within["test"], term >= 0
    if not (known & within["test"]).any():
        example = dataset.instances.index[dataset.rows("test")[0]]
        raise InputError(path, f"scores no term of the ontology for a test id, such as {example}")
    counts = {
        "read": len(rows),
        "protein is not held out": int((~held_out).sum()),
        "term is not in the ontology": int((held_out & ~known).sum()),
    }

    scored = np.bincount(term[held_out & known], minlength=len(everything)) > 0
    above = Dag.from_edges(everything, dataset.edges).descendants @ scored
    terms = dataset.labels.index.append(everything[above].difference(dataset.labels.index))
    dag, column, scores = Dag.from_edges(terms, dataset.edges), terms.get_indexer(everything), {}
    for name in HELD_OUT:
        own, given = dataset.rows(name), within[name] & known
        values = np.zeros((len(own), len(terms)), np.float32)
        cells = np.searchsorted(own, instance[given]) * len(terms) + column[term[given]]
        np.maximum.at(values.ravel(), cells, _as_float32(rows["score"].to_numpy()[given]))
        scores[name] = dataset.scores(name, dag.raised_to_descendants(values), terms)
    return Fitted(scores, {"rows": counts})


def _as_float32(scores: np.ndarray) -> np.ndarray:
    """Scores of two decimals lie on CAFA's thresholds, so rounding must not carry them across."""
    nearest = scores.astype(np.float32)
    wanted, passed = (np.searchsorted(THRESHOLDS, x, side="right") for x in (scores, nearest))
    return np.nextafter(nearest, nearest + (wanted - passed).astype(np.float32))
