"""Ontologies, and the graph algebra that labels need."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ontotail.errors import InputError, OntotailError
from ontotail.limits import ANCESTORS, DEPTH

# Nearly any protein binds another, so these terms alone say nothing of what it does.
BINDING = ("GO:0005488", "GO:0005515")  # binding, and protein binding

_ROWS_AT_ONCE = 1000
_STEM = 6  # letters, so that "mitochondrial" and "mitochondrion" are one word
_SCORES_AT_ONCE = 128  # rows of them, which stay in the CPU's cache


class Cycle(OntotailError):
    def __init__(self, members: list[str]) -> None:
        super().__init__(f"the ontology has a cycle through {', '.join(members[:10])}")
        self.members = members


def incidence(
    pairs_rows: pd.Series, pairs_columns: pd.Series, rows: pd.Index, columns: pd.Index
) -> sparse.csr_array:
    """The boolean `rows` x `columns` matrix of the pairs that lie within both."""
    i, j = rows.get_indexer(pd.Index(pairs_rows)), columns.get_indexer(pd.Index(pairs_columns))
    inside = (i >= 0) & (j >= 0)
    ones = np.ones(inside.sum(), dtype=bool)
    return sparse.csr_array((ones, (i[inside], j[inside])), shape=(len(rows), len(columns)))


def words_of(terms: pd.DataFrame) -> sparse.csr_array:
    """Terms x the words in their names."""
    words = terms["name"].str.lower().str.findall(r"\w+").explode().fillna("").str[:_STEM]
    return incidence(words.index.to_series(), words, terms.index, pd.Index(words.unique()))


def _in_rounds(targets: np.ndarray, sources: np.ndarray, turn: np.ndarray) -> list[np.ndarray]:
    """Edges in groups that can each be applied at once, in the order of their targets' `turn`.

    No group has a target twice.
    """
    edges = pd.DataFrame({"target": targets, "source": sources})
    groups = edges.groupby([turn[targets], edges.groupby("target").cumcount()]).indices
    return [np.array([targets[groups[key]], sources[groups[key]]]) for key in sorted(groups)]


def _passed_on(ufunc: np.ufunc, rounds: list[np.ndarray], scores: np.ndarray) -> np.ndarray:
    """Replace each edge's target by `ufunc(target, source)`, a group of edges at a time."""
    result = np.empty_like(scores)
    for start in range(0, len(scores), _SCORES_AT_ONCE):
        by_label = scores[start : start + _SCORES_AT_ONCE].T.copy()
        for targets, sources in rounds:
            by_label[targets] = ufunc(by_label.take(targets, 0), by_label.take(sources, 0))
        result[start : start + _SCORES_AT_ONCE] = by_label.T
    return result


