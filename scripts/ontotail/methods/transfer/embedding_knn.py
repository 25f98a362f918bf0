"""Nearest neighbours in embedding space, after goPredSim and FANTASIA."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from ontotail.inputs import Inputs, unit_length
from ontotail.methods.tuning import Tuned


class Neighbours(Tuned):
    """A vote of the k nearest by cosine, each weighted by exp(similarity / temperature)."""

    GRID: ClassVar = {"neighbours": (100, 30, 10, 3, 1), "temperature": (0.3, 0.1, 0.03)}
    DONOR_DATA = ("labels", "vectors")

    @cached_property
    def _donor_vectors(self) -> np.ndarray:
        return unit_length(self.donors.inputs.vectors)

    def score_with(
        self, inputs: Inputs, members: Mapping[str, np.ndarray], setting: Mapping[str, Any]
    ) -> np.ndarray:
        cosines = inputs.hide_itself(unit_length(inputs.vectors) @ self._donor_vectors.T, -np.inf)
        size = min(setting["neighbours"], len(self.donors))
        nearest = np.argpartition(-cosines, size - 1, axis=1)[:, :size]
        similarity = np.take_along_axis(cosines, nearest, axis=1)
        weight = np.exp((similarity - similarity.max(axis=1)[:, None]) / setting["temperature"])
        entries = weight.ravel(), nearest.ravel(), np.arange(len(inputs) + 1) * size
        return self.donors.share(sparse.csr_array(entries, cosines.shape))
