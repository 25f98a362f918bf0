"""`Dataset` and `Scores`: all that passes between tasks, methods and metrics."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from ontotail.formats.files import replacing
from ontotail.formats.tables import read_tsv, write_tsv
from ontotail.ontology import Dag, incidence

HELD_OUT = ("valid", "test")


@dataclass(frozen=True)
class Dataset:
    """Instances with a split, a label vocabulary with its DAG, and who carries what.

    The inputs of the encoder lie in `folder`, in the order of `instances`.
    """

    folder: Path
    instances: pd.DataFrame  # indexed by id, sorted: split
    labels: pd.DataFrame  # indexed by id, sorted: name, namespace, train_positives
    edges: pd.DataFrame  # child, parent, relation; within the vocabulary
    annotations: pd.DataFrame  # id, label: all propagated pairs, inside the vocabulary or not

    @cached_property
    def dag(self) -> Dag:
        return Dag.from_edges(self.labels.index, self.edges)

    @cached_property
    def truth(self) -> sparse.csr_array:
        """Instances x labels."""
        pairs = self.annotations
        return incidence(pairs["id"], pairs["label"], self.instances.index, self.labels.index)

    def rows(self, split: str) -> np.ndarray:
        return np.flatnonzero(self.instances["split"] == split)

    def without_test_labels(self) -> Dataset:
        """The data set as methods see it."""
        hidden = self.annotations["id"].isin(self.instances.index[self.rows("test")])
        return replace(self, annotations=self.annotations[~hidden])

    def scores(self, split: str, values: np.ndarray) -> Scores:
        """`values` with the names of its rows and columns."""
        ids = self.instances.index[self.rows(split)].to_numpy(dtype=str)
        return Scores(ids, self.labels.index.to_numpy(dtype=str), values.astype(np.float32))

    def save(self) -> None:
        write_tsv(self.folder / "instances.tsv", self.instances.reset_index())
        write_tsv(self.folder / "labels.tsv", self.labels.reset_index())
        write_tsv(self.folder / "edges.tsv", self.edges)
        write_tsv(self.folder / "annotations.tsv.gz", self.annotations)

    @classmethod
    def load(cls, folder: Path) -> Dataset:
        return cls(
            folder,
            read_tsv(folder / "instances.tsv").set_index("id"),
            read_tsv(folder / "labels.tsv").set_index("id"),
            read_tsv(folder / "edges.tsv"),
            read_tsv(folder / "annotations.tsv.gz"),
        )


@dataclass(frozen=True)
class Scores:
    """One method's scores for one split."""

    ids: np.ndarray
    labels: np.ndarray
    scores: np.ndarray  # float32, ids x labels

    def save(self, path: Path) -> None:
        with replacing(path) as scratch, scratch.open("wb") as handle:
            np.savez(handle, ids=self.ids, labels=self.labels, scores=self.scores)

    @classmethod
    def load(cls, path: Path) -> Scores:
        with np.load(path) as stored:
            return cls(stored["ids"], stored["labels"], stored["scores"])
