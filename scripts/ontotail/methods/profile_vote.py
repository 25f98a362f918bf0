"""A vote of the training proteins whose terms look like a protein's predicted ones.

A rare term's few carriers seldom resemble a new carrier in sequence, but they share many of its
commoner terms, which are easier to predict. So this is label co-occurrence, as a vote.
"""

import numpy as np

from ontotail.dataset import Dataset
from ontotail.methods.chunks import score_in_chunks
from ontotail.methods.job import Fitted, Job

# Chosen on human validation proteins.
KERNEL_SHARE = 0.6
POWER = 4


def fit(dataset: Dataset, job: Job) -> Fitted:
    """A donor weighs a power of the cosine between the profiles, with rare terms upweighted."""
    kernel, network = job.members
    training = dataset.rows("train")
    rarity = np.log((1 + len(training)) / dataset.labels["train_positives"].to_numpy(np.float32))
    profiles = dataset.truth[training] * rarity
    profiles = (profiles / np.sqrt(profiles.power(2).sum(axis=1) + 1e-6)[:, None]).tocsr()
    carried = dataset.carried(dataset.training_terms)[training]

    def score(split: str, part: slice) -> np.ndarray:
        predicted = KERNEL_SHARE * kernel[split].scores[part, : len(rarity)]
        predicted += (1 - KERNEL_SHARE) * network[split].scores[part]
        # The prediction's own length cancels in the share.
        weights = ((predicted * rarity) @ profiles.T).astype(float) ** POWER
        return np.minimum(weights @ carried / weights.sum(axis=1, keepdims=True), 1)

    return Fitted(score_in_chunks(dataset, score))
