"""Choosing a method's few settings on validation data."""

from collections.abc import Callable, Mapping, Sequence
from itertools import product

import numpy as np
import pandas as pd

from ontotail.dataset import HELD_OUT, Dataset
from ontotail.methods.job import Fitted, Job
from ontotail.metrics.cafa import Cafa


def tuned(
    dataset: Dataset,
    job: Job,
    score: Callable[..., np.ndarray],
    grid: Mapping[str, Sequence[float]],
) -> Fitted:
    """`score(split, **setting)` with, in each namespace, the setting of the best validation Fmax.

    That is the measure that the rivals were built for. `score` gives `dataset.training_terms`.
    A namespace with no validation label takes the first setting.
    """
    terms = dataset.training_terms
    namespace = dataset.terms.loc[terms, "namespace"]
    settings = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    if job.earlier:
        best = pd.Series(job.earlier["tuned"]).map(settings.index)
    else:
        cafa = Cafa(dataset, dataset.rows("valid"), terms)
        fmax = pd.DataFrame([cafa.fmax(score("valid", **setting)) for setting in settings])
        best = fmax.reindex(columns=namespace.unique(), fill_value=0).idxmax()
    choice = namespace.map(best).fillna(best.iloc[0]).to_numpy()
    scores = {}
    for split in HELD_OUT:
        values = np.empty((len(dataset.rows(split)), len(terms)), np.float32)
        for chosen in best.unique():
            np.copyto(values, score(split, **settings[chosen]), where=choice == chosen)
        scores[split] = dataset.scores(split, values, terms)
    return Fitted(scores, {"tuned": {name: settings[chosen] for name, chosen in best.items()}})
