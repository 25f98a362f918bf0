"""The training instances as a source of labels, and the instances that are scored against them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from ontotail.dataset import HELD_OUT, REFERENCE, Dataset
from ontotail.methods.transfer.alignments import among, load_hits
from ontotail.ontology import Dag
from ontotail.scores import Scores

AT_ONCE = 64


@dataclass(frozen=True)
class Queries:
    """Instances to score."""

    rows: np.ndarray  # where each lies in the whole that these are a part of
    hits: pd.DataFrame  # by query, best first: `query` is a place in `rows`, `subject` a donor
    vectors: np.ndarray  # one row each

    def __len__(self) -> int:
        return len(self.rows)

    def subset(self, rows: np.ndarray) -> Queries:
        return Queries(rows, among(self.hits, "query", rows), self.vectors[rows])

    def against(self, donors: np.ndarray) -> Queries:
        """With the hits to these donors only."""
        return replace(self, hits=among(self.hits, "subject", donors))

    def parts(self) -> Iterator[Queries]:
        """A few at a time, so that what a method holds beside its scores stays small."""
        for start in range(0, len(self), AT_ONCE):
            yield self.subset(np.arange(start, min(start + AT_ONCE, len(self))))


@dataclass(frozen=True)
class Donors:
    instances: pd.DataFrame  # by id, sorted: whether it is from a reference
    terms: pd.DataFrame  # by id, in the order of the scores: name, namespace, train_positives
    edges: pd.DataFrame  # child, parent, relation
    carried: sparse.csr_array  # donors x terms
    inputs: Queries  # their own vectors, and their hits to each other

    def __len__(self) -> int:
        return len(self.instances)

    @cached_property
    def dag(self) -> Dag:
        return Dag.from_edges(self.terms.index, self.edges)

    def holding_out(self, rows: np.ndarray) -> tuple[Donors, Queries]:
        """The other donors, and these `rows` as queries to them."""
        rest = np.setdiff1d(np.arange(len(self)), rows)
        inputs = self.inputs.against(rest)
        others = replace(
            self,
            instances=self.instances.iloc[rest],
            carried=self.carried[rest],
            inputs=inputs.subset(rest),
        )
        return others, inputs.subset(rows)


def donors_and_queries(
    dataset: Dataset, terms: pd.Index, vectors: np.ndarray
) -> tuple[Donors, dict[str, Queries]]:
    """The training set, and each held-out set. `vectors` has a row for every instance."""
    training = dataset.training_rows
    everything = Queries(np.arange(len(vectors)), load_hits(dataset), vectors).against(training)
    donors = Donors(
        (dataset.instances["split"].iloc[training] == REFERENCE).to_frame("reference"),
        dataset.terms.loc[terms, ["name", "namespace", "train_positives"]],
        dataset.edges[dataset.edges["child"].isin(terms)],
        dataset.carried(terms)[training],
        everything.subset(training),
    )
    return donors, {split: everything.subset(dataset.rows(split)) for split in HELD_OUT}


def score_in_parts(
    dataset: Dataset, queries: dict[str, Queries], score: Callable[[str, Queries], np.ndarray]
) -> dict[str, Scores]:
    """`score(split, part)` gives a part of the split's scores for `dataset.training_terms`."""
    scores = {}
    for split, whole in queries.items():
        values = np.empty((len(whole), len(dataset.training_terms)), np.float32)
        for part in whole.parts():
            values[part.rows] = score(split, part)
        scores[split] = dataset.scores(split, values, dataset.training_terms)
    return scores
