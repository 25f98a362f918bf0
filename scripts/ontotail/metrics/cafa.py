"""CAFA's protein-centric metrics, as `cafaeval` computes them with `no_orphans`.

A score passes up to the term's ancestors. Roots are not scored. In each namespace, precision is
averaged over the instances with a prediction, and recall over all that have a true term there.
"""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
from numba import njit

from ontotail.dataset import Dataset
from ontotail.metrics.bootstrap import Measure
from ontotail.ontology import Dag

THRESHOLDS = np.arange(0.01, 1, 0.01)


class Cafa:
    """Prepared once for some instances and scored terms, to measure many score matrices."""

    def __init__(self, dataset: Dataset, rows: np.ndarray, scored: pd.Index) -> None:
        """`scored` must include its terms' ancestors. True terms outside it count as missed."""
        annotated = pd.Index(dataset.annotations["label"].unique())
        terms = dataset.terms.loc[scored.append(annotated).unique()]
        dag = Dag.from_edges(terms.index, dataset.edges)
        self._edges = dag.edges_upwards()
        self._group, self.namespaces = pd.factorize(terms["namespace"], sort=True)
        # A term's two weights: 1 unless it is a root, and its information accretion.
        self._weights = np.column_stack([dag.depth > 0, terms["information"]])
        self._truth = dataset.carried(terms.index)[rows]
        self._members = self._group[:, None] == np.arange(len(self.namespaces))

    def measures(self, scores: np.ndarray, weights: np.ndarray) -> Iterator[Measure]:
        """Fmax, weighted Fmax, Smin and coverage, for each namespace that has a true term."""
        return self.measures_of(self.tally([scores]), weights)

    def tally(self, scores: Iterable[np.ndarray]) -> np.ndarray:
        """Count the terms that reach each threshold, from blocks of instances. Axes as `_tally`."""
        parts, done = [], 0
        for block in scores:
            truth = self._truth[done : (done := done + len(block))]
            found = _tally(
                block, truth.indptr, truth.indices, self._edges, self._group, self._weights
            )
            parts.append(found[..., ::-1].cumsum(axis=-1)[..., ::-1])
        return np.concatenate(parts)

    def measures_of(
        self, at_least: np.ndarray, weights: np.ndarray, rows: np.ndarray | slice = slice(None)
    ) -> Iterator[Measure]:
        """Like `measures`, from the counts of `tally`, and for these `rows` of them only."""
        truth, at_least, weights = self._truth[rows], at_least[rows], weights[rows]
        for group, namespace in enumerate(self.namespaces):
            judged = truth @ self._members[:, group]
            if not judged.any():
                continue
            true_terms = (truth.sum(axis=0) > 0) & self._members[:, group]
            for metric, samples in _metrics(at_least[judged, group], weights[judged]).items():
                yield Measure(
                    "cafa", namespace, "all", metric, true_terms.sum(), judged.sum(), samples
                )

    def curves(self, scores: Iterable[np.ndarray]) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
        """Each namespace that has a true term, with its recall and precision at `THRESHOLDS`."""
        at_least = self.tally(scores)
        for group, namespace in enumerate(self.namespaces):
            if (judged := self._truth @ self._members[:, group]).any():
                predicted, correct = at_least[judged, group, :, 0].transpose(1, 0, 2)
                covered = (predicted[:, 1:] > 0).sum(axis=0)
                precision = _ratio(_ratio(correct, predicted)[:, 1:].sum(axis=0), covered)
                recall = _ratio(correct[:, 1:], correct[:, :1]).mean(axis=0)
                yield namespace, recall[covered > 0], precision[covered > 0]

    def fmax(self, scores: np.ndarray) -> dict[str, float]:
        measures = self.measures(scores, np.ones((len(scores), 1)))
        return {m.namespace: float(m.samples[0]) for m in measures if m.metric == "fmax"}


def _metrics(at_least: np.ndarray, weights: np.ndarray) -> dict[str, np.ndarray]:
    """`at_least` is instances x (predicted, true) x (plain, weighted) x thresholds passed."""
    predicted, correct = at_least[:, 0, :, 1:], at_least[:, 1, :, 1:]
    true = at_least[:, 1, :, :1]

    def mean(values: np.ndarray) -> np.ndarray:
        with np.errstate(invalid="ignore"):
            return np.tensordot(values, weights, (0, 0)) / weights.sum(axis=0)

    coverage = mean(predicted > 0)
    precision = _ratio(mean(_ratio(correct, predicted)), coverage)
    recall = mean(_ratio(correct, true))
    f = _ratio(2 * precision * recall, precision + recall)
    s = np.hypot(mean(true - correct), mean(predicted - correct))[1]
    # A threshold that nothing passes is not tried, unless there is no other.
    s[1:][coverage[0, 1:] == 0] = np.inf
    return {
        "fmax": f[0].max(axis=0),
        "weighted_fmax": f[1].max(axis=0),
        "smin": s.min(axis=0),
        "coverage": coverage[0, 0],
    }


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return top / np.where(bottom == 0, np.inf, bottom)


@njit(cache=True)
def _tally(
    scores: np.ndarray,
    starts: np.ndarray,
    true_terms: np.ndarray,
    edges: np.ndarray,
    group: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """Count each instance's terms by the number of thresholds that their propagated score passes.

    Axes: instance, namespace, (predicted, true) terms, (plain, weighted) count, thresholds passed.
    """
    top = len(THRESHOLDS)
    tally = np.zeros((len(scores), group.max() + 1, 2, 2, top + 1))
    for i in range(len(scores)):
        level = np.zeros(len(group), np.int64)
        for term, score in enumerate(scores[i]):
            if score >= THRESHOLDS[0]:
                level[term] = np.searchsorted(THRESHOLDS, score, side="right")
        for e in range(len(edges)):
            level[edges[e, 1]] = max(level[edges[e, 1]], level[edges[e, 0]])
        true = true_terms[starts[i] : starts[i + 1]].astype(np.int64)
        for which, terms in enumerate((np.flatnonzero(level), true)):
            for term in terms:
                for w in range(2):
                    tally[i, group[term], which, w, level[term]] += weights[term, w]
    return tally
