"""The training patients of a baseline that fits one model for each code.

Each model sees its code's carriers, up to a limit, and a sample of the others. So the work for one
code does not grow with the number of patients.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from scipy import sparse
from scipy.special import logit

from ontotail.dataset import Dataset
from ontotail.shards import Shards, merged_rows

NEGATIVES = 10  # for each positive
_POOL = 30_000  # random training patients, from whom all models draw their negatives

T = TypeVar("T")


@dataclass(frozen=True)
class CaseControl:
    counts: sparse.csr_array  # some patients x features: the days with each code
    carriers: sparse.csc_array  # those patients x labels: who may be drawn as a positive
    pool: np.ndarray  # the rows that are a random sample of training patients, for the controls
    prior: np.ndarray  # each label's log-odds among all training patients
    most_cases: int
    seed: int

    @classmethod
    def draw(cls, dataset: Dataset, most_cases: int, seed: int) -> CaseControl:
        """The pool, and about `most_cases` carriers of each label."""
        rows, positives = dataset.rows("train"), dataset.labels["train_positives"].to_numpy()
        rng, parts = np.random.default_rng(seed), []
        for shard, places in Shards(dataset.folder).walk(rows):
            truth = shard.truth[places][:, : len(positives)].tocoo()
            drawn = rng.random(truth.nnz) < most_cases / positives[truth.col]
            pooled = rng.random(len(places)) < _POOL / len(rows)
            kept = np.union1d(truth.row[drawn], np.flatnonzero(pooled))
            # A carrier who was drawn for another label would not be a random one for this.
            truth.data = drawn | pooled[truth.row]
            truth.eliminate_zeros()
            counts = merged_rows(shard.bags_of(places[kept]), len(kept), np.uint16).copy()
            parts.append((counts, truth.tocsr()[kept], pooled[kept]))
        counts, labels, pool = zip(*parts, strict=True)
        prior = logit((positives + 0.5) / (len(rows) + 1))
        in_pool = np.flatnonzero(np.concatenate(pool))
        carriers = sparse.vstack(labels, "csc")
        return cls(sparse.vstack(counts), carriers, in_pool, prior, most_cases, seed)

    def of(self, label: int, fewest_negatives: int = 0) -> tuple[sparse.csr_array, np.ndarray]:
        """One label's sample, as patients x features, and which of them are positive."""
        rng, starts = np.random.default_rng([self.seed, label]), self.carriers.indptr
        found = self.carriers.indices[starts[label] : starts[label + 1]]
        cases = rng.permutation(found)[: self.most_cases]
        controls = rng.permutation(self.pool[~np.isin(self.pool, found, kind="table")])
        rows = np.concatenate([cases, controls[: max(NEGATIVES * len(cases), fewest_negatives)]])
        return self.counts[rows], np.arange(len(rows)) < len(cases)

    def for_each_label(self, fit: Callable[[int], T]) -> list[T]:
        """Call `fit` with each label's number, on as many threads as the job has."""
        with ThreadPoolExecutor(int(os.environ.get("OMP_NUM_THREADS", 1))) as threads:
            return list(threads.map(fit, range(len(self.prior))))
