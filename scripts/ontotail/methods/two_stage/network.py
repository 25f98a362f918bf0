"""Stage II's Bayesian network, and each label's posterior probability in it.

    P(label j | its children) = 1 if a child is on, and q_j otherwise

The evidence on label j is a probability p_j, made from its score. Related labels' scores come from
the same donors, so each already contains much of what the others say, and taking them for
independent counts it many times. So p_j counts only for what it adds to the other labels' evidence:

    likelihood ratio of j = (odds of p_j / odds of j given the other labels' evidence) ^ weight

A weight of 0 ignores the evidence, and at 1 each label's marginal equals its p_j (Jeffrey's rule).
Belief propagation finds these ratios and the marginals together. It is exact on a forest. On a DAG
such as GO it counts a label once for each path and diverges, so it runs on a spanning forest.
"""

import numpy as np
from numba import njit
from scipy import sparse

from ontotail.ontology import Dag

_TOLERANCE = 1e-3  # on the relative change of any label's odds in one sweep
_MOST_SWEEPS = 200
_MOST_ODDS = 1e100  # keeps a product over many certain children finite


def source_probabilities(truth: sparse.csr_array, dag: Dag) -> np.ndarray:
    """q = P(label | no child is on), with a pseudocount of 0.5 for each outcome."""
    implied = (truth @ dag.parents).sum(axis=0)
    return (truth.sum(axis=0) - implied + 0.5) / (truth.shape[0] - implied + 1)


def spanning_forest(dag: Dag, positives: np.ndarray) -> Dag:
    """Each label keeps only its rarest parent, which is the one that says most about it."""
    child, parent = dag.parents.nonzero()
    order = np.lexsort((-dag.depth[parent], positives[parent]))
    kept = order[np.unique(child[order], return_index=True)[1]]
    edges = np.ones(len(kept), bool), (child[kept], parent[kept])
    return Dag(sparse.csr_array(edges, dag.parents.shape))


def posterior(forest: Dag, q: np.ndarray, evidence: np.ndarray, weight: float) -> np.ndarray:
    """Each label's marginal probability, from its p_j in `evidence` (instances x labels)."""
    parent = np.full(len(forest), -1)
    parent[forest.parents.nonzero()[0]] = forest.parents.indices
    upwards = np.argsort(-forest.depth, kind="stable")
    return _propagate_beliefs(evidence, weight, q, parent, upwards, _TOLERANCE)


@njit(cache=True, error_model="numpy")
def _propagate_beliefs(
    evidence: np.ndarray,
    weight: float,
    q: np.ndarray,
    parent: np.ndarray,
    upwards: np.ndarray,
    tolerance: float,
) -> np.ndarray:
    marginals, labels = np.empty_like(evidence), len(q)
    for instance in range(len(evidence)):
        p = np.clip(evidence[instance].astype(np.float64), 1e-30, 1 - 1e-7)
        own_odds = p / (1 - p)
        ratio = np.ones(labels)  # the likelihood ratio of the label's own evidence
        from_above = np.ones(labels)  # that of all evidence outside the label's subtree
        subtree_odds = np.empty(labels)  # the label's odds given the evidence in its subtree
        odds = np.ones(labels)
        for _ in range(_MOST_SWEEPS):
            # 1 + the label's odds given the evidence below it = 1 / P(it is off | that).
            total = 1 / (1 - q)
            for j in upwards:
                from_below = total[j] - 1
                ratio[j] = (own_odds[j] / (from_below * from_above[j])) ** weight
                subtree_odds[j] = min(from_below * ratio[j], _MOST_ODDS)
                if parent[j] >= 0:
                    total[parent[j]] = min(total[parent[j]] * (1 + subtree_odds[j]), _MOST_ODDS**2)
            change = 0.0
            for j in upwards[::-1]:
                if parent[j] >= 0:
                    # If j is on, so is its parent. If j is off, the parent may be either.
                    parent_off = min((1 + subtree_odds[j]) / total[parent[j]], 1)
                    parent_ratio = ratio[parent[j]] * from_above[parent[j]]
                    from_above[j] = 1 / (parent_off / parent_ratio + 1 - parent_off)
                updated = subtree_odds[j] * from_above[j]
                change = max(change, abs(float(updated / odds[j]) - 1))
                odds[j] = updated
            if change < tolerance:
                break
        marginals[instance] = odds / (1 + odds)
    return marginals
