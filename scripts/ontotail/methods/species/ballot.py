"""Weighted votes of donors on the terms that are candidates for each protein."""

import numpy as np
import pandas as pd
from scipy import sparse

from ontotail.methods.species.organisms import Organisms
from ontotail.tasks.protein.hits import SIGNIFICANT


def hit_weights(hits: pd.DataFrame) -> np.ndarray:
    """Bit score x identity. A hit that may be chance counts only where there is no other."""
    bits, identity, evalue = (hits[name].to_numpy() for name in ("bitscore", "identity", "evalue"))
    return np.asarray(bits * identity * np.where(evalue <= SIGNIFICANT, 1, 0.05), np.float32)


class Ballot:
    """Pairs of query and donor. A donor votes only in the aspects where it is annotated."""

    def __init__(
        self, organisms: Organisms, size: int, queries: np.ndarray, carried: sparse.csr_array
    ) -> None:
        """`carried` has a row for each pair: how far each of the donor's terms is trusted."""
        self._aspect, self._shape = organisms.aspect, (size, carried.shape[1])
        self._queries, self._carried = queries, carried.astype(np.float32)
        self._annotated = self._carried @ organisms.functions.astype(np.float32) > 0

    def shares(self, weights: np.ndarray) -> np.ndarray:
        """Queries x terms: the share of the weight that carries each term."""
        matrix = self._by_query(weights)
        shares = (matrix @ self._carried).tocoo()
        shares.data /= (matrix @ self._annotated + 1e-30)[shares.row, self._aspect[shares.col]]
        return np.asarray(shares.toarray())

    def restrict(self, rows: np.ndarray, terms: np.ndarray, places: np.ndarray) -> None:
        """Restrict later results to the candidates. `places` (queries x terms) numbers them."""
        self._cells, self._terms = (rows, self._aspect[terms]), terms
        voters = np.arange(len(self._queries)).repeat(np.diff(self._carried.indptr))
        place = places[self._queries[voters], self._carried.indices]
        self._voters, self._places = voters[place >= 0], place[place >= 0]
        self._trust = self._carried.data[place >= 0]

    def total(self, weights: np.ndarray) -> np.ndarray:
        """Of the donors that carry the term."""
        return np.bincount(self._places, weights[self._voters] * self._trust, len(self._cells[0]))

    def turnout(self, weights: np.ndarray) -> np.ndarray:
        """The total of the donors that are annotated in the term's aspect."""
        return np.asarray((self._by_query(weights) @ self._annotated)[self._cells])

    def share(self, weights: np.ndarray) -> np.ndarray:
        return np.sqrt(self.total(weights) / (self.turnout(weights) + 1e-30))

    def mean_of_rows(self, weights: np.ndarray, rows: np.ndarray, table: np.ndarray) -> np.ndarray:
        """The voters' mean of table[row, term], where each voter has one of the `rows`."""
        totals = np.zeros((self._shape[0], len(table), self._annotated.shape[1]), np.float32)
        np.add.at(totals, (self._queries, rows), self._annotated * weights[:, None])
        shares = totals / (totals.sum(axis=1, keepdims=True) + np.float32(1e-30))
        queries, aspects = self._cells
        return np.asarray(np.einsum("pr,rp->p", shares[queries, :, aspects], table[:, self._terms]))

    def best(self, values: np.ndarray) -> np.ndarray:
        """The highest among the donors that carry the term."""
        best = np.zeros(len(self._cells[0]), np.float32)
        np.maximum.at(best, self._places, values.astype(np.float32)[self._voters] * self._trust)
        return best

    def best_of_all(self, values: np.ndarray) -> np.ndarray:
        """The highest among the donors that are annotated in the term's aspect."""
        best = np.zeros((self._shape[0], self._annotated.shape[1]), np.float32)
        np.maximum.at(best, self._queries, self._annotated * values.astype(np.float32)[:, None])
        return np.asarray(best[self._cells])

    def _by_query(self, weights: np.ndarray) -> sparse.csr_array:
        entries = weights.astype(np.float32), (self._queries, np.arange(len(weights)))
        return sparse.csr_array(entries, (self._shape[0], len(weights)))
