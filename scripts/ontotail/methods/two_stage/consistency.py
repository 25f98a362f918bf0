"""Stage II's MAP. Among the sets of labels that include all their ancestors, it maximises

    the sum of gain(j) over the labels that are on
    - the sum of cost(j) over those of them with no child on, the "sources"

Costs are positive. On a tree, dynamic programming solves this in linear time. On a DAG it is
NP-hard, but few labels can be sources of the best set, and an integer programme picks among those.
"""

import numpy as np
from numba import njit
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from ontotail.ontology import Dag


class Solver:
    def __init__(self, dag: Dag, cost: np.ndarray, seconds: float) -> None:
        self._dag, self._cost, self._seconds = dag, cost, seconds
        self._is_tree = bool(dag.parents.sum(axis=1).max(initial=0) <= 1)
        self._upwards = dag.edges_upwards()

    def value(self, gain: np.ndarray, on: np.ndarray) -> float:
        return float(gain[on].sum() - self._cost[on & ~(on @ self._dag.parents)].sum())

    def __call__(self, gain: np.ndarray) -> tuple[np.ndarray, bool]:
        """The labels that are on, and whether they are proven best. They are always consistent."""
        if self._is_tree:
            return _on_tree(gain, self._cost, self._upwards), True
        ancestors = self._dag.ancestors
        possible = _possible_sources(gain, self._cost, ancestors.indptr, ancestors.indices)
        if len(possible) == 0:
            return np.zeros(len(gain), bool), True
        chosen, proven = self._programme(gain, possible)
        # If time ran out, taking every possible source, or none, may beat the solver's best.
        choices = [chosen] if proven else [chosen, possible, possible[:0]]
        closed = (ancestors[sources].sum(axis=0) > 0 for sources in choices)
        return max(closed, key=lambda on: self.value(gain, on)), proven

    def _programme(self, gain: np.ndarray, possible: np.ndarray) -> tuple[np.ndarray, bool]:
        """Choose the sources. s = 1 for a chosen source, and y = 1 for a label that is on.

        Constraints: s <= y; y(child) <= y(parent); and for a label with a positive gain, y <= the
        sum of s at or below it. Only s needs to be an integer, since the best y is then one too.
        """
        above = self._dag.ancestors[possible]
        labels = np.unique(above.indices)
        size, count, gaining = len(labels), len(possible), gain[labels] > 0
        y = sparse.eye_array(size, format="csr")
        child, parent = self._dag.parents[labels][:, labels].nonzero()
        rules = sparse.block_array(
            [
                [sparse.eye_array(count), -y[np.searchsorted(labels, possible)]],
                [None, y[child] - y[parent]],
                [-above[:, labels[gaining]].T.astype(float), y[gaining]],
            ]
        )
        result = milp(
            np.r_[self._cost[possible], -gain[labels]],
            integrality=np.arange(count + size) < count,
            bounds=Bounds(0, 1),
            constraints=LinearConstraint(rules, ub=0),
            options={"time_limit": self._seconds, "mip_rel_gap": 0},
        )
        chosen = possible[:0] if result.x is None else possible[result.x[:count] > 0.5]
        return chosen, result.success


@njit(cache=True)
def _on_tree(gain: np.ndarray, cost: np.ndarray, upwards: np.ndarray) -> np.ndarray:
    """Dynamic programming: value each subtree from the leaves up, then choose from the top down."""
    worthwhile = np.zeros(len(gain))  # the sum of the children's values that are positive
    best, best_child = np.full(len(gain), -np.inf), np.full(len(gain), -1)
    has_parent = np.zeros(len(gain), np.bool_)

    def with_child(label: int) -> float:
        return worthwhile[label] + min(best[label], 0)

    def if_on(label: int) -> float:
        return gain[label] + max(with_child(label), -cost[label])

    for child, parent in upwards:
        value, has_parent[child] = if_on(child), True
        worthwhile[parent] += max(value, 0)
        if value > best[parent]:
            best[parent], best_child[parent] = value, child
    on = np.array([not has_parent[label] and if_on(label) > 0 for label in range(len(gain))])
    for child, parent in upwards[::-1]:
        wanted = if_on(child) > 0 or child == best_child[parent]
        on[child] = on[parent] and wanted and with_child(parent) > -cost[parent]
    return on


@njit(cache=True)
def _possible_sources(
    gain: np.ndarray, cost: np.ndarray, starts: np.ndarray, ancestors: np.ndarray
) -> np.ndarray:
    """The labels that could be sources of the best set.

    A source earns at most the positive gains at or above it, so it is ruled out if it costs that
    much, or if an ancestor that costs no more earns the same gains.
    """
    brings, gainers = np.zeros(len(gain)), np.zeros(len(gain), np.int64)
    for label in range(len(gain)):
        for above in ancestors[starts[label] : starts[label + 1]]:
            if gain[above] > 0:
                brings[label] += gain[above]
                gainers[label] += 1
    price = cost + np.maximum(-gain, 0)
    possible = brings > price
    for source in np.flatnonzero(possible):
        for above in ancestors[starts[source] : starts[source + 1]]:
            if above != source and gainers[above] == gainers[source]:
                possible[source] &= cost[above] > price[source]
    return np.flatnonzero(possible)
