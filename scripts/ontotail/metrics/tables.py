"""The result tables of one run, and their mean over seeds."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from ontotail.dataset import Dataset
from ontotail.metrics.bootstrap import Measure, interval
from ontotail.metrics.evaluation import Evaluation
from ontotail.metrics.ranking import METRICS

_ESTIMATE = ["value", "low", "high"]
_COUNTS = ["labels", "instances"]
_COMMON = ["model", "bin", "metric", *_ESTIMATE, "labels"]
_FURTHER = {
    "cafa": ["instances", "namespace"],
    "organisms": ["instances", "namespace"],
    "identity": ["instances"],
    "calls": ["instances"],
}
_KEYS = list(Measure._fields[:-1])
_UNBOUNDED = ("smin", "inconsistent", "time_limit_hits")


def estimates(models: Mapping[str, Iterable[Measure]]) -> pd.DataFrame:
    """A row for each model and measure, with its value and its 95% interval."""
    table = pd.DataFrame(
        [
            (model, *measure[:-1], *interval(measure.samples))
            for model, measures in models.items()
            for measure in measures
        ],
        columns=["model", *_KEYS, *_ESTIMATE],
    )
    ceiling = np.where(table["metric"].isin(_UNBOUNDED), np.inf, 1)
    table[_ESTIMATE] = table[_ESTIMATE].clip(0, ceiling, axis=0)
    return table


def long_form(estimated: pd.DataFrame, name: str) -> pd.DataFrame:
    return estimated.loc[estimated["table"] == name, _COMMON + _FURTHER.get(name, [])]


def result_tables(dataset: Dataset, models: Mapping[str, Evaluation]) -> dict[str, pd.DataFrame]:
    """A table for each kind of measure, and the tables `differences` and `terms`.

    `differences` holds each model minus each earlier one, and `terms` each label's own figures.
    """
    estimated = estimates({model: evaluation.measures for model, evaluation in models.items()})
    differences = pd.DataFrame(
        [
            (model, baseline, *ours[:-1], *interval(ours.samples - theirs.samples))
            for baseline, model in combinations(models, 2)
            for ours, theirs in zip(models[model].measures, models[baseline].measures, strict=True)
            if ours.table != "reliability"
        ],
        columns=["model", "baseline", *_KEYS, *_ESTIMATE],
    )
    terms = dataset.labels.assign(
        test_positives=dataset.truth[dataset.rows("test")].sum(axis=0),
        **{
            f"{model}_{metric}": values
            for model, evaluation in models.items()
            for metric, values in zip(METRICS, evaluation.per_label, strict=True)
        },
    )
    names = ["cafa", "organisms", *estimated["table"].unique()]  # the first two may be empty
    tables = {name: long_form(estimated, name) for name in names}
    return tables | {"differences": differences, "terms": terms.reset_index()}


def across_seeds(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """The mean of one table over seeds. `low` and `high` become the lowest and highest seed."""
    table = pd.concat(tables, ignore_index=True)
    if "value" not in table:
        terms = table.groupby(["id", "name", "namespace"])
        return terms.mean().assign(seeds=terms.size()).reset_index()
    counts = [name for name in _COUNTS if name in table]
    groups = table.groupby([name for name in table if name not in _ESTIMATE + counts], sort=False)
    summary = groups["value"].agg(value="mean", low="min", high="max", sd="std", seeds="count")
    summary[counts] = groups[counts].mean().round().astype(int)
    return summary.reset_index()[[*table, "sd", "seeds"]]
