"""Kernel ridge regression where two instances are alike if trees put them in the same leaves.

The trees are extremely randomised (Geurts et al. 2006), and split to predict the label matrix's
leading singular vectors. So, unlike a cosine, this similarity ignores uninformative features.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from ontotail.dataset import Dataset
from ontotail.inputs import Inputs
from ontotail.methods.predictor import Job, Predictor
from ontotail.methods.transfer.kernel import DonorLabels, local_ridge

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
    def grown(cls, vectors: np.ndarray, carried: sparse.csr_array, seed: int) -> Self:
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

    def leaves(self, vectors: np.ndarray) -> np.ndarray:
        """Instances x trees: the leaf that each tree puts each instance in."""
        nodes = np.tile(self.roots, len(vectors))
        moving = np.arange(len(nodes))
        while len(moving):
            at = nodes[moving]
            right = vectors[moving // len(self.roots), self.feature[at]] > self.threshold[at]
            nodes[moving] = self.children[at, right.astype(int)]
            moving = moving[nodes[moving] != at]
        return nodes.reshape(len(vectors), len(self.roots))

    def occupied(self, leaves: np.ndarray) -> sparse.csr_array:
        """`leaves` as a boolean matrix of instances x nodes."""
        starts = np.arange(len(leaves) + 1) * len(self.roots)
        entries = np.ones(leaves.size, bool), leaves.ravel(), starts
        return sparse.csr_array(entries, (len(leaves), len(self.feature)))


class Forest(Predictor):
    DONOR_DATA = ("labels",)

    @classmethod
    def fit(cls, dataset: Dataset, job: Job) -> Self:
        self, truth = super().fit(dataset, job), dataset.truth[dataset.training_rows]
        self.arrays |= vars(Trees.grown(self.donors.inputs.vectors, truth, job.seed))
        self.adopt_donors()
        return self

    def adopt_donors(self) -> None:
        self.arrays["leaves"] = self._trees.leaves(self.donors.inputs.vectors)

    @property
    def width(self) -> int:
        return self.donors.vocabulary

    @cached_property
    def _trees(self) -> Trees:
        return Trees(**{name: values for name, values in self.arrays.items() if name != "leaves"})

    @cached_property
    def _parts(self) -> tuple[sparse.csr_array, DonorLabels]:
        """Nodes x donors, with 1 / (number of trees) at a donor's leaves; and donors' labels."""
        occupants = self._trees.occupied(self.arrays["leaves"]).T.tocsr() / len(self._trees.roots)
        return occupants, DonorLabels(self.donors.carried[:, : self.width])

    def score(self, inputs: Inputs) -> np.ndarray:
        (occupants, labels), trees = self._parts, self._trees
        similarity = (trees.occupied(trees.leaves(inputs.vectors)) @ occupants).toarray()
        return labels(local_ridge(inputs.hide_itself(similarity), self._among, _RIDGE))

    def _among(self, nearest: np.ndarray) -> np.ndarray:
        """The kernel among each query's nearest donors: the share of trees with a common leaf."""
        leaves = (np.ascontiguousarray(self.arrays["leaves"][rows].T) for rows in nearest)
        shared = [(own[:, None] == own[:, :, None]).sum(axis=0, dtype=np.uint8) for own in leaves]
        return np.array(shared) / len(self._trees.roots)
