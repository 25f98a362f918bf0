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
    rows = read_predictions(path)
    former = dataset.terms["former_ids"].str.split().explode().dropna()
    current = pd.Series(former.index, index=former.to_numpy(), dtype=str)
    rows["label"] = rows["label"].map(current).astype(str).fillna(rows["label"])
    split = rows["id"].astype(str).map(dataset.instances["split"])
    held_out, known = split.isin(HELD_OUT), rows["label"].isin(dataset.terms.index)
    if not (known & (split == "test")).any():
        example = dataset.instances.index[dataset.rows("test")[0]]
        raise InputError(
            path, f"scores no term of the ontology for a test protein, such as {example}"
        )
    counts = {
        "read": len(rows),
        "protein is not held out": int((~held_out).sum()),
        "term is not in the ontology": int((held_out & ~known).sum()),
    }
    rows, split = rows[held_out & known], split[held_out & known]

    everything = dataset.terms.index
    above = Dag.from_edges(everything, dataset.edges).descendants @ everything.isin(rows["label"])
    terms = dataset.labels.index.append(everything[above].difference(dataset.labels.index))
    dag, scores = Dag.from_edges(terms, dataset.edges), {}
    for name in HELD_OUT:
        ids, given = dataset.instances.index[dataset.rows(name)], rows[split == name]
        values = np.zeros((len(ids), len(terms)), np.float32)
        cells = ids.get_indexer(given["id"].astype(str)), terms.get_indexer(given["label"])
        np.maximum.at(values, cells, _as_float32(given["score"].to_numpy()))
        scores[name] = dataset.scores(name, dag.raised_to_descendants(values), terms)
    return Fitted(scores, {"rows": counts})


def _as_float32(scores: np.ndarray) -> np.ndarray:
    """Scores of two decimals lie on CAFA's thresholds, so rounding must not carry them across."""
    nearest = scores.astype(np.float32)
    wanted, passed = (np.searchsorted(THRESHOLDS, x, side="right") for x in (scores, nearest))
    return np.nextafter(nearest, nearest + (wanted - passed).astype(np.float32))
