"""`Dataset`: with `Scores`, all that passes between tasks, methods and metrics."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ontotail.donors import Donors, InferredDonors
from ontotail.formats.files import read_npz, write_npz
from ontotail.formats.tables import read_tsv, write_tsv
from ontotail.inputs import Inputs, directions
from ontotail.ontology import Dag, incidence
from ontotail.shards import Shards

HELD_OUT = ("valid", "test")
REFERENCE = "reference"  # the split of other organisms' proteins, which train but are never tested
_PATIENTS_AT_ONCE = 512


@dataclass(frozen=True)
class Dataset:
    """Instances with a split, a label vocabulary within an ontology, and the instances' labels.

    The inputs are files in `folder`, in the order of `instances`. For patients they are `Shards`,
    which also hold the training labels, so `annotations` then has the held-out pairs only.
    """

    folder: Path
    instances: pd.DataFrame  # by id: split
    labels: pd.DataFrame  # the vocabulary, by id, sorted: name, namespace, train_positives
    terms: pd.DataFrame  # the whole ontology: the same columns, with information and former_ids
    edges: pd.DataFrame  # child, parent, relation: those that annotations propagate over
    annotations: pd.DataFrame  # id, label: all propagated pairs, inside the vocabulary or not
    kinds: Collection[str] = ()  # which inputs to read from `folder`; see `Method.inputs`
    inferred: Path | None = None  # the folder of any inferred donors

    @cached_property
    def dag(self) -> Dag:
        """The graph of the vocabulary's terms."""
        return Dag.from_edges(self.labels.index, self.edges)

    @cached_property
    def truth(self) -> sparse.csr_array:
        """Instances x labels: true where the instance has the label, after propagation."""
        return self.carried(self.labels.index)

    def carried(self, terms: pd.Index) -> sparse.csr_array:
        """Like `truth`, for any `terms` of the ontology."""
        pairs = self.annotations
        return incidence(pairs["id"], pairs["label"], self.instances.index, terms)

    @cached_property
    def training_terms(self) -> pd.Index:
        """The vocabulary, then the rarer terms that some training instance carries."""
        training = self.annotations["id"].isin(self.instances.index[self.training_rows])
        carried = pd.Index(self.annotations.loc[training, "label"].unique(), dtype=str)
        return self.labels.index.append(carried.difference(self.labels.index))

    @cached_property
    def with_ancestors(self) -> pd.Index:
        """The vocabulary, then any ancestors that it does not hold itself."""
        terms = self.terms.index
        above = Dag.from_edges(terms, self.edges).descendants @ terms.isin(self.labels.index)
        return self.labels.index.append(terms[above].difference(self.labels.index))

    def rows(self, *splits: str) -> np.ndarray:
        return np.flatnonzero(self.instances["split"].isin(splits))

    @cached_property
    def training_rows(self) -> np.ndarray:
        """The training and reference instances. `train_positives` does not count references."""
        return self.rows("train", REFERENCE)

    def without_test_labels(self) -> Dataset:
        """The data set as methods see it."""
        hidden = self.annotations["id"].isin(self.instances.index[self.rows("test")])
        return replace(self, annotations=self.annotations[~hidden])

    def training_on(self, *splits: str) -> Dataset:
        """A copy with these `splits` moved to training. The vocabulary and its counts stay."""
        moved = {"split": dict.fromkeys(splits, "train")}
        return replace(self, instances=self.instances.replace(moved))

    @cached_property
    def inputs(self) -> Inputs:
        """The inputs of every instance. Hits are to training instances only."""
        folder, kinds = self.folder, self.kinds
        found: dict[str, Any] = {}
        for kind in {"hits", "inferred_hits"}.intersection(kinds):
            found[kind] = pd.read_parquet(folder / f"{kind}.parquet")
        for kind, column in (("sequences", "sequence"), ("taxa", "taxon")):
            if kind in kinds:
                table = pd.read_parquet(folder / "sequences.parquet", columns=[column])
                found[kind] = table[column].to_numpy()
        if "vectors" in kinds:
            found["vectors"] = np.load(folder / "embeddings.npy")
        if "directions" in kinds:
            vectors = np.load(folder / "embeddings.npy", mmap_mode="r")
            found["directions"] = directions(vectors, read_npz(folder / "scaling.npz")["axes"])
        return Inputs(np.arange(len(self.instances)), **found).against(self.training_rows)

    def parts(self, split: str) -> Iterator[Inputs]:
        """The inputs of a split, a few instances at a time. Their `rows` count within it."""
        if "shards" not in self.kinds:
            yield from self.inputs.subset(self.rows(split)).parts()
            return
        done = 0
        for shard, places in Shards(self.folder).walk(self.rows(split)):
            for rows in np.array_split(places, -(-len(places) // _PATIENTS_AT_ONCE)):
                yield Inputs(np.arange(done, done := done + len(rows)), bags=shard.bags_of(rows))

    @cached_property
    def donors(self) -> Donors:
        """The training instances. For patients there are none, and only the terms are given."""
        if "shards" in self.kinds:
            return self.donors_of(self.training_rows[:0], self.with_ancestors, len(self.labels))
        return self.donors_of(self.training_rows, self.donor_terms, len(self.labels))

    @cached_property
    def donor_terms(self) -> pd.Index:
        """`training_terms`, then those that only inferred donors carry, held-out proteins apart."""
        if not self._inferred_donors:
            return self.training_terms
        usable = ~np.isin(self.twins, self.rows(*HELD_OUT))
        carried = usable @ self._inferred_donors.direct @ self._inferred_donors.ancestors
        return self.training_terms.append(self.terms.index[carried].difference(self.training_terms))

    @cached_property
    def twins(self) -> np.ndarray:
        """For each inferred donor, the row with its id, or else with its sequence; or -1."""
        return read_npz(self.folder / "inferred.npz")["twin"]

    @cached_property
    def _inferred_donors(self) -> InferredDonors | None:
        """For every term of the ontology."""
        if not self.inferred:
            return None
        return InferredDonors(
            self.inferred / "sequences.parquet",
            read_npz(self.inferred / "terms.npz")["carried"],
            Dag.from_edges(self.terms.index, self.edges).ancestors,
        )

    def donors_of(self, rows: np.ndarray, terms: pd.Index, vocabulary: int) -> Donors:
        if inferred := self._inferred_donors:
            columns = self.terms.index.get_indexer(terms)
            inferred = replace(inferred, ancestors=inferred.ancestors[:, columns])
        return Donors(
            (self.instances["split"].iloc[rows] == REFERENCE).to_frame("reference"),
            self.terms.loc[terms],
            self.edges[self.edges["child"].isin(terms)],
            vocabulary,
            self.carried(terms)[rows],
            self.inputs.subset(rows),
            self.folder,
            inferred,
        )

    def save(self) -> None:
        """Write what `load` needs, and for users a table of every (id, label) pair."""
        self.save_for_loading()
        write_tsv(self.folder / "annotations.tsv.gz", self.annotations)

    def save_for_loading(self) -> None:
        write_tsv(self.folder / "instances.tsv", self.instances.reset_index(names="id"))
        write_tsv(self.folder / "labels.tsv", self.labels.reset_index(names="id"))
        write_tsv(self.folder / "terms.tsv.gz", self.terms.reset_index(names="id"))
        write_tsv(self.folder / "edges.tsv.gz", self.edges)
        write_npz(self.folder / "annotations.npz", carried=self.carried(self.terms.index))

    @classmethod
    def load(
        cls, folder: Path, kinds: Collection[str] = (), inferred: Path | None = None
    ) -> Dataset:
        instances, labels, terms = (
            read_tsv(folder / name).set_index("id")
            for name in ("instances.tsv", "labels.tsv", "terms.tsv.gz")
        )
        carried = read_npz(folder / "annotations.npz")["carried"]
        annotations = pairs_of(carried, instances.index, terms.index)
        edges = read_tsv(folder / "edges.tsv.gz")
        return cls(folder, instances, labels, terms, edges, annotations, kinds, inferred)


def pairs_of(matrix: sparse.csr_array, ids: pd.Index, terms: pd.Index) -> pd.DataFrame:
    """An ids x terms matrix as a table, with the id and label of each true entry."""
    rows, columns = matrix.sorted_indices().nonzero()
    return pd.DataFrame(
        {
            "id": pd.Categorical.from_codes(rows, ids),
            "label": pd.Categorical.from_codes(columns, terms),
        }
    )
