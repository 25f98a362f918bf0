"""A gradient-boosting baseline: one LightGBM model for each code, on the counts of all codes.

The trees of all codes are saved as one table of nodes. Scoring walks that table, since thousands of
LightGBM models would each have to be called for every block of patients.
"""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np
from numba import njit
from scipy import sparse
from scipy.special import expit, logit

from ontotail.dataset import Dataset
from ontotail.inputs import Inputs
from ontotail.methods.patients.sampling import CaseControl
from ontotail.methods.predictor import Job, Predictor
from ontotail.shards import merged_rows

_LEAF = -1  # in place of a feature
_FEWEST_NEGATIVES = 2000  # ten for each positive would give a rare code too few to grow trees


class Boosting(Predictor):
    # LightGBM's parameters, chosen on the validation patients of the UCI encounters.
    SETTINGS: ClassVar[Mapping[str, Any]] = {
        "num_iterations": 80,
        "learning_rate": 0.1,
        "num_leaves": 4,
        "lambda_l2": 10.0,
        "min_data_in_leaf": 5,
        "feature_fraction": 0.3,
        "max_positives": 500,
    }

    @classmethod
    def fit(cls, dataset: Dataset, job: Job) -> Self:
        self = super().fit(dataset, job)
        settings = {name: self.settings[name] for name in cls.SETTINGS} | {"seed": job.seed % 2**31}
        sample = CaseControl.draw(dataset, settings.pop("max_positives"), job.seed)

        def one(label: int) -> tuple[np.ndarray, float]:
            x, y = sample.of(label, _FEWEST_NEGATIVES)
            if y.all() or not y.any() or not x.nnz:
                return np.empty((0, 3), np.float32), sample.prior[label]
            # The bias undoes the sampling: the trees start from the sample's log-odds.
            return nodes_of(*boosted(x, y, settings)), sample.prior[label] - logit(y.mean())

        nodes, bias = zip(*sample.for_each_label(one), strict=True)
        starts = np.cumsum([0, *map(len, nodes)])
        self.arrays = {
            "nodes": np.vstack(nodes),
            "starts": starts,
            "bias": np.array(bias, np.float32),
        }
        return self

    @property
    def width(self) -> int:
        return self.donors.vocabulary

    def score(self, inputs: Inputs) -> np.ndarray:
        counts = merged_rows(inputs.bags, len(inputs), np.uint16).T.toarray(order="C")
        sums = leaf_sums(counts, self.arrays["nodes"], self.arrays["starts"])
        return expit(sums.T + self.arrays["bias"])


def boosted(
    x: sparse.csr_array, y: np.ndarray, settings: Mapping[str, Any]
) -> tuple[Any, np.ndarray]:
    """A LightGBM model, and the numbers of its features: those that some patient in `x` has."""
    import lightgbm  # `predict` needs no LightGBM

    features, columns = np.unique(x.indices, return_inverse=True)
    table = sparse.csr_matrix((x.data.astype(np.float32), columns, x.indptr))
    fixed = {"objective": "binary", "min_data_in_bin": 1, "verbosity": -1}
    repeatable = {"num_threads": 1, "deterministic": True, "force_row_wise": True}
    return lightgbm.train({**settings, **fixed, **repeatable}, lightgbm.Dataset(table, y)), features


def nodes_of(model: Any, features: np.ndarray) -> np.ndarray:
    """The nodes depth first, as rows of feature, threshold or leaf value, and subtree size."""

    def rows(node: Mapping[str, Any]) -> list[tuple[float, float, int]]:
        if "leaf_value" in node:
            return [(_LEAF, node["leaf_value"], 1)]
        below = rows(node["left_child"]) + rows(node["right_child"])
        return [(features[node["split_feature"]], node["threshold"], 1 + len(below)), *below]

    trees = (tree["tree_structure"] for tree in model.dump_model()["tree_info"])
    return np.array([row for tree in trees for row in rows(tree)], np.float32).reshape(-1, 3)


@njit(cache=True)
def leaf_sums(counts: np.ndarray, nodes: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Labels x patients, from `counts`, which is features x patients."""
    sums = np.zeros((len(starts) - 1, counts.shape[1]), np.float32)
    for label in range(len(sums)):
        root = starts[label]
        while root < starts[label + 1]:
            for patient in range(counts.shape[1]):
                node = root
                while nodes[node, 0] != _LEAF:
                    above = counts[int(nodes[node, 0]), patient] > nodes[node, 1]
                    node += 1 + (int(nodes[node + 1, 2]) if above else 0)
                sums[label, patient] += nodes[node, 1]
            root += int(nodes[root, 2])
    return sums
