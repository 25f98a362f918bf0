"""Reimplementations of two published blends of a homology vote and a network."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from ontotail.inputs import Inputs
from ontotail.methods.tuning import Tuned

_BEST_HITS = 5  # their mean identity says how far homology can be trusted


class DeepGoPlus(Tuned):
    """Kulmanov and Hoehndorf: the network has a fixed weight."""

    GRID: ClassVar = {"network_weight": (0.5, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8, 0.9)}

    def score_with(
        self, inputs: Inputs, members: Mapping[str, np.ndarray], setting: Mapping[str, Any]
    ) -> np.ndarray:
        return _blend(members["vote"], members["flat"], setting["network_weight"])


class InterLabelGo(Tuned):
    """The network's weight is a + (1 - a) exp(-k x the identity of the best hits)."""

    GRID: ClassVar = {"a": (0.35, 0.1, 0.25, 0.45, 0.6), "k": (3, 1.5, 5, 10, 20)}

    def score_with(
        self, inputs: Inputs, members: Mapping[str, np.ndarray], setting: Mapping[str, Any]
    ) -> np.ndarray:
        best = inputs.hits.groupby("query").head(_BEST_HITS).groupby("query")["identity"].mean()
        identity = best.reindex(range(len(inputs)), fill_value=0).to_numpy()[:, None]
        weight = setting["a"] + (1 - setting["a"]) * np.exp(-setting["k"] * identity)
        return _blend(members["identity_vote"], members["mlp_ranking"], weight)


def _blend(vote: np.ndarray, network: np.ndarray, network_weight: float | np.ndarray) -> np.ndarray:
    """The network knows the vocabulary only; rarer terms get the vote's part alone."""
    weight = np.asarray(network_weight, dtype=np.float32)
    blended = (1 - weight) * vote
    blended[:, : network.shape[1]] += weight * network
    return np.minimum(blended, 1, out=blended)
