"""The paper's baseline: a protein scores 1 for its neighbour's terms and 0 for the rest."""

import numpy as np
from scipy import sparse

from ontotail.donors import Donors
from ontotail.inputs import Inputs, hit_matrix
from ontotail.methods.predictor import Predictor


def neighbour_labels(inputs: Inputs, donors: Donors, max_evalue: float) -> sparse.csr_array:
    """Instances x vocabulary: the labels of each protein's best hit among the donors."""
    best = inputs.hits[inputs.hits["evalue"] <= max_evalue].drop_duplicates("query")
    neighbours = hit_matrix(best, np.ones(len(best), dtype=bool), (len(inputs), len(donors)))
    return (neighbours @ donors.carried)[:, : donors.vocabulary]


class BestHit(Predictor):
    @property
    def width(self) -> int:
        return self.donors.vocabulary

    def score(self, inputs: Inputs) -> np.ndarray:
        labels = neighbour_labels(inputs, self.donors, self.settings["neighbour_evalue"])
        return np.asarray(labels.toarray(), np.float32)
