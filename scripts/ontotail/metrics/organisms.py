"""Results for each held-out organism. A protein counts only in aspects where it is annotated."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ontotail.dataset import Dataset
from ontotail.metrics import ranking
from ontotail.metrics.binned import BINS, label_weights
from ontotail.metrics.bootstrap import Measure
from ontotail.metrics.cafa import Cafa
from ontotail.scores import Scores, SparseScores
from ontotail.taxonomy import Taxonomy

_FEWEST_PROTEINS, _MOST_ORGANISMS = 10, 12  # smaller or further organisms share one row
_OTHERS = "other organisms"


def organism_names(dataset: Dataset, rows: np.ndarray) -> pd.Series:
    """The organism under which each of these proteins is reported."""
    taxonomy = Taxonomy.load(dataset.folder)
    taxa = pd.read_parquet(dataset.folder / "sequences.parquet", columns=["taxon"])["taxon"]
    counts = taxa.iloc[rows].value_counts().head(_MOST_ORGANISMS)
    names = {
        taxon: taxonomy.name(taxon) or f"taxon {taxon}"
        for taxon in counts.index[counts >= _FEWEST_PROTEINS]
    }
    return taxa.iloc[rows].map(lambda taxon: names.get(taxon, _OTHERS))


def by_organism(
    dataset: Dataset,
    scores: Scores | SparseScores,
    rows: np.ndarray,
    weights: np.ndarray,
    cafa: Cafa,
    tally: np.ndarray,
) -> Iterator[Measure]:
    """For each organism: Fmax in each aspect, their mean, and the mean AP of the rarest bin.

    In the row "All", Fmax is the mean of the named organisms, and AP ranks all proteins together.
    """
    names, means = organism_names(dataset, rows), []
    for name in names.value_counts().index:
        own = np.flatnonzero(names == name)
        fmax = [m for m in cafa.measures_of(tally, weights, own) if m.metric == "fmax"]
        yield from (m._replace(table="organisms", bin=name) for m in fmax)
        if fmax:
            mean = np.mean([m.samples for m in fmax], axis=0)
            means += [mean] * (name != _OTHERS or names.nunique() == 1)
            labels = sum(m.labels for m in fmax)
            yield Measure("organisms", "", name, "fmax", labels, len(own), mean)
        yield _rare_ap(dataset, scores, rows, weights, own)._replace(bin=name)
    if means:
        mean = np.mean(means, axis=0)
        yield Measure("organisms", "", "All", "fmax", len(dataset.labels), len(rows), mean)
    yield _rare_ap(dataset, scores, rows, weights, np.arange(len(rows)))


def _rare_ap(
    dataset: Dataset,
    scores: Scores | SparseScores,
    rows: np.ndarray,
    weights: np.ndarray,
    own: np.ndarray,
) -> Measure:
    """Mean AP, among the test proteins `own`, of the labels with 5 to 10 training positives."""
    labels, truth = dataset.labels, dataset.truth[rows[own]]
    rare = labels["train_positives"].between(*BINS[0]).to_numpy() & (truth.sum(axis=0) > 0)
    total, count = np.zeros((2, weights.shape[1]))
    for namespace in labels["namespace"][rare].unique():
        inside = (labels["namespace"] == namespace).to_numpy()
        known, columns = truth @ inside, np.flatnonzero(inside & rare)
        values, true = scores.scores[own[known]][:, columns], truth[known][:, columns]
        values = values if isinstance(values, np.ndarray) else values.toarray()
        ap = ranking.per_label(values, true, weights[own[known]])[1]
        counts = label_weights(ap, true, weights[own[known]])
        total += np.nansum(ap * counts, axis=0)
        count += counts.sum(axis=0)
    with np.errstate(invalid="ignore"):
        return Measure("organisms", "", "All", "rarest_ap", rare.sum(), len(own), total / count)
