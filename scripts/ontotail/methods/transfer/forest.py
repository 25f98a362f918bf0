"""Kernel ridge regression where two instances are alike if trees put them in the same leaves.

The trees are extremely randomised (Geurts et al. 2006), and split to predict the labels' main
components. So this similarity ignores the features that say nothing, as a cosine cannot.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ontotail.dataset import HELD_OUT, Dataset
from ontotail.methods.donors import AT_ONCE
from ontotail.methods.job import Fitted, Job
from ontotail.methods.transfer.kernel import Targets, local_ridge

# Chosen on the validation files of the yeast benchmarks.
_TREES = 200  # under 256, since they are counted in bytes
_LEAF = 4
_COMPONENTS = 24
_SHARE = 0.3  # of the features is tried at each split
_RIDGE = 0.5

_MOST_ROWS, _MOST_TRIED = 20_000, 200  # these bound the time that growing takes


@dataclass(frozen=True)
class Trees:
    """All trees' nodes, end to end. A leaf is both of its own children."""

    roots: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    children: np.ndarray  # nodes x (left, right)

    @classmethod
    def grown(cls, vectors: np.ndarray, carried: sparse.csr_array, seed: int) -> Trees:
        from sklearn.ensemble import ExtraTreesRegressor  # `predict` needs no scikit-learn
        from sklearn.utils.extmath import randomized_svd

        rows = np.random.default_rng(seed).permutation(len(vectors))[:_MOST_ROWS]
        left, sizes, _ = randomized_svd(carried[rows].astype("f"), _COMPONENTS, random_state=seed)
        tried = int(np.clip(_SHARE * vectors.shape[1], 1, _MOST_TRIED))
        forest = ExtraTreesRegressor(
            _TREES, max_features=tried, min_samples_leaf=_LEAF, random_state=seed
        )
        trees = [tree.tree_ for tree in forest.fit(vectors[rows], (left * sizes).squeeze())]
        counts = [tree.node_count for tree in trees]
        roots = np.cumsum(counts) - counts
        children = np.hstack([[tree.children_left, tree.children_right] for tree in trees])
        children = np.where(children < 0, range(sum(counts)), children + roots.repeat(counts))
        feature = np.concatenate([tree.feature for tree in trees]).clip(min=0)
        threshold = np.concatenate([tree.threshold for tree in trees])
        return cls(roots, feature.astype(np.int32), threshold, children.T.astype(np.int32))

    def leaves(self, vectors: np.ndarray) -> sparse.csr_array:
        """Instances x nodes: the leaf that each tree puts each instance in."""
        nodes = np.tile(self.roots, len(vectors))
        moving = np.arange(len(nodes))
        while len(moving):
            at = nodes[moving]
            right = vectors[moving // len(self.roots), self.feature[at]] > self.threshold[at]
            nodes[moving] = self.children[at, right.astype(int)]
            moving = moving[nodes[moving] != at]
        entries = np.ones(len(nodes), bool), nodes
        starts = np.arange(len(vectors) + 1) * len(self.roots)
        return sparse.csr_array((*entries, starts), (len(vectors), len(self.feature)))


class Forest:
    def __init__(self, trees: Trees, leaves: sparse.csr_array, carried: sparse.csr_array) -> None:
        """`leaves` and `carried` are the donors'."""
        self._trees, self._terms = trees, Targets(carried)
        self._members = leaves.T.tocsr() / len(trees.roots)
        self._by_tree = leaves.indices.reshape(-1, len(trees.roots)).T

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        similarity = (self._trees.leaves(vectors) @ self._members).toarray()
        return self._terms(local_ridge(similarity, self._among, _RIDGE))

    def _among(self, nearest: np.ndarray) -> np.ndarray:
        leaves = (np.ascontiguousarray(self._by_tree[:, rows]) for rows in nearest)
        shared = [(own[:, None] == own[:, :, None]).sum(axis=0, dtype=np.uint8) for own in leaves]
        return np.array(shared) / len(self._by_tree)


def of_training_set(dataset: Dataset, seed: int) -> tuple[Trees, sparse.csr_array]:
    """The trees, and the donors' leaves."""
    vectors = np.load(dataset.folder / "embeddings.npy")[dataset.training_rows]
    trees = Trees.grown(vectors, dataset.truth[dataset.training_rows], seed)
    return trees, trees.leaves(vectors)


def fit(dataset: Dataset, job: Job) -> Fitted:
    forest = Forest(*of_training_set(dataset, job.seed), dataset.truth[dataset.training_rows])
    vectors, scores = np.load(dataset.folder / "embeddings.npy"), {}
    for split in HELD_OUT:
        rows = dataset.rows(split)
        values = np.empty((len(rows), len(dataset.labels)), np.float32)
        for start in range(0, len(rows), AT_ONCE):
            values[start : start + AT_ONCE] = forest(vectors[rows[start : start + AT_ONCE]])
        scores[split] = dataset.scores(split, values)
    return Fitted(scores)
