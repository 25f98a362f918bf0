"""Every measure of one model on the test set."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from ontotail.dataset import Dataset, Scores
from ontotail.errors import OntotailError
from ontotail.formats.files import write_npz
from ontotail.metrics import binned, ranking
from ontotail.metrics.bootstrap import Measure, resample_weights
from ontotail.metrics.cafa import Cafa
from ontotail.metrics.calibration import calibration


@dataclass(frozen=True)
class Evaluation:
    per_label: np.ndarray  # `ranking.METRICS` x labels
    measures: list[Measure]

    def save(self, path: Path) -> None:
        columns = zip(Measure._fields, zip(*self.measures, strict=True), strict=True)
        write_npz(path, per_label=self.per_label, **{name: np.array(c) for name, c in columns})

    @classmethod
    def load(cls, path: Path) -> Evaluation:
        with np.load(path) as stored:
            rows = zip(*(stored[name] for name in Measure._fields), strict=True)
            return cls(stored["per_label"], [Measure(*row) for row in rows])


def evaluate(
    dataset: Dataset, scores: Scores, identity: np.ndarray, samples: int, seed: int
) -> Evaluation:
    """`identity` is each instance's to its nearest training instance, or 0."""
    if not ((scores.scores >= 0) & (scores.scores <= 1)).all():
        raise OntotailError("a model gave scores that are not between 0 and 1")
    test = dataset.rows("test")
    weights = resample_weights(len(test), samples, seed)
    truth, positives = dataset.truth[test], dataset.labels["train_positives"].to_numpy()
    # Terms past the vocabulary count in the CAFA metrics only.
    values = np.ascontiguousarray(scores.scores[:, : len(positives)])
    per_label = ranking.per_label(values, truth, weights)
    measures = [
        *binned.by_frequency(per_label, truth, positives, weights),
        *binned.pooled(values, truth, weights),
        *Cafa(dataset, "test", pd.Index(scores.labels)).measures(scores.scores, weights),
        *binned.by_identity(values, truth, positives, identity[test], weights),
        *calibration(values, truth, weights),
    ]
    return Evaluation(per_label[:, :, 0], measures)
