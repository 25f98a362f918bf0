"""What a patient's own history says about each label: the inputs of the ensemble's stacker."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import logit

from ontotail.methods.ensemble.evidence import Features
from ontotail.ontology import Dag

_PRIOR_PATIENTS = 10  # a code's recurrence rate is smoothed with this many average patients


class Counts(NamedTuple):
    """For each term, numbers of training patients. Those of two groups of patients add up."""

    patients: np.ndarray
    positive: np.ndarray  # with the term in the label window
    had: np.ndarray  # with it in the history
    recurred: np.ndarray  # with it in both
    had_sibling: np.ndarray  # with its parent in the history, but not the term itself
    followed_sibling: np.ndarray  # those of them with the term in the label window


class History:
    """A bag's first features are the terms of `dag`, and the first `labels` of those are scored."""

    def __init__(self, dag: Dag, labels: int) -> None:
        self._terms, self._labels, self._roots = len(dag), labels, np.flatnonzero(dag.depth == 0)
        # Terms x labels: multiplying by one of these averages over each label's relatives.
        parents = _row_means(dag.parents)
        self._parents = parents[:labels].T.tocsr()
        self._grandparents = (parents[:labels] @ parents).T.tocsr()
        self._ancestors = _row_means(dag.parents[:labels] @ dag.ancestors).T.tocsr()
        self._children = dag.parents.T.tocsr()

    def counts(self, bags: sparse.csr_array, truth: sparse.csr_array) -> np.ndarray:
        """`Counts` as rows of an array. `truth` is patients x terms."""
        had = _summed(bags[:, : self._terms], 1, truth.shape[0]) > 0
        sibling = (had @ self._children) > had
        groups = (truth, had, had.multiply(truth), sibling, sibling.multiply(truth))
        return np.array([np.full(self._terms, truth.shape[0]), *(x.sum(axis=0) for x in groups)])

    def label_features(self, counted: np.ndarray) -> dict[str, np.ndarray]:
        """How common each label is, and how it follows itself and its siblings."""
        terms, labels = Counts(*counted), Counts(*counted[:, : self._labels])
        usual = (labels.recurred.sum() + 1) / (labels.had.sum() + 2)
        recurrence = logit(
            (terms.recurred + _PRIOR_PATIENTS * usual) / (terms.had + _PRIOR_PATIENTS)
        )
        incidence = (labels.positive - labels.recurred + 0.5) / (labels.patients - labels.had + 1)
        features = {
            "incidence": np.log(incidence),
            "prevalence": np.log((labels.had + 0.5) / (labels.patients + 1)),
            "recurrence": recurrence[: self._labels],
            "parent's recurrence": recurrence @ self._parents,
            "share of parent": np.log(
                (labels.positive + 0.5) / (terms.positive @ self._parents + 1)
            ),
            "lift by a sibling": np.log(
                (labels.followed_sibling + 1) / (labels.had_sibling * incidence + 1)
            ),
        }
        return {name: values.astype(np.float32) for name, values in features.items()}

    def features(
        self, bags: sparse.csr_array, patients: int, label_features: Mapping[str, np.ndarray]
    ) -> Features:
        """The stacker's inputs. Each is patients x labels, or broadcasts to that."""
        periods = bags[:, : self._terms]
        bags_each, features = periods.shape[0] // patients, dict(label_features)
        # A day in the last period counts once, one in the period before it a half, and so on.
        recency = 0.5 ** np.arange(bags_each - 1)[::-1]
        for measure, weights in (("days", 1), ("recent days", recency)):
            days = _summed(periods, weights, patients)
            own, parent = days[:, : self._labels], days @ self._parents
            parts = {
                "code": own,
                "siblings": parent - own,
                "cousins": days @ self._grandparents - parent,
                "all codes": sparse.csr_array(days[:, self._roots].sum(axis=1)[:, None]),
            }
            features |= {
                f"{measure} of {name}": x.maximum(0).log1p().toarray() for name, x in parts.items()
            }
        present = _summed(periods > 0, 1, patients)
        active = present[:, self._roots].toarray().max(axis=1, keepdims=True)
        features["share of periods"] = present[:, : self._labels].toarray() / active.clip(min=1)
        features["had"] = np.sign(features["share of periods"])
        features["share of ancestors"] = (present.sign() @ self._ancestors).toarray()
        return features


def _summed(
    periods: sparse.csr_array, weights: float | np.ndarray, patients: int
) -> sparse.csr_array:
    """Patients x terms: a weighted sum over each patient's periods. The last bag is metadata."""
    row = np.zeros((1, periods.shape[0] // patients), np.float32)
    row[0, :-1] = weights
    return (
        sparse.kron(sparse.eye_array(patients, dtype=np.float32), sparse.csr_array(row), "csr")
        @ periods
    )


def _row_means(links: sparse.csr_array) -> sparse.csr_array:
    return sparse.csr_array(links / links.sum(axis=1).clip(min=1)[:, None], dtype=np.float32)
