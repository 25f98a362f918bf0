"""The tree of organisms, and the GO terms that cannot occur in each part of it."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from ontotail.formats.tables import write_parquet

FILES = ("taxonomy.parquet", "taxon_constraints.parquet")


def _no_nodes() -> pd.DataFrame:
    columns = {"taxon": "int64", "parent": "int64", "name": "str", "organism": "bool"}
    return pd.DataFrame(columns=list(columns)).astype(columns).set_index("taxon")


def _no_constraints() -> pd.DataFrame:
    return pd.DataFrame(columns=["term", "relation", "clades"], dtype=str)


@dataclass(frozen=True)
class Taxonomy:
    """Lineages and GO's taxon constraints. The empty `Taxonomy()` forbids nothing.

    A node's id is NCBI's. It is negative for a clade that its source gives by name alone.
    """

    # By taxon: parent (0 at the root), name, and whether it is an organism rather than a clade.
    nodes: pd.DataFrame = field(default_factory=_no_nodes)
    # term, relation (only_in or never_in) and clades: a union of taxa, as ids between spaces.
    # Each term has its ancestors' constraints as rows of its own.
    constraints: pd.DataFrame = field(default_factory=_no_constraints)

    def lineage(self, taxon: int) -> np.ndarray:
        """The ids from the root down to `taxon`, or none if it is unknown."""
        upwards = []
        while taxon in self.nodes.index:
            upwards.append(taxon)
            taxon = self._parents[self.nodes.index.get_loc(taxon)]
        return np.array(upwards[::-1], dtype=np.int64)

    def name(self, taxon: int) -> str:
        """The scientific name, or an empty string if the taxon is unknown."""
        return str(self.nodes["name"].get(taxon, ""))

    def forbidden(self, taxon: int, terms: pd.Index) -> np.ndarray:
        """Which of `terms` GO rules out in `taxon`. For a clade, that means in all its members."""
        lineage = set(self.lineage(taxon))
        excluded: set[str] = set()
        for relation, clades, constrained in self._groups if lineage else ():
            inside = not lineage.isdisjoint(clades)
            if relation == "never_in":
                broken = inside
            else:
                broken = not inside and not any(self._may_hold(taxon, clade) for clade in clades)
            if broken:
                excluded.update(constrained)
        return np.array([term in excluded for term in terms.tolist()], dtype=bool)

    def _may_hold(self, taxon: int, clade: int) -> bool:
        """Whether `clade` may lie within `taxon`. An unknown one may, unless that is a leaf."""
        if clade in self.nodes.index:
            return taxon in self.lineage(clade)
        return not self.nodes.loc[taxon, "organism"]

    @cached_property
    def _parents(self) -> np.ndarray:
        return self.nodes["parent"].to_numpy()

    @cached_property
    def _groups(self) -> list[tuple[str, list[int], list[str]]]:
        """Each distinct constraint, with the terms that have it."""
        return [
            (str(relation), [*map(int, str(clades).split())], rows["term"].tolist())
            for (relation, clades), rows in self.constraints.groupby(["relation", "clades"])
        ]

    def save(self, folder: Path) -> None:
        for name, table in zip(FILES, (self.nodes, self.constraints), strict=True):
            write_parquet(folder / name, table)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(*(pd.read_parquet(folder / name) for name in FILES))
