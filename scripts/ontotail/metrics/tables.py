"""The result tables of one run, and their mean over seeds."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from ontotail.dataset import Dataset
from ontotail.metrics.bootstrap import BINS, Evaluation, interval
from ontotail.metrics.ranking import METRICS

_VALUES = ["value", "low", "high", "labels"]


def result_tables(dataset: Dataset, models: Mapping[str, Evaluation]) -> dict[str, pd.DataFrame]:
    """`binned`, `micro`, `differences` (each model minus each earlier one) and `terms`."""
    series = {model: _series(evaluation) for model, evaluation in models.items()}
    estimates = pd.DataFrame(
        [
            (model, *key, *interval(samples), labels)
            for model in models
            for key, (samples, labels) in series[model].items()
        ],
        columns=["model", "bin", "metric", *_VALUES],
    )
    differences = pd.DataFrame(
        [
            (model, baseline, *key, *interval(samples - series[baseline][key][0], floor=-1), labels)
            for baseline, model in combinations(models, 2)
            for key, (samples, labels) in series[model].items()
        ],
        columns=["model", "baseline", "bin", "metric", *_VALUES],
    )
    terms = dataset.labels.assign(
        test_positives=dataset.truth[dataset.rows("test")].sum(axis=0),
        **{
            f"{model}_{metric}": values
            for model, evaluation in models.items()
            for metric, values in zip(METRICS, evaluation.per_label, strict=True)
        },
    )
    return {
        "binned": estimates[estimates["bin"] != "micro"],
        "micro": estimates[estimates["bin"] == "micro"],
        "differences": differences,
        "terms": terms.reset_index(),
    }


def _series(evaluation: Evaluation) -> dict[tuple[str, str], tuple[np.ndarray, int]]:
    """For each bin and metric, its bootstrap samples and how many labels they cover."""
    samples = np.concatenate([evaluation.binned, evaluation.micro[:, None]], axis=1)
    labels = [*evaluation.scored, evaluation.per_label.shape[1]]
    return {
        (name, metric): (samples[m, b], labels[b])
        for b, name in enumerate([*BINS, "micro"])
        for m, metric in enumerate(METRICS)
    }


def across_seeds(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """The mean of one table over seeds. `low` and `high` become the lowest and highest seed."""
    table = pd.concat(tables, ignore_index=True)
    if "value" not in table:
        terms = table.groupby(["id", "name", "namespace"])
        return terms.mean().assign(seeds=terms.size()).reset_index()
    keys = [name for name in table if name not in _VALUES]
    summary = table.groupby(keys, sort=False).agg(
        value=("value", "mean"),
        low=("value", "min"),
        high=("value", "max"),
        labels=("labels", "mean"),
        sd=("value", "std"),
        seeds=("value", "count"),
    )
    return summary.assign(labels=summary["labels"].round().astype(int)).reset_index()
