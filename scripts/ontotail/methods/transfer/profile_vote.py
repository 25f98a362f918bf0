"""A vote of the donors whose terms look like a protein's predicted ones.

A rare term's few carriers seldom resemble a new carrier in sequence, but they share many of its
commoner terms, which are easier to predict, and the words in those terms' names.
"""

from functools import cached_property

import numpy as np

from ontotail.donors import Donors
from ontotail.inputs import Inputs
from ontotail.methods.predictor import Predictor
from ontotail.methods.transfer.kernel import DonorLabels, Kernel
from ontotail.ontology import words_of


class ProfileSimilarity:
    """The cosine between predicted profiles and each donor's own, with rare entries upweighted."""

    def __init__(self, targets: DonorLabels, power: float = 1) -> None:
        self._weight = targets.rarity**power
        profiles = targets.carried * self._weight
        self._profiles = (profiles / np.sqrt(profiles.power(2).sum(axis=1) + 1e-6)[:, None]).tocsr()

    def __call__(self, predicted: np.ndarray) -> np.ndarray:
        """Donors x queries."""
        profiles = predicted * self._weight
        profiles /= np.linalg.norm(profiles, axis=1, keepdims=True)
        return self._profiles @ np.ascontiguousarray(profiles.T)


class Profiles:
    """A protein's profile is its vector of terms, and that of the words in the terms' names."""

    def __init__(self, donors: Donors) -> None:
        self.words_of_terms = words_of(donors.terms)
        self.terms = DonorLabels(donors.carried)
        self.words = DonorLabels(donors.carried @ self.words_of_terms)
        self._by_terms = ProfileSimilarity(self.terms)
        self._by_words = ProfileSimilarity(self.words)
        self._carriers = self.terms.carried.T.tocsr()

    def __call__(self, inputs: Inputs, terms: np.ndarray, words: np.ndarray) -> np.ndarray:
        """The donors' vote, given each query's predicted profiles of `terms` and of `words`."""
        return self.vote(inputs, self._by_terms(terms) + self._by_words(words))

    def vote(self, inputs: Inputs, similarity: np.ndarray) -> np.ndarray:
        """A donor's weight is (its similarity / the highest)^4. `similarity`: donors x queries."""
        inputs.hide_itself(similarity.T)
        weights = np.square(np.square(similarity / similarity.max(axis=0).clip(min=1e-30)))
        return np.minimum((self._carriers @ weights) / weights.sum(axis=0).clip(min=1), 1).T


class ProfileVote(Predictor):
    DONOR_DATA = ("labels", "hits", "directions")

    @cached_property
    def _parts(self) -> tuple[Kernel, Profiles]:
        return Kernel(self.donors), Profiles(self.donors)

    def score(self, inputs: Inputs) -> np.ndarray:
        kernel, profiles = self._parts
        weights, _ = kernel(inputs)
        return profiles(inputs, profiles.terms(weights), profiles.words(weights))
