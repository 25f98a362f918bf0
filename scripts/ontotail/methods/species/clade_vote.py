"""The baseline across species: 0.6 x a vote of the hits + 0.4 x the clade's term frequency."""

from functools import cached_property

import numpy as np
from scipy import sparse

from ontotail.inputs import Inputs, hit_matrix
from ontotail.methods.predictor import Predictor
from ontotail.methods.species.organisms import Organisms
from ontotail.tasks.protein.hits import SIGNIFICANT

_VOTE = 0.6


class CladeVote(Predictor):
    """A hit weighs bit score x identity, and votes only in the aspects where it is annotated."""

    DONOR_DATA = ("labels", "taxa")

    def score(self, inputs: Inputs) -> np.ndarray:
        organisms, hits = self._organisms, inputs.hits[inputs.hits["evalue"] <= SIGNIFICANT]
        weights = (hits["bitscore"] * hits["identity"]).astype(np.float32)
        weights = hit_matrix(hits, weights, (len(inputs), len(self.donors)))
        total = (weights @ organisms.annotated).clip(min=1e-30)[:, organisms.aspect]
        vote = (weights @ organisms.carried).toarray() / total
        taxa, which = np.unique(inputs.taxa, return_inverse=True)
        prior = np.array([*map(self._prior, taxa)])[which]
        return np.minimum(_VOTE * vote + (1 - _VOTE) * prior, 1, dtype=np.float32)

    def _prior(self, taxon: int) -> np.ndarray:
        clade = self._organisms.clade_of(taxon, np.ones(len(self.donors), bool))
        return self._organisms.frequency(self._counts, clade)

    @cached_property
    def _organisms(self) -> Organisms:
        return Organisms(self.donors)

    @cached_property
    def _counts(self) -> tuple[sparse.csr_array, np.ndarray]:
        return self._organisms.counts(np.ones(len(self.donors), bool))
