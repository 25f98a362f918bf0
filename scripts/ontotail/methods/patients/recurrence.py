"""Whether a code in a patient's history comes back: one logistic regression for all codes.

It learns from the pairs of patient and label where the history has the label. Beside `History`'s
features of the pair, it sees the label and its ancestors, and everything in the patient's history.
So a rare code recurs like its chapter, and less in the kinds of patient whose codes seldom do.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

_PENALTY = 100  # L2
# Scaling a group of inputs up weakens its penalty. The patient's codes are left at 1.
_PAIR_SCALE, _TERM_SCALE = 2.0, 1.5
_THINNING = 0.25  # a pair's weight is its label's frequency to minus this power


class Pairs(NamedTuple):
    """A row for each pair of patient and label where the history has the label."""

    features: np.ndarray  # pairs x `History`'s features
    labels: np.ndarray
    history: sparse.csr_array  # pairs x the data set's features


class Recurrence(NamedTuple):
    feature_weights: np.ndarray
    label_biases: np.ndarray
    code_weights: np.ndarray

    def logits(self, pairs: Pairs) -> np.ndarray:
        of_pairs = pairs.features @ self.feature_weights + self.label_biases[pairs.labels]
        return of_pairs + pairs.history @ self.code_weights


def fit_recurrence(
    parts: Sequence[Pairs], recurred: np.ndarray, ancestors: sparse.csr_array, positives: np.ndarray
) -> Recurrence:
    """`ancestors` is labels x terms, with each label itself. `positives` are those of training."""
    from sklearn.linear_model import LogisticRegression  # `predict` needs no scikit-learn

    features, labels, histories = zip(*parts, strict=True)
    pairs = Pairs(np.vstack(features), np.concatenate(labels), sparse.vstack(histories))
    if len(np.unique(recurred)) < 2:
        sizes = pairs.features.shape[1], len(positives), pairs.history.shape[1]
        return Recurrence(*(np.zeros(size, np.float32) for size in sizes))
    mean, scale = pairs.features.mean(axis=0), _PAIR_SCALE / (pairs.features.std(axis=0) + 1e-3)
    groups = [(pairs.features - mean) * scale, ancestors[pairs.labels] * _TERM_SCALE, pairs.history]
    weight = positives[pairs.labels].clip(min=1) ** -_THINNING
    x = sparse.hstack([sparse.csr_array(group, dtype=float) for group in groups], "csr")
    model = LogisticRegression(C=1 / _PENALTY, solver="newton-cg")
    model.fit(x, recurred, weight / weight.mean())
    starts = np.cumsum([len(mean), ancestors.shape[1]])
    of_features, of_terms, of_codes = np.split(model.coef_[0], starts)
    biases = model.intercept_ - mean * scale @ of_features + ancestors @ of_terms * _TERM_SCALE
    return Recurrence(*(x.astype(np.float32) for x in (of_features * scale, biases, of_codes)))
