"""Features that a term takes from other terms: from its parent, and from those with its words."""

import numpy as np
import pandas as pd
from scipy import sparse

from ontotail.methods.species.organisms import Organisms


class Context:
    """`carriers` is the number of donors with each term."""

    def __init__(self, organisms: Organisms, carriers: np.ndarray) -> None:
        self._organisms = organisms
        # Each term's parent with the fewest carriers, which says most of it. A root has itself.
        child, parent = organisms.donors.dag.parents.nonzero()
        rarest = pd.Series(parent, child).iloc[np.argsort(carriers[parent], kind="stable")]
        rarest = rarest[~rarest.index.duplicated()]
        self._parent = np.arange(len(carriers))
        self._parent[rarest.index] = rarest
        self._given_parent = np.sqrt((carriers + 0.5) / (carriers[self._parent] + 1))
        # Terms x words: each word's share of the term's name, by the cube of its rarity.
        uses = carriers @ organisms.words
        weights = organisms.words * np.log((uses.max() + 1) / (uses + 0.5)) ** 3
        self._names = (weights / weights.sum(axis=1)[:, None]).tocsr().astype(np.float32)

    def __call__(
        self, rows: np.ndarray, terms: np.ndarray, expected: np.ndarray, votes: sparse.csr_array
    ) -> dict[str, np.ndarray]:
        """For pairs of protein and term. `expected` is a first estimate: proteins x all terms.

        `votes` is proteins x donors: the weights of the hits.
        """
        organisms, voters = self._organisms, np.unique(votes.indices)
        has_word = (organisms.carried[voters] @ organisms.words).astype(np.float32)
        shares = (votes[:, voters] @ has_word).toarray() / (votes.sum(axis=1)[:, None] + 1e-9)
        asked = np.bincount(terms, minlength=len(self._parent)) > 0
        names, place = self._names[asked], asked.cumsum()[terms] - 1
        parent = np.sqrt(expected[rows, self._parent[terms]])
        own = rows * len(organisms.aspects) + organisms.aspect[terms]
        return {
            "words": np.sqrt((names @ shares.T)[place, rows]),
            "all_words": (names @ np.log(shares.T + np.float32(0.003)))[place, rows],
            "parent": parent,
            "given_parent": self._given_parent[terms],
            "through_parent": parent * self._given_parent[terms],
            "expected_terms": np.log1p(np.bincount(own, expected[rows, terms]))[own],
        }
