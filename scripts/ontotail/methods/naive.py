"""CAFA's naive baseline: every instance scores each term by its frequency in training."""

from typing import Self

import numpy as np

from ontotail.dataset import Dataset
from ontotail.inputs import Inputs
from ontotail.methods.predictor import Job, Predictor


class Naive(Predictor):
    @classmethod
    def fit(cls, dataset: Dataset, job: Job) -> Self:
        """A term's frequency is among the instances annotated in its namespace, as in CAFA."""
        self, namespaces = super().fit(dataset, job), dataset.donors.terms["namespace"]
        training = dataset.carried(namespaces.index)[dataset.rows("train")]
        annotated = {
            namespace: (training @ (namespaces == namespace).to_numpy()).sum() or 1
            for namespace in namespaces.unique()
        }
        frequency = training.sum(axis=0) / namespaces.map(annotated)
        self.arrays["frequency"] = frequency.to_numpy(np.float32)
        return self

    @property
    def width(self) -> int:
        return len(self.arrays["frequency"])

    def score(self, inputs: Inputs) -> np.ndarray:
        return np.tile(self.arrays["frequency"], (len(inputs), 1))
