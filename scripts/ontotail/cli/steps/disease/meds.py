"""Write one model's scores of the test patients, with their true labels, in MEDS's form."""

import argparse

import numpy as np
import pandas as pd

from ontotail.cli.steps.common import paths
from ontotail.dataset import Dataset
from ontotail.scores import open_scores
from ontotail.tasks.disease.meds_predictions import meds_table, write_meds


def arguments(parser: argparse.ArgumentParser) -> None:
    paths(parser, "timelines", many=True)
    paths(parser, "dataset", "scores", "predictions")


def run(args: argparse.Namespace) -> None:
    dataset, scores = Dataset.load(args.dataset), open_scores(args.scores)
    shards = map(np.load, args.timelines)
    dates = pd.concat(pd.Series(x["index_dates"], pd.Index(x["ids"], dtype=str)) for x in shards)
    dates, truth = dates[scores.ids], dataset.truth[dataset.rows("test")].tocsc()
    tables = (
        meds_table(dates, dataset.labels.index[labels], values, truth[:, labels].toarray())
        for labels, values in scores.by_labels(len(dataset.labels))
    )
    write_meds(args.predictions, tables)
