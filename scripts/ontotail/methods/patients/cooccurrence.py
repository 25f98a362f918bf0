"""How much more often than by chance a label and another code are in one patient's record.

A training patient's record is here the history and the label window together. So a label is also
learnt from the patients who had it in their history, which the other models do not do.

    lift(code, label) = log (patients with both + 2) / (patients expected to have both + 2)
    score(patient, label) = sum of lift over the history's codes / sqrt(their number)

Only a low-rank approximation of the lifts is kept. That is small and quick to apply, and it does
not give the exact count of a pair, which may be one patient's.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ontotail.dataset import Dataset
from ontotail.shards import Shards, merged_rows

_MOST_CODES = 1024
_RANK = 64
_PSEUDOCOUNT = 2


class Cooccurrence(NamedTuple):
    codes: np.ndarray  # the commonest features, other than the labels' ancestors
    code_factors: np.ndarray  # codes x rank
    label_factors: np.ndarray  # rank x labels

    def scores(self, history: sparse.csr_array) -> np.ndarray:
        """Patients x labels, from patients x features."""
        present = history[:, self.codes]
        scale = np.sqrt(present.sum(axis=1).clip(min=1), dtype=np.float32)
        return (present @ self.code_factors / scale[:, None]) @ self.label_factors


def fit_cooccurrence(dataset: Dataset) -> Cooccurrence:
    labels, terms = dataset.donors.vocabulary, len(dataset.donors.terms)

    def records() -> Iterator[sparse.csr_array]:
        for shard, rows in Shards(dataset.folder).walk(dataset.rows("train")):
            history, window = merged_rows(shard.bags_of(rows), len(rows)), shard.truth[rows]
            window.resize(history.shape)  # the first features are the terms
            yield (history + window).astype(np.float32)

    patients = np.sum([record.sum(axis=0) for record in records()], axis=0)
    candidates = np.r_[:labels, terms : len(patients)]
    codes = candidates[np.argsort(-patients[candidates], kind="stable")[:_MOST_CODES]]
    together, partners = np.zeros((len(codes), labels), np.float32), np.zeros(labels)
    for record in records():
        carried = record[:, :labels]
        together += (record[:, codes].T @ carried).toarray()
        partners += (carried.sum(axis=1) - 1) @ carried
    return _factorised(codes, together, partners)


def _factorised(codes: np.ndarray, together: np.ndarray, partners: np.ndarray) -> Cooccurrence:
    """`together` is codes x labels. `partners` counts each label's pairs with other labels."""
    itself = np.flatnonzero(codes < len(partners)), codes[codes < len(partners)]
    together[itself] = 0
    shares = (partners / max(partners.sum(), 1)).astype(np.float32)
    expected = np.outer(together.sum(axis=1), shares)
    lift = np.log((together + _PSEUDOCOUNT) / (expected + _PSEUDOCOUNT))
    lift[itself] = 0
    # The leading left singular vectors are the last eigenvectors of lift x lift transposed.
    axes = np.linalg.eigh(lift @ lift.T)[1][:, -_RANK:]
    return Cooccurrence(codes, axes, axes.T @ lift)
