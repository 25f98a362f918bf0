"""`Donors`: the annotated instances that a predictor may take labels from, and its terms."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from ontotail.formats.files import read_npz, write_npz
from ontotail.formats.tables import write_parquet
from ontotail.inputs import Inputs
from ontotail.ontology import Dag
from ontotail.taxonomy import FILES, Taxonomy


@dataclass(frozen=True)
class InferredDonors:
    """Proteins annotated with any evidence code. Their terms are features, and never labels."""

    table: Path  # by id: sequence, gene, name, taxon
    direct: sparse.csr_array  # donors x the ontology's terms, as annotated
    ancestors: sparse.csr_array  # the ontology's terms x `Donors.terms`

    @cached_property
    def instances(self) -> pd.DataFrame:
        return pd.read_parquet(self.table)

    def carried_by(self, rows: np.ndarray) -> sparse.csr_array:
        """These donors x `Donors.terms`. All half a million are never propagated at once."""
        return self.direct[rows] @ self.ancestors


@dataclass(frozen=True)
class Donors:
    instances: pd.DataFrame  # by id, sorted: `reference`, and for proteins their sequence and names
    terms: pd.DataFrame  # by id, in the order of the scores: the vocabulary, then further terms
    edges: pd.DataFrame  # child, parent, relation
    vocabulary: int  # the number of terms that the networks score
    carried: sparse.csr_array  # donors x terms
    inputs: Inputs  # their own vectors, and their hits to each other
    folder: Path  # of the data set or the model
    inferred: InferredDonors | None = None

    def __len__(self) -> int:
        return len(self.instances)

    @cached_property
    def dag(self) -> Dag:
        return Dag.from_edges(self.terms.index, self.edges)

    @cached_property
    def taxonomy(self) -> Taxonomy:
        return Taxonomy.load(self.folder) if (self.folder / FILES[0]).exists() else Taxonomy()

    @cached_property
    def forbidden(self) -> Callable[[int], np.ndarray]:
        """From a taxon to the numbers of the terms that GO rules out in it."""
        return cache(lambda taxon: np.flatnonzero(self.taxonomy.forbidden(taxon, self.terms.index)))

    def holding_out(self, rows: np.ndarray) -> tuple[Donors, Inputs]:
        """Remove `rows` from the donors. Returns the remaining donors, and `rows` to score."""
        rest = np.setdiff1d(np.arange(len(self)), rows)
        inputs = self.inputs.against(rest)
        others = replace(
            self,
            instances=self.instances.iloc[rest],
            carried=self.carried[rest],
            inputs=inputs.subset(rest),
        )
        return others, inputs.subset(rows)

    def share(self, weights: sparse.csr_array) -> np.ndarray:
        """A weighted vote: the weights of the donors that have the term / all their weights."""
        total = weights.sum(axis=1)[:, None]
        shares = (weights @ self.carried).toarray() / np.where(total > 0, total, 1)
        return np.minimum(shares, 1, dtype=np.float32)

    def save(self, folder: Path, kept: Collection[str]) -> None:
        """Of the donors' own inputs, only the `kept` kinds are written."""
        hits = self.inputs.hits[: None if "hits" in kept else 0].reset_index(drop=True)
        tables = {"donors": self.instances, "terms": self.terms, "edges": self.edges, "hits": hits}
        for name, table in tables.items():
            write_parquet(folder / f"{name}.parquet", table)
        kinds = (kind for kind in ("vectors", "directions", "taxa") if kind in kept)
        arrays = {kind: getattr(self.inputs, kind) for kind in kinds}
        write_npz(folder / "donors.npz", carried=self.carried, vocabulary=self.vocabulary, **arrays)
        if inferred := self.inferred:
            shutil.copyfile(inferred.table, folder / "inferred.parquet")
            matrices = {"direct": inferred.direct, "ancestors": inferred.ancestors}
            write_npz(folder / "inferred.npz", **matrices)

    @classmethod
    def load(cls, folder: Path) -> Donors:
        instances, terms, edges, hits = (
            pd.read_parquet(folder / f"{name}.parquet")
            for name in ("donors", "terms", "edges", "hits")
        )
        arrays = read_npz(folder / "donors.npz")
        vocabulary, carried = int(arrays.pop("vocabulary")), arrays.pop("carried")
        inputs = Inputs(np.arange(len(instances)), hits, **arrays)
        inferred = None
        if (table := folder / "inferred.parquet").exists():
            inferred = InferredDonors(table, **read_npz(folder / "inferred.npz"))
        return cls(instances, terms, edges, vocabulary, carried, inputs, folder, inferred)
