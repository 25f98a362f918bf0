"""AUROC and average precision on first diagnoses: pairs where the history lacks the code.

Codes recur, and predicting that is easy, so the other pairs are left out. To reuse the usual
metrics, each of them becomes a negative with the score -1, which ranks under every positive. That
does not change average precision. It inflates AUROC, which `_without_recurring` corrects.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from ontotail.metrics import binned, ranking, streaming
from ontotail.metrics.bootstrap import Measure
from ontotail.scores import AnyScores


def first_diagnoses(
    scores: AnyScores,
    truth: sparse.csr_array,
    history: sparse.csr_array,
    train_positives: np.ndarray,
    weights: np.ndarray,
) -> Iterator[Measure]:
    """`history` is patients x labels, as `truth` is. A label stays in its usual bin."""
    size, first = len(train_positives), truth > history
    first_by_label, history_by_label = first.tocsc(), history.tocsc()
    negatives, recurring = weights.sum(axis=0) - first.T @ weights, history.T @ weights

    def hidden(values: np.ndarray, known: sparse.sparray) -> np.ndarray:
        return np.where(known.toarray(), np.float32(-1), values)

    parts = [
        ranking.per_label(
            hidden(x, history_by_label[:, labels]), first_by_label[:, labels], weights
        )
        for labels, x in scores.by_labels(size)
    ]
    per_label = _without_recurring(np.concatenate(parts, axis=1), negatives, recurring)
    pooled = streaming.micro(
        lambda: ((rows, hidden(x, history[rows])) for rows, x in scores.by_instances(size)),
        first,
        weights,
    )
    pooled = _without_recurring(pooled, negatives.sum(axis=0), recurring.sum(axis=0))
    measures = (
        *binned.by_frequency(per_label, first, train_positives, weights),
        *binned.micro_measures(pooled, first),
    )
    return (measure._replace(table="first_diagnoses") for measure in measures)


def _without_recurring(
    areas: np.ndarray, negatives: np.ndarray, recurring: np.ndarray
) -> np.ndarray:
    """1 - AUROC = misordered pairs / (positives x negatives). NaN if no true negative is left."""
    left = np.where(negatives > recurring, negatives - recurring, np.nan)
    areas[0] = 1 - (1 - areas[0]) * negatives / left
    areas[1][np.isnan(left)] = np.nan
    return areas
