"""The precision of a model's calls on validation data, measured once as the model is saved.

An instance counts only in the namespaces where it has an annotation: in the others its terms are
unknown, not absent. "Protein binding" alone does not count as an annotation.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import isotonic_regression

from ontotail.dataset import Dataset
from ontotail.metrics import ranking
from ontotail.metrics.evaluation import evaluate
from ontotail.ontology import Dag
from ontotail.prediction.calls import BANDS, band, from_floor, outranked
from ontotail.prediction.evidence import Evidence
from ontotail.prediction.manifest import Manifest
from ontotail.prediction.terms import Terms, entries, only
from ontotail.prediction.thresholds import LOWEST, Selection, select
from ontotail.scores import AnyScores, Scores

_GRID = np.arange(1, 100) / 100
_MOST_CELLS = 60_000_000
_AT_ONCE = 256
_PROTEINS_PRECISION = 0.5  # by default, a protein's calls are right more often than not
# Places largely exclude each other, so by default each one that is called is likelier than not.
_LEAST_SCORES = {"cellular_component": 0.5}
_PRIOR_CALLS = 2  # pseudocounts in each band of scores, with a precision of half the band's score


def validation(dataset: Dataset, stored: AnyScores) -> tuple[Manifest, pd.DataFrame]:
    """Entries of model.json, and each term's average precision, from evenly spaced instances."""
    ids, rows = pd.Index(stored.labels), dataset.rows("valid")
    places = np.arange(0, len(rows), len(rows) * len(ids) // _MOST_CELLS + 1)
    parts = np.array_split(places, len(places) // _AT_ONCE + 1)
    values = np.vstack([stored.dense(part) for part in parts])
    rows, once = rows[places], np.ones((len(places), 1), "i")
    measures = evaluate(dataset, Scores(stored.ids[places], stored.labels, values), rows, once)
    figures = [
        {"of": m.namespace or m.bin, "metric": m.metric, "value": round(float(m.samples[0]), 4)}
        for m in measures.measures
        if m.table != "reliability" and np.isfinite(m.samples[0])
    ]
    summary: Manifest = {"instances": len(rows), "figures": figures}

    # The scored terms come first. The rest show in which namespaces an instance is annotated.
    every = dataset.terms.loc[ids.append(dataset.terms.index.difference(ids))]
    terms = Terms(every, Dag.from_edges(every.index, dataset.edges))
    truth = dataset.carried(every.index)[rows]
    donor = sparse.csr_array(truth.shape, dtype=bool)
    if "hits" in dataset.kinds:
        inputs, proteins = dataset.inputs.subset(rows), dataset.instances.iloc[rows]
        evidence = Evidence(proteins, inputs.hits, inputs.inferred_hits, dataset.donors)
        summary["hit_share"] = round(float((evidence.hit_counts > 0).mean()), 4)
        counts = evidence.donor_counts.tocoo()
        columns = every.index.get_indexer(dataset.donors.terms.index)[counts.col]
        donor = sparse.csr_array((counts.data > 0, (counts.row, columns)), truth.shape)
    scores = from_floor(values, LOWEST)
    scores.resize(truth.shape)
    judged = Judged(scores, truth, donor, terms)
    curves = judged.curves()
    curves = curves[curves["namespace"].isin(every["namespace"][: len(ids)])]
    described: Manifest = {"validation": summary, "thresholds": curves.to_dict("records")}
    described["default_precision"] = _PROTEINS_PRECISION if "hits" in dataset.kinds else 0
    described["least_scores"] = _LEAST_SCORES if "hits" in dataset.kinds else {}
    described["precision"] = judged.precision_by_band(select(described))
    truth = truth[:, : len(ids)]
    of_terms = {
        "positives": truth.sum(axis=0),
        "ap": ranking.per_label(values, truth, once)[1, :, 0],
    }
    return described, pd.DataFrame(of_terms, ids.rename("id"))


class Judged:
    """The scores in namespaces where the instance is annotated. Matrices are instances x terms."""

    def __init__(
        self,
        scores: sparse.csr_array,
        truth: sparse.csr_array,
        donor: sparse.csr_array,
        terms: Terms,
    ) -> None:
        """`donor` marks the terms that a significant hit of the instance carries."""
        self._terms, self._namespace = terms, terms.namespaces.codes
        self._names = list(terms.namespaces.categories)
        members = self._namespace[:, None] == np.arange(len(self._names))
        # With one namespace, as for patients, an instance with no label really has none.
        annotated = truth @ (members & terms.functions[:, None]) | (len(self._names) == 1)

        def known(matrix: sparse.csr_array) -> sparse.csr_array:
            rows, columns = matrix.tocoo().coords
            return only(
                matrix, annotated[rows, self._namespace[columns]] & terms.below_root[columns]
            )

        self._scores = (scores * known(scores)).sorted_indices()
        self._annotations = known(truth).sum(axis=0) @ members
        self._cells = self._scores.tocoo().coords
        self._right, self._donor = (entries(marks, *self._cells) for marks in (truth, donor))

    def curves(self) -> pd.DataFrame:
        """For each namespace and threshold, the calls and the correct ones among them.

        They are counted three ways: with ancestors, as `predict` gives them, and as a GAF does.
        """
        terms, columns = self._terms, self._cells[1]
        level = np.searchsorted(_GRID, self._scores.data, side="right")  # thresholds passed
        counts = dict(zip(("calls", "correct"), self._passing(level), strict=True))
        for kind, allowed in (
            ("specific", terms.informative[columns]),
            ("gaf", terms.publishable[columns] & self._donor),
        ):
            # A term is most specific at the thresholds that it passes and no descendant does.
            own = level * allowed
            covered = np.minimum(own, np.concatenate([*self._highest_below(own)]))
            specific = self._passing(own) - self._passing(covered)
            counts |= {f"{kind}_calls": specific[0], f"{kind}_correct": specific[1]}
        counts["annotated"] = self._annotations.repeat(len(_GRID))
        index = pd.MultiIndex.from_product([self._names, _GRID], names=["namespace", "threshold"])
        return pd.DataFrame(counts, index).reset_index()

    def precision_by_band(self, default: Selection) -> dict[str, list[list[list[float]]]]:
        """The precision of informative terms, smoothed so that it never falls as the score rises.

        Index it as [namespace][has a donor][is an ancestor of a default call][band of the score].
        """
        rows, columns = self._cells
        general = entries(outranked(self._scores, self._terms, default), rows, columns)
        shape = len(self._names), 2, 2, BANDS
        strata = self._namespace[columns], self._donor, general, band(self._scores.data)
        group, counted = np.ravel_multi_index(strata, shape), self._terms.informative[columns]
        made, right = (
            np.bincount(group, weights, np.prod(shape)).reshape(-1, BANDS)
            for weights in (counted, counted & self._right)
        )
        middles, calls = (np.arange(BANDS) + 0.5) / BANDS, made + _PRIOR_CALLS
        shares = (right + _PRIOR_CALLS * middles / 2) / calls
        rising = [isotonic_regression(y, weights=n).x for y, n in zip(shares, calls, strict=True)]
        return dict(zip(self._names, np.reshape(rising, shape).round(2).tolist(), strict=True))

    def _passing(self, level: np.ndarray) -> np.ndarray:
        """How many scores reach each threshold of each namespace: all, and the right ones."""
        width = len(_GRID) + 1
        group = self._namespace[self._cells[1]].astype(int) * width + level
        counts = np.array(
            [
                np.bincount(some, minlength=len(self._names) * width)
                for some in (group, group[self._right])
            ]
        ).reshape(2, -1, width)
        return counts[..., ::-1].cumsum(axis=-1)[..., ::-1][..., 1:].reshape(2, -1)

    def _highest_below(self, level: np.ndarray) -> Iterator[np.ndarray]:
        """For each instance, and each of its stored scores: the highest level of a descendant."""
        starts, columns = self._scores.indptr, self._scores.indices
        for own in map(slice, starts, starts[1:]):
            below, ancestor = self._terms.strict_ancestors[columns[own]].nonzero()
            highest = np.zeros(len(self._namespace), level.dtype)
            np.maximum.at(highest, ancestor, level[own][below])
            yield highest[columns[own]]
