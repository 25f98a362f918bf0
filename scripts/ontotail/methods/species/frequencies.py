"""How common each term is: in one organism, in a clade, and among all donors."""

from functools import cache, cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from ontotail.methods.species.organisms import Organisms

_STUDIED = 300  # annotated aspects of proteins, from which an organism counts as well studied
_CLADE_SHARPNESS = {"near": 14, "wide": 5}  # an organism weighs exp(this x its relatedness)


class Frequencies:
    """Among the `kept` donors."""

    def __init__(self, organisms: Organisms, kept: np.ndarray) -> None:
        self._organisms, self._kept = organisms, kept
        self._counts = organisms.counts(kept)
        self.carriers = self._counts[0].sum(axis=0)
        self.carrier_organisms = (self._counts[0] > 0).sum(axis=0)
        self._sizes = self._counts[1].sum(axis=1)
        self.studied = np.flatnonzero(self._sizes >= _STUDIED)
        # For each donor, its row in the tables below. The small organisms share the last row.
        self.group = pd.Index(self.studied).get_indexer(organisms.of_donor)
        # One organism's annotations share its curators' biases, so many of them weigh less each.
        self._balance = self._sizes.clip(min=100) ** -0.5
        self.priors = cache(self._priors)

    @cached_property
    def by_group(self) -> np.ndarray:
        """Each term's frequency in each studied organism, and in the small ones together."""
        numbers = np.arange(len(self._sizes))
        members = [*(numbers == one for one in self.studied), self._sizes < _STUDIED]
        return np.array([*map(self._frequency, members)], np.float32)

    @cached_property
    def _trust(self) -> np.ndarray:
        """min(1, (2 g + 0.01) / f), where f is `by_group` and g the frequency in its relatives.

        One screen can put half of an organism's proteins in the cell wall, which then says little
        of their homologues.
        """
        organisms, table = self._organisms, np.ones_like(self.by_group)
        for row, organism in enumerate(self.studied):
            related = organisms.relatedness(organisms.taxa[organism])
            relatives = np.exp(_CLADE_SHARPNESS["near"] * related) * self._balance
            relatives[organism] = 0
            if relatives @ self._sizes:
                ceiling = 2 * self._frequency(relatives) + 0.01
                table[row] = np.minimum(ceiling / (self.by_group[row] + 1e-9), 1)
        return table

    def trusted(self, voters: np.ndarray, related: np.ndarray) -> sparse.csr_array:
        """These donors' terms, each with its `_trust`. Within one organism, that is 1."""
        carried = self._organisms.carried[voters].astype(np.float32)
        rows = np.where(related == 1, -1, self.group[voters])
        carried.data = self._trust[rows.repeat(np.diff(carried.indptr)), carried.indices]
        return carried

    def _priors(self, taxon: int) -> np.ndarray:
        """Term frequencies in a near and a wide clade, in all organisms, and as the baseline's."""
        related = self._organisms.relatedness(taxon)
        weights = [np.exp(k * related) * self._balance for k in (*_CLADE_SHARPNESS.values(), 0)]
        weights.append(self._organisms.clade_of(taxon, self._kept))
        return np.array([*map(self._frequency, weights)])

    def _frequency(self, weights: np.ndarray) -> np.ndarray:
        return self._organisms.frequency(self._counts, weights)
