"""Votes of alignment hits: a term scores the weighted share of the hits that carry it."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from ontotail.inputs import Inputs, hit_matrix
from ontotail.methods.tuning import Tuned


class Vote(Tuned):
    """`vote` weighs a hit by bit score, as DeepGOPlus does.

    `identity_vote` multiplies that by the hit's identity, as InterLabelGO+ does.
    """

    GRID: ClassVar = {"max_evalue": (10, 0.1, 0.001), "max_hits": (250, 50, 10)}

    def score_with(
        self, inputs: Inputs, members: Mapping[str, np.ndarray], setting: Mapping[str, Any]
    ) -> np.ndarray:
        hits = inputs.hits.groupby("query").head(setting["max_hits"])
        hits = hits[hits["evalue"] <= setting["max_evalue"]]
        weights = hits["bitscore"] * (hits["identity"] if self.name == "identity_vote" else 1)
        return self.donors.share(hit_matrix(hits, weights, (len(inputs), len(self.donors))))
