"""The donors' organisms: how closely each is related to a query's, and their terms."""

from functools import cache, cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from ontotail.donors import Donors
from ontotail.ontology import BINDING, words_of

_CLADE_SIZE = 1000
_HALF_RELATED = 6  # shared ranks below "cellular organisms"


class Organisms:
    """A missing aspect is unknown: a donor counts only in the aspects where it is annotated."""

    def __init__(self, donors: Donors) -> None:
        self.donors = donors
        self.aspect, self.aspects = pd.factorize(donors.terms["namespace"], sort=True)  # by term
        counted = (donors.dag.depth > 0) & ~donors.terms.index.isin(BINDING)
        # Terms x aspects: whether the term counts as an annotation in that aspect.
        self.functions = (self.aspect[:, None] == range(len(self.aspects))) & counted[:, None]
        self.sizes = donors.carried @ self.functions.astype(np.float32)  # donors x aspects: terms
        self.annotated = self.sizes > 0
        self.carried = self.where_known(donors.carried)

        self.of_donor, self.taxa = pd.factorize(donors.inputs.taxa)
        self.lineage = cache(donors.taxonomy.lineage)
        lineages = [self.lineage(taxon) for taxon in self.taxa]
        # Organisms x ranks, from the root down, and filled with zeros.
        self.lineages = np.zeros((len(lineages), max(map(len, lineages), default=0)), np.int64)
        for row, lineage in zip(self.lineages, lineages, strict=True):
            row[: len(lineage)] = lineage
        self.relatedness = cache(self._relatedness)

    @cached_property
    def words(self) -> sparse.csr_array:
        return words_of(self.donors.terms)

    @cached_property
    def lengths(self) -> np.ndarray:
        """Of the donors. A saved model has their sequences in its table, not in its inputs."""
        donors = self.donors
        return np.array([*map(len, donors.instances.get("sequence", donors.inputs.sequences))])

    def where_known(self, carried: sparse.csr_array) -> sparse.csr_array:
        """Proteins x terms, without the aspects in which a protein has no annotation."""
        annotated, known = carried @ self.functions, carried.copy()
        rows = np.arange(known.shape[0]).repeat(np.diff(known.indptr))
        known.data = annotated[rows, self.aspect[known.indices]]
        known.eliminate_zeros()
        return known

    def shared_ranks(self, taxon: int) -> np.ndarray:
        """For each organism, the length of the lineage that it shares with `taxon`."""
        lineage = self.lineage(taxon)[: self.lineages.shape[1]]
        return np.asarray((self.lineages[:, : len(lineage)] == lineage).sum(axis=1))

    def _relatedness(self, taxon: int) -> np.ndarray:
        """For each organism, s / (s + 6) with s shared ranks; and 1 for the taxon itself.

        That is 0 across domains, 0.33 among animals and 0.75 among mammals.
        """
        shared = (self.shared_ranks(taxon) - 2).clip(min=0)
        same = (self.taxa == taxon) & (taxon != 0)
        return np.where(same, 1, shared / (shared + _HALF_RELATED)).astype(np.float32)

    def related(self, taxa: np.ndarray, queries: np.ndarray, donors: np.ndarray) -> np.ndarray:
        """The relatedness of each pair of query and donor. `taxa` are the queries'."""
        table = np.array([self.relatedness(taxon) for taxon in taxa])
        return np.asarray(table[queries, self.of_donor[donors]])

    def clade_of(self, taxon: int, kept: np.ndarray) -> np.ndarray:
        """A mask of the organisms in the nearest clade that has 1,000 of the `kept` donors."""
        shared = self.shared_ranks(taxon)
        return np.asarray(shared >= np.sort(shared[self.of_donor[kept]])[-_CLADE_SIZE:][0])

    def counts(self, kept: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
        """Of the `kept` donors, by organism: each term's carriers, and each aspect's proteins."""
        cells = self.of_donor, np.arange(len(kept))
        members = sparse.csr_array((kept.astype("f"), cells), (len(self.taxa), len(kept)))
        return members @ self.carried, members @ self.annotated

    def frequency(
        self, counts: tuple[sparse.csr_array, np.ndarray], weights: np.ndarray
    ) -> np.ndarray:
        """Each term's frequency, with each protein weighted by its organism's weight."""
        carriers, proteins = (weights.astype(np.float32) @ values for values in counts)
        return np.asarray(carriers / proteins.clip(min=1e-30)[self.aspect])
