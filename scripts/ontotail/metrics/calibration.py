"""Whether scores can be read as probabilities."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
from scipy import sparse

from ontotail.metrics.bootstrap import Measure
from ontotail.scores import Blocks

TENTHS = 10


def calibration(
    blocks: Blocks, truth: sparse.csr_array, weights: np.ndarray, aspects: np.ndarray | None = None
) -> Iterator[Measure]:
    """Mean score and share of positives in each tenth of [0, 1], and expected calibration error.

    Nearly all pairs score under 0.1 and are negative, so the error is also given without them.
    With `aspects`, a number for each label, an instance counts only in those where it has a label.
    """
    totals = np.zeros((3, len(weights), TENTHS))
    rows = (zip(scores, truth[part].toarray(), strict=True) for part, scores in blocks)
    for row, (values, positive) in enumerate(chain.from_iterable(rows)):
        if aspects is not None:
            known = np.bincount(aspects, positive)[aspects] > 0
            values, positive = values[known], positive[known]
        tenth = np.minimum((values * TENTHS).astype(np.int64), TENTHS - 1)
        totals[:, row] = [np.bincount(tenth, summed, TENTHS) for summed in (None, values, positive)]
    pairs, predicted, observed = totals.transpose(0, 2, 1) @ weights
    size = truth.shape[1], len(weights)
    with np.errstate(invalid="ignore"):
        for name, first in (("all", 0), ("above 0.1", 1)):
            error = abs(predicted - observed)[first:].sum(axis=0) / pairs[first:].sum(axis=0)
            yield Measure("calibration", "", name, "ece", *size, error)
        for tenth in range(TENTHS):
            name = f"{tenth / TENTHS}-{(tenth + 1) / TENTHS}"
            for metric, total in (("predicted", predicted), ("observed", observed)):
                yield Measure("reliability", "", name, metric, *size, total[tenth] / pairs[tenth])