@dataclass(frozen=True)
class Dag:
    """A directed acyclic graph of labels: `parents[child, parent]` is true for each edge."""

    parents: sparse.csr_array

    @classmethod
    def from_edges(cls, ids: pd.Index, edges: pd.DataFrame) -> Dag:
        """The graph on `ids` from a table of `child` and `parent`. Refuses a cycle."""
        parents = incidence(edges["child"], edges["parent"], ids, ids)
        _, component = connected_components(parents, connection="strong")
        cyclic = (np.bincount(component)[component] > 1) | parents.diagonal()
        if cyclic.any():
            members = ids[component == component[cyclic.argmax()]]
            raise Cycle(list(members))
        return cls(parents)

    def __len__(self) -> int:
        return int(self.parents.shape[0])

    @cached_property
    def depth(self) -> np.ndarray:
        """The number of edges on the longest path from each label to a root."""
        depth = np.zeros(len(self), dtype=np.int64)
        deeper = np.ones(len(self), dtype=bool)
        for _ in range(DEPTH.most + 1):
            deeper = self.parents @ deeper
            if not deeper.any():
                return depth
            depth += deeper
        raise OntotailError(f"the ontology is deeper than the limit of {DEPTH}")

    @cached_property
    def ancestors(self) -> sparse.csr_array:
        """Row `l` marks `l` and its ancestors, each once however many paths lead to it."""
        itself = closure = sparse.eye_array(len(self), dtype=bool, format="csr")
        for _ in range(self.depth.max(initial=0)):
            closure = itself + self.parents @ closure
            ANCESTORS.check(closure.nnz, "the ontology")
        return closure.sorted_indices()

    def propagate(self, labels: sparse.csr_array | np.ndarray) -> sparse.csr_array:
        """Give each instance (row) every ancestor of its labels."""
        return ((sparse.csr_array(labels) != 0) @ self.ancestors).sorted_indices()

    def edges_upwards(self) -> np.ndarray:
        """(child, parent) pairs, in an order that passes a value from leaves to roots in one go."""
        edges = np.column_stack(self.parents.nonzero())
        return edges[np.argsort(-self.depth[edges[:, 0]], kind="stable")]

    def raised_to_descendants(self, scores: np.ndarray) -> np.ndarray:
        """`scores` (instances x labels), where each label takes the highest at or below it."""
        return _passed_on(np.maximum, self._rounds[0], scores)

    def capped_by_ancestors(self, scores: np.ndarray) -> np.ndarray:
        """`scores` (instances x labels), where each label takes the lowest at or above it."""
        return _passed_on(np.minimum, self._rounds[1], scores)

    def consistent(self, scores: np.ndarray) -> np.ndarray:
        """The mean of the raised and the capped scores. Each keeps a child under its parents."""
        return (self.raised_to_descendants(scores) + self.capped_by_ancestors(scores)) / 2

    @cached_property
    def _rounds(self) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """The groups of edges for passing scores to parents, and those for passing to children."""
        child, parent = self.parents.nonzero()
        return _in_rounds(parent, child, -self.depth), _in_rounds(child, parent, self.depth)

    @cached_property
    def descendants(self) -> sparse.csr_array:
        return self.ancestors.T.tocsr()

    def with_all_parents(self, labels: sparse.csr_array) -> np.ndarray:
        """For each label, how many instances carry all of its parents."""
        needed, children = self.parents.sum(axis=1), self.parents.T.tocsr()
        counts = np.where(needed == 0, labels.shape[0], 0)
        for start in range(0, labels.shape[0], _ROWS_AT_ONCE):
            present = labels[start : start + _ROWS_AT_ONCE].astype(np.int32) @ children
            complete = present.indices[present.data == needed[present.indices]]
            counts += np.bincount(complete, minlength=len(self))
        return counts

    def information_accretion(self, positives: np.ndarray, eligible: np.ndarray) -> np.ndarray:
        """The bits that a label adds to its parents (Clark and Radivojac), smoothed by one.

        `eligible` is `with_all_parents`. A root has none: an instance is judged in a namespace
        only if it carries the root.
        """
        return np.where(self.depth > 0, np.log2((1 + eligible) / (1 + positives)), 0)


@dataclass(frozen=True)
class Ontology:
    """The terms in use, and the edges of every relation between them."""

    terms: pd.DataFrame  # indexed by id, sorted: name, namespace, former_ids
    edges: pd.DataFrame  # child, parent, relation

    def checked(self, path: Path, lines: Mapping[str, int]) -> Ontology:
        """Refuses a cycle of is_a, or too great a depth. `lines` are the terms' in the file."""
        try:
            _ = Dag.from_edges(self.terms.index, self.edges[self.edges["relation"] == "is_a"]).depth
        except OntotailError as error:
            line = lines[error.members[0]] if isinstance(error, Cycle) else None
            raise InputError(path, str(error), line) from None
        return self

    def edges_of(self, relations: Collection[str]) -> tuple[pd.DataFrame, dict[str, int]]:
        """The edges to propagate over, and how many of these relations were left out, by reason.

        As in go-basic, only is_a may leave a namespace: a function that is part of a process
        does not annotate its protein with that process.
        """
        edges = self.edges[self.edges["relation"].isin(relations)]
        child, parent = (self.terms.index.get_indexer(edges[end]) for end in ("child", "parent"))
        namespace, defined = pd.factorize(self.terms["namespace"])[0], parent >= 0
        crossing = defined & (namespace[child] != namespace[parent]) & (edges["relation"] != "is_a")
        dropped = {
            "parent is obsolete or not defined": int((~defined).sum()),
            "joins two namespaces": int(crossing.sum()),
        }
        return edges[defined & ~crossing], dropped
