"""Results for each held-out organism. A protein counts only in aspects where it is annotated."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ontotail.dataset import Dataset
from ontotail.metrics import ranking
from ontotail.metrics.binned import BINS
from ontotail.metrics.bootstrap import Measure
from ontotail.metrics.cafa import Cafa
from ontotail.scores import Scores, SparseScores
from ontotail.taxonomy import Taxonomy

_FEWEST_PROTEINS, _MOST_ORGANISMS = 10, 12  # the others share one row
_OTHERS = "other organisms"


def organism_names(dataset: Dataset, rows: np.ndarray) -> pd.Series:
    """For each of these rows."""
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
    """Fmax by aspect and its mean, and the rarest bin's AP. "All" is the named organisms' mean.

    The exception is its AP, for which all organisms' proteins are ranked together.
    """
    names, means = organism_names(dataset, rows), []
    for name in names.value_counts().index:
        own = np.flatnonzero(names == name)
        fmax = [m for m in cafa.measures_of(tally, weights, own) if m.metric == "fmax"]
        yield from (m._replace(table="organisms", bin=name) for m in fmax)
        if fmax:
            mean = np.mean([m.samples for m in fmax], axis=0)
            means += [mean] * (name != _OTHERS or names.nunique() == 1)
            yield Measure(
                "organisms", "", name, "fmax", sum(m.labels for m in fmax), len(own), mean
            )
        yield _rare_ap(dataset, scores, rows, weights, own)._replace(bin=name)
    if means:
        yield Measure(
            "organisms", "", "All", "fmax", len(dataset.labels), len(rows), np.mean(means, axis=0)
        )
    yield _rare_ap(dataset, scores, rows, weights, np.arange(len(rows)))


def _rare_ap(
    dataset: Dataset,
    scores: Scores | SparseScores,
    rows: np.ndarray,
    weights: np.ndarray,
    own: np.ndarray,
) -> Measure:
    """The mean over the labels with 5 to 10 training positives and a positive among `own`."""
    labels, truth = dataset.labels, dataset.truth[rows[own]]
    rare = labels["train_positives"].between(*BINS[0]).to_numpy() & (truth.sum(axis=0) > 0)
    totals = np.zeros((2, weights.shape[1]))
    for namespace in labels["namespace"][rare].unique():
        inside = (labels["namespace"] == namespace).to_numpy()
        known, columns = truth @ inside, np.flatnonzero(inside & rare)
        values, true = scores.scores[own[known]][:, columns], truth[known][:, columns]
        values = values if isinstance(values, np.ndarray) else values.toarray()
        ap = ranking.per_label(values, true, weights[own[known]])[1]
        # As in `binned.by_frequency`, a label counts as often as its positives are drawn.
        drawn = true.T @ weights[own[known]]
        counts = np.where(np.isnan(ap), 0, drawn / drawn[:, :1])
        totals += np.nansum(ap * counts, axis=0), counts.sum(axis=0)
    with np.errstate(invalid="ignore"):
        return Measure(
            "organisms", "", "All", "rarest_ap", rare.sum(), len(own), totals[0] / totals[1]
        )
