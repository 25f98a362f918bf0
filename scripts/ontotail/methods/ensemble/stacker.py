"""The ensemble's two fitted stages. All terms share each, so a rare one borrows from the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit, logit

from ontotail.methods.donors import Donors, Queries
from ontotail.methods.ensemble.evidence import Evidence, Features


@dataclass(frozen=True)
class Stacker:
    """A network with one hidden layer, from `Evidence` to log-odds."""

    # Each with the range that it was fitted on. A related proteome has far closer hits than a
    # protein has in its own, and a network's answer out there is arbitrary.
    features: dict[str, list[float]]
    hidden_weights: list[list[float]]  # features x hidden
    hidden_bias: list[float]
    weights: list[float]
    bias: float

    def __call__(self, evidence: Features) -> np.ndarray:
        seen = (evidence[name].clip(low, high) for name, (low, high) in self.features.items())
        columns = np.broadcast_arrays(*seen, np.float32(1))
        first = np.array([*self.hidden_weights, self.hidden_bias], np.float32).T
        second = np.array(self.weights, np.float32)
        # An instance at a time, which stays in the CPU's cache.
        hidden = (first @ np.array(rows) for rows in zip(*columns, strict=True))
        return (
            np.array([second @ np.maximum(values, 0, out=values) for values in hidden]) + self.bias
        )


class Ensemble:
    """The donors' evidence, stacked, then blended with the members by logistic regression."""

    def __init__(self, donors: Donors, stacker: dict[str, Any]) -> None:
        self._dag, self._carriers = donors.dag, donors.carried.sum(axis=0)
        self._evidence, self._stacker = Evidence(donors), Stacker(**stacker)

    def stacked(self, queries: Queries) -> np.ndarray:
        return self._stacker(self._evidence(queries))

    def inputs(self, stacked: np.ndarray, members: Sequence[np.ndarray]) -> np.ndarray:
        """Inputs x instances x terms: each log-odds, alone and times the term's frequency.

        A member knows the vocabulary only. For a rarer term, the stacker stands in for it.
        """
        opinions = [stacked, *(stacked.copy() for _ in members), np.ones_like(stacked)]
        for opinion, scores in zip(opinions[1:], members, strict=False):
            opinion[:, : scores.shape[1]] = logit(scores.clip(1e-11, 1 - 1e-6))
        frequency = np.log(self._carriers.clip(min=1) / 50, dtype=np.float32) / 2
        return np.array([*opinions, *(opinion * frequency for opinion in opinions)])

    def scores(self, inputs: np.ndarray, blend: np.ndarray) -> np.ndarray:
        """`blend` holds the weights of the `inputs`, for all instances or for each."""
        weights = np.broadcast_to(blend.astype(np.float32), (inputs.shape[1], len(inputs)))
        raw = expit(np.einsum("ipt,pi->pt", inputs, weights))
        # Each of these keeps a child at or under its parents, and so does their mean.
        return (self._dag.raised_to_descendants(raw) + self._dag.capped_by_ancestors(raw)) / 2
