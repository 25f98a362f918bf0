"""A network as a `Predictor`."""

from functools import cached_property
from typing import Self

import numpy as np
import torch

from ontotail.dataset import Dataset
from ontotail.inputs import Inputs
from ontotail.methods.neural.devices import choose_device
from ontotail.methods.neural.heads import Counts, Truth
from ontotail.methods.neural.network import Batch, Examples, Network
from ontotail.methods.neural.training import train
from ontotail.methods.predictor import Job, Predictor
from ontotail.ontology import Dag


class Neural(Predictor):
    """A subclass says how its network is built, and how data are fed to it."""

    def build(self, truth: Truth) -> Network:
        """With fresh weights. `truth` is of the training set, and sets the head's biases."""
        raise NotImplementedError

    def untrained(self, truth: Truth) -> Network:
        """The network as training starts from it."""
        return self.build(truth)

    def examples(self, dataset: Dataset) -> tuple[Examples, Truth]:
        """What the network trains on, and the argument of `build`."""
        raise NotImplementedError

    def batch(self, inputs: Inputs) -> Batch:
        raise NotImplementedError

    @classmethod
    def fit(cls, dataset: Dataset, job: Job) -> Self:
        self = super().fit(dataset, job)
        self.device = job.settings["device"]
        examples, truth = self.examples(dataset)
        torch.manual_seed(job.seed)
        network = self.untrained(truth)
        self.state |= train(network, examples, dataset, job)
        self.arrays = {name: values.cpu().numpy() for name, values in network.state_dict().items()}
        return self

    @property
    def width(self) -> int:
        return self.donors.vocabulary

    @cached_property
    def dag(self) -> Dag:
        return Dag.from_edges(self.donors.terms.index[: self.width], self.donors.edges)

    @cached_property
    def network(self) -> Network:
        network = self.build(Counts(np.zeros(self.width), np.zeros(self.width), 0))
        network.load_state_dict({name: torch.tensor(x) for name, x in self.arrays.items()})
        return network.to(choose_device(self.device)).eval()

    def score(self, inputs: Inputs) -> np.ndarray:
        with torch.no_grad():
            return np.asarray(self.network(self.batch(inputs)).cpu())
