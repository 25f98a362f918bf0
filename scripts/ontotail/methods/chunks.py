"""Scoring a few instances at a time, so that what a method holds beside its scores stays small."""

from collections.abc import Callable, Iterator

import numpy as np

from ontotail.dataset import HELD_OUT, Dataset, Scores

_AT_ONCE = 64


def parts(instances: int) -> Iterator[slice]:
    return (slice(start, start + _AT_ONCE) for start in range(0, instances, _AT_ONCE))


def score_in_chunks(
    dataset: Dataset, score: Callable[[str, slice], np.ndarray]
) -> dict[str, Scores]:
    """`score(split, part)` gives that part of the split's rows, for `dataset.training_terms`."""
    scores = {}
    for split in HELD_OUT:
        values = np.empty((len(dataset.rows(split)), len(dataset.training_terms)), np.float32)
        for part in parts(len(values)):
            values[part] = score(split, part)
        scores[split] = dataset.scores(split, values, dataset.training_terms)
    return scores
