"""A vote of the donors whose terms look like a protein's predicted ones.

A rare term's few carriers seldom resemble a new carrier in sequence, but they share many of its
commoner terms, which are easier to predict, and the words in those terms' names.
"""

import numpy as np
import pandas as pd
from scipy import sparse

from ontotail.dataset import Dataset
from ontotail.methods.donors import Donors, Queries, score_in_parts
from ontotail.methods.job import Fitted, Job
from ontotail.methods.transfer.kernel import Kernel, Targets, in_directions
from ontotail.ontology import incidence

_STEM = 6  # letters, so that "mitochondrial" and "mitochondrion" are one word


def words_of(terms: pd.DataFrame) -> sparse.csr_array:
    """Terms x the words in their names."""
    words = terms["name"].str.lower().str.findall(r"\w+").explode().fillna("").str[:_STEM]
    return incidence(words.index.to_series(), words, terms.index, pd.Index(words.unique()))


class Likeness:
    """The cosine between predicted profiles and each donor's own, with rare entries upweighted."""

    def __init__(self, targets: Targets, power: float = 1) -> None:
        self._weight = targets.rarity**power
        profiles = targets.carried * self._weight
        self._profiles = (profiles / np.sqrt(profiles.power(2).sum(axis=1) + 1e-6)[:, None]).tocsr()

    def __call__(self, predicted: np.ndarray) -> np.ndarray:
        """Donors x queries."""
        profiles = predicted * self._weight
        profiles /= np.linalg.norm(profiles, axis=1, keepdims=True)
        return self._profiles @ np.ascontiguousarray(profiles.T)


class ProfileVote:
    def __init__(self, donors: Donors) -> None:
        self.spelling = words_of(donors.terms)
        self.terms, self.words = Targets(donors.carried), Targets(donors.carried @ self.spelling)
        self._by_terms, self._by_words = Likeness(self.terms), Likeness(self.words)
        self._carriers = self.terms.carried.T.tocsr()

    def __call__(self, terms: np.ndarray, words: np.ndarray) -> np.ndarray:
        """From the predicted terms and words."""
        return self.vote(self._by_terms(terms) + self._by_words(words))

    def vote(self, likeness: np.ndarray) -> np.ndarray:
        """A donor weighs the fourth power of its likeness."""
        weights = np.square(np.square(likeness / likeness.max(axis=0).clip(min=1e-30)))
        return np.minimum((self._carriers @ weights) / weights.sum(axis=0).clip(min=1), 1).T


def fit(dataset: Dataset, job: Job) -> Fitted:
    donors, queries = in_directions(dataset)
    kernel, profiles = Kernel(donors), ProfileVote(donors)

    def score(split: str, part: Queries) -> np.ndarray:
        weights, _ = kernel(part)
        return profiles(profiles.terms(weights), profiles.words(weights))

    return Fitted(score_in_parts(dataset, queries, score))
