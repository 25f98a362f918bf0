"""The alignment hits behind each call. Only a significant hit is evidence."""

from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from ontotail.donors import Donors
from ontotail.inputs import hit_matrix
from ontotail.prediction.terms import entries
from ontotail.tasks.protein.hits import SIGNIFICANT

# Identity over the longer sequence, from which homologues nearly always share a function.
CLOSE = 0.6
_AGREEING = 0.8  # of the close hits
_ALIGNMENT = ["donor", "identity", "coverage", "evalue"]


class Evidence:
    """The significant hits of some `proteins`. Training donors rank ahead of inferred ones."""

    def __init__(
        self, proteins: pd.DataFrame, hits: pd.DataFrame, inferred_hits: pd.DataFrame, of: Donors
    ) -> None:
        sources = [("training", hits, of.instances, of.carried.__getitem__)]
        if of.inferred:
            sources += [("inferred", inferred_hits, of.inferred.instances, of.inferred.carried_by)]
        self._proteins, self._sets = proteins, len(sources)
        found, donors, carried, earlier = [], [], [], 0
        for kind, hits, instances, carried_by in sources:
            hits = hits[hits["evalue"] < SIGNIFICANT]
            subjects, places = np.unique(hits["subject"], return_inverse=True)
            found.append(hits.assign(subject=places + earlier, donor_set=kind))
            donors.append(instances.iloc[subjects])
            carried.append(carried_by(subjects))
            earlier += len(subjects)
        self._hits = pd.concat(found).sort_values("query", kind="stable", ignore_index=True)
        # Only the donors that were hit, which is how `subject` numbers them from here on.
        self._donors, self.carried = pd.concat(donors), sparse.vstack(carried, format="csr")
        self.hit_counts = np.bincount(self._hits["query"], minlength=len(proteins))

    @cached_property
    def donor_counts(self) -> sparse.csr_array:
        """Proteins x terms: how many of the protein's hits carry the term."""
        return self._count(self._hits)

    @cached_property
    def certain(self) -> sparse.csr_array:
        """Proteins x terms: true where a training protein of identical sequence has the term."""
        close = self._hits.query("identity > 0.5 and donor_set == 'training'")
        own = self._proteins["sequence"].array[close["query"].to_numpy()]
        same = self._donors["sequence"].array[close["subject"].to_numpy()] == own
        return self._count(close[np.asarray(same, bool)]) > 0

    @cached_property
    def consensus(self) -> sparse.csr_array:
        """Proteins x terms: those that most of the protein's close inferred donors carry.

        Nobody tests again that a ribosomal protein takes part in translation, so such terms are
        seldom annotated by experiment, and they score low.
        """
        inferred = self._hits[self._hits["donor_set"] == "inferred"]
        close = inferred[inferred["identity"] >= CLOSE]
        voters = np.bincount(close["query"], minlength=len(self._proteins)).clip(min=1)
        return (self._count(close) / voters[:, None]).tocsr() >= _AGREEING - 1e-9

    @cached_property
    def hits(self) -> pd.DataFrame:
        """The hits, with the donors' names, the alignments' identity and the query's coverage."""
        hits = self._hits.reindex(
            columns=self._hits.columns.union(["length", "query_start", "query_end"])
        )
        length = self._proteins["sequence"].str.len().to_numpy()[hits["query"]]
        named = names_of(self._donors).iloc[hits["subject"]]
        return hits.assign(
            donor=named.index.astype(str),
            donor_gene=named["gene"].array,
            donor_name=named["name"].array,
            identity=(hits["identical"] / hits["length"]).round(3),
            coverage=((hits["query_end"] - hits["query_start"] + 1) / length).round(3),
        )

    def best_hits(self) -> pd.DataFrame:
        """A row for each protein, empty if it has no hit."""
        best = self.hits.loc[self.hits.groupby("query")["bitscore"].idxmax()].set_index("query")
        best = best[[*_ALIGNMENT, "donor_gene", "donor_name"]].reindex(range(len(self._proteins)))
        return best.set_axis(self._proteins.index)

    def of_calls(self, rows: np.ndarray, terms: np.ndarray) -> pd.DataFrame:
        """The best hit that carries each call's term, how many do, and the protein's names."""
        counts = entries(self.donor_counts, rows, terms)
        best = self.hits.reindex(self._first_carriers(rows, terms, counts)).reset_index(drop=True)
        named = names_of(self._proteins).iloc[rows]
        return best[_ALIGNMENT].assign(
            donors=counts,
            hits=self.hit_counts[rows],
            gene=named["gene"].array,
            protein_name=named["name"].array,
            **best[["donor_gene", "donor_name", "donor_set"][: self._sets + 1]],
        )

    def _count(self, hits: pd.DataFrame) -> sparse.csr_array:
        shape = len(self._proteins), len(self._donors)
        return hit_matrix(hits, np.ones(len(hits), np.int32), shape) @ self.carried

    def _first_carriers(
        self, rows: np.ndarray, terms: np.ndarray, counts: np.ndarray
    ) -> np.ndarray:
        """For each call, the place of the first hit that carries its term, or -1.

        Most calls are settled by a protein's first hit or two, so only the rest try the next.
        """
        first, pending = np.full(len(rows), -1), np.flatnonzero(counts)
        place = np.searchsorted(self._hits["query"], rows[pending])
        subject = self._hits["subject"].to_numpy()
        while len(pending):
            carries = self.carried[subject[place], terms[pending]]
            first[pending[carries]] = place[carries]
            pending, place = pending[~carries], place[~carries] + 1
        return first


def names_of(proteins: pd.DataFrame) -> pd.DataFrame:
    """`gene` and `name`, which are empty where a header gave none or the model is of 0.3.0."""
    return proteins.reindex(columns=["gene", "name"]).astype(str).fillna("")
