"""`Dataset`: with `Scores`, all that passes between tasks, methods and metrics."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from ontotail.formats.files import read_npz, write_npz
from ontotail.formats.tables import read_tsv, write_tsv
from ontotail.ontology import Dag, incidence
from ontotail.scores import PendingScores, Scores

HELD_OUT = ("valid", "test")
REFERENCE = "reference"  # the split of instances that train, but are not of the kind that is tested


@dataclass(frozen=True)
class Dataset:
    """Instances with a split, a label vocabulary within an ontology, and who carries what.

    The inputs of the encoder lie in `folder`, in the order of `instances`. Where those are
    `Shards`, the training labels lie with them, and `annotations` holds the held-out pairs only.
    """

    folder: Path
    instances: pd.DataFrame  # by id: split
    labels: pd.DataFrame  # the vocabulary, by id, sorted: name, namespace, train_positives
    terms: pd.DataFrame  # the whole ontology, likewise, with information and former_ids
    edges: pd.DataFrame  # child, parent, relation: those that annotations propagate over
    annotations: pd.DataFrame  # id, label: all propagated pairs, inside the vocabulary or not

    @cached_property
    def dag(self) -> Dag:
        """Of the vocabulary."""
        return Dag.from_edges(self.labels.index, self.edges)

    @cached_property
    def truth(self) -> sparse.csr_array:
        """Instances x labels."""
        return self.carried(self.labels.index)

    def carried(self, terms: pd.Index) -> sparse.csr_array:
        """Instances x `terms`."""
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
        """All that methods learn from. The vocabulary and `train_positives` count `train` alone."""
        return self.rows("train", REFERENCE)

    def without_test_labels(self) -> Dataset:
        """The data set as methods see it."""
        hidden = self.annotations["id"].isin(self.instances.index[self.rows("test")])
        return replace(self, annotations=self.annotations[~hidden])

    def training_on_valid(self) -> Dataset:
        """With no validation set. The vocabulary and `train_positives` stay."""
        return replace(self, instances=self.instances.replace({"split": {"valid": "train"}}))

    def scores(self, split: str, values: np.ndarray, terms: pd.Index | None = None) -> Scores:
        """`values` with the names of its rows and columns: `terms`, or else the vocabulary."""
        ids = self.instances.index[self.rows(split)].to_numpy(dtype=str)
        columns = (self.labels.index if terms is None else terms).to_numpy(dtype=str)
        return Scores(ids, columns, values.astype(np.float32, copy=False))

    def pending_scores(
        self, split: str, blocks: Iterable[np.ndarray], terms: pd.Index
    ) -> PendingScores:
        named = self.scores(split, np.empty(0), terms)
        return PendingScores(named.ids, named.labels, blocks)

    def save(self) -> None:
        """The tables for users, with every pair, and all that `load` needs."""
        self.save_for_loading()
        write_tsv(self.folder / "annotations.tsv.gz", self.annotations)

    def save_for_loading(self) -> None:
        write_tsv(self.folder / "instances.tsv", self.instances.reset_index())
        write_tsv(self.folder / "labels.tsv", self.labels.reset_index())
        write_tsv(self.folder / "terms.tsv.gz", self.terms.reset_index())
        write_tsv(self.folder / "edges.tsv.gz", self.edges)
        write_npz(self.folder / "annotations.npz", carried=self.carried(self.terms.index))

    @classmethod
    def load(cls, folder: Path) -> Dataset:
        instances, labels, terms = (
            read_tsv(folder / name).set_index("id")
            for name in ("instances.tsv", "labels.tsv", "terms.tsv.gz")
        )
        carried = read_npz(folder / "annotations.npz")["carried"]
        annotations = pairs_of(carried, instances.index, terms.index)
        return cls(folder, instances, labels, terms, read_tsv(folder / "edges.tsv.gz"), annotations)


def pairs_of(matrix: sparse.csr_array, ids: pd.Index, terms: pd.Index) -> pd.DataFrame:
    """The id and label of each entry."""
    rows, columns = matrix.sorted_indices().nonzero()
    return pd.DataFrame(
        {
            "id": pd.Categorical.from_codes(rows, ids),
            "label": pd.Categorical.from_codes(columns, terms),
        }
    )
