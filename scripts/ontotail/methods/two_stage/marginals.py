"""Stage II's posterior marginals: from a method's scores to each label's probability.

The evidence on a label is a logistic regression that all labels share, on

- its local precision rate and its score, each raised to the highest at or below the label;
- its frequency in training;
- the sum of the instance's rates. An instance's scores tend to be too high or too low together.

The regression, the evidence's weight and the threshold are fitted on validation instances, each
with rates that were fitted without it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from ontotail.methods.two_stage.network import posterior, source_probabilities, spanning_forest
from ontotail.methods.two_stage.rates import LocalRates
from ontotail.methods.two_stage.shrinkage import posterior_mode
from ontotail.metrics.calls import best_threshold
from ontotail.ontology import Dag
from ontotail.scores import Scores

WEIGHTS = (1.0, 0.95, 0.9, 0.8, 0.6)  # tried in turn, for as long as the log loss falls
_FOLDS = 3
_RATE_ALONE = np.array([[1.0, 0, 0, 0, 0]])  # the prior mean of the regression's coefficients
_PAIRS_IN_REGRESSION = 200_000  # the size of the sample of easy negatives
_PAIRS_FOR_WEIGHT = 2_000_000


@dataclass(frozen=True)
class Marginals:
    parents: sparse.csr_array  # of the whole DAG
    forest: sparse.csr_array  # those edges that the beliefs pass along
    q: np.ndarray  # P(label | no child is on)
    frequency: np.ndarray
    coefficients: np.ndarray
    weight: float  # the exponent on each likelihood ratio: see network.py
    threshold: float  # a marginal at or above this is a call

    @classmethod
    def fit(
        cls,
        dag: Dag,
        known: sparse.csr_array,
        train_positives: np.ndarray,
        scores: np.ndarray,
        truth: sparse.csr_array,
    ) -> Self:
        """The network's q is counted from the labels `known`. `scores` and `truth` are held out."""
        forest, frequency = spanning_forest(dag, train_positives), _frequency(known)
        q = source_probabilities(known, forest)
        self = cls(dag.parents, forest.parents, q, frequency, _RATE_ALONE[0], 1.0, 0.5)
        rates, true = _cross_fitted_rates(scores, truth, train_positives), truth.toarray()
        self = replace(self, coefficients=self._regression(scores, rates, true))

        some, lowest = slice(None, None, true.size // _PAIRS_FOR_WEIGHT + 1), np.inf
        for weight in WEIGHTS:
            tried = replace(self, weight=weight)
            p = tried(scores[some], rates[some])
            loss = -np.log(np.where(true[some], p, 1 - p).clip(min=1e-7)).sum(dtype=float)
            if loss >= lowest:
                break
            self, lowest = tried, loss
        return replace(self, threshold=best_threshold(_unnamed(self(scores, rates)), truth))

    def __call__(self, scores: np.ndarray, rates: np.ndarray) -> np.ndarray:
        """Instances x labels. A label is never likelier than its parents."""
        terms = zip(self.coefficients.astype("f"), self._features(scores, rates), strict=True)
        log_odds = sum(coefficient * feature for coefficient, feature in terms)
        p = self._dag.raised_to_descendants(expit(log_odds))
        if self.weight == 1:  # each marginal then equals its p, so no propagation is needed
            return p
        p = posterior(self._forest, self.q, p, float(self.weight))
        return self._dag.raised_to_descendants(p)  # for the edges that the forest lacks

    def _features(self, scores: np.ndarray, rates: np.ndarray) -> Iterator[np.ndarray]:
        """The regression's features, ending in the intercept. Each fits instances x labels."""
        rates = self._dag.raised_to_descendants(rates)
        for p in (rates, self._dag.raised_to_descendants(scores), self.frequency):
            yield logit(p.astype("f").clip(1e-12, 1 - 1e-6))
        yield np.log(rates.sum(axis=1, keepdims=True).clip(min=1e-12))
        yield np.ones(1, "f")

    def _regression(self, scores: np.ndarray, rates: np.ndarray, true: np.ndarray) -> np.ndarray:
        """Most pairs are easy negatives, so a sample of those stands for them all."""
        kept, share = true | (rates > 0.1), min(_PAIRS_IN_REGRESSION / true.size, 1)
        used = kept | (np.random.default_rng(0).random(true.shape, np.float32) < share)
        features = (np.broadcast_to(x, true.shape)[used] for x in self._features(scores, rates))
        design = np.column_stack([*features]).astype(float)
        counts = true[used][None].astype(float), np.where(kept[used], 1, 1 / share)[None]
        return np.asarray(
            posterior_mode(design, np.eye(design.shape[1]), _RATE_ALONE, *counts)[0][0]
        )

    @cached_property
    def _dag(self) -> Dag:
        return Dag(self.parents)

    @cached_property
    def _forest(self) -> Dag:
        return Dag(self.forest)


def _frequency(truth: sparse.csr_array) -> np.ndarray:
    return (truth.sum(axis=0) + 0.5) / (truth.shape[0] + 1)


def _cross_fitted_rates(
    scores: np.ndarray, truth: sparse.csr_array, train_positives: np.ndarray
) -> np.ndarray:
    rates, fold = scores.copy(), np.arange(len(scores)) % _FOLDS
    for number in range(_FOLDS if len(scores) >= _FOLDS else 0):
        others = np.flatnonzero(fold != number)
        fitted = LocalRates.fit(_unnamed(scores[others]), truth[others], train_positives)
        rates[fold == number] = fitted(scores[fold == number])
    return rates


def _unnamed(scores: np.ndarray) -> Scores:
    return Scores(np.arange(len(scores)), np.arange(scores.shape[1]), scores)
