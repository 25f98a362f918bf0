"""CAFA's naive baseline: every instance scores each term by its frequency in training."""

import numpy as np

from ontotail.dataset import HELD_OUT, Dataset
from ontotail.methods.job import Fitted, Job


def fit(dataset: Dataset, job: Job) -> Fitted:
    """A term's frequency is among the instances annotated in its namespace, as CAFA judges it."""
    terms = dataset.terms.loc[dataset.training_terms]
    training = dataset.carried(terms.index)[dataset.rows("train")]
    annotated = {
        namespace: (training @ (terms["namespace"] == namespace).to_numpy()).sum() or 1
        for namespace in terms["namespace"].unique()
    }
    frequency = (training.sum(axis=0) / terms["namespace"].map(annotated)).to_numpy(np.float32)
    return Fitted(
        {
            split: dataset.scores(
                split, np.tile(frequency, (len(dataset.rows(split)), 1)), terms.index
            )
            for split in HELD_OUT
        }
    )
