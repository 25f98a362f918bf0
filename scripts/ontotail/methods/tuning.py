"""Choosing a method's few settings on validation data."""

from collections.abc import Callable, Mapping, Sequence
from itertools import product

import numpy as np
import pandas as pd

from ontotail.dataset import HELD_OUT, Dataset
from ontotail.methods.job import Fitted
from ontotail.metrics.cafa import Cafa


def tuned(
    dataset: Dataset, score: Callable[..., np.ndarray], grid: Mapping[str, Sequence[float]]
) -> Fitted:
    """`score(split, **setting)` with, in each namespace, the setting of the best validation Fmax.

    That is the measure that the rivals were built for. `score` gives `dataset.training_terms`.
    A namespace with no validation label takes the first setting.
    """
    terms = dataset.training_terms
    cafa = Cafa(dataset, dataset.rows("valid"), terms)
    settings = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    fmax = pd.DataFrame([cafa.fmax(score("valid", **setting)) for setting in settings])
    namespace = dataset.terms.loc[terms, "namespace"]
    best = fmax.reindex(columns=namespace.unique(), fill_value=0).idxmax()
    choice = namespace.map(best).to_numpy()
    scores = {}
    for split in HELD_OUT:
        values = np.empty((len(dataset.rows(split)), len(terms)), np.float32)
        for chosen in best.unique():
            np.copyto(values, score(split, **settings[chosen]), where=choice == chosen)
        scores[split] = dataset.scores(split, values, terms)
    return Fitted(scores, {"tuned": {name: settings[chosen] for name, chosen in best.items()}})
