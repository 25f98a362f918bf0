"""The paper's protein model: the sequence CNN and the neighbour's labels, under any head."""

from collections.abc import Mapping
from typing import Any, ClassVar

import torch
from scipy import sparse

from ontotail.dataset import Dataset
from ontotail.inputs import Inputs
from ontotail.methods.neural.heads import FIRST_HINT_WEIGHT, HEADS, Truth
from ontotail.methods.neural.network import Batch, InMemory, Network, dense
from ontotail.methods.neural.predictor import Neural
from ontotail.methods.neural.sequence_cnn import SequenceCNN, tokenize
from ontotail.methods.neural.training import ADAM_EPSILON
from ontotail.methods.transfer.best_hit import neighbour_labels


class OnSequences(Neural):
    # Choices that the paper leaves open; docs/paper.md has their effects.
    SETTINGS: ClassVar[Mapping[str, Any]] = {
        "label_bias": True,
        "neighbour_weight": FIRST_HINT_WEIGHT,  # at the start of training
        "adam_epsilon": ADAM_EPSILON,
    }

    def build(self, truth: Truth) -> Network:
        filters, hidden, keep = (
            self.settings[x] for x in ("filters", "hidden", "keep_probability")
        )
        head = HEADS[self.name](hidden, self.dag, truth)
        torch.nn.init.constant_(head.shared_hint_weight, self.settings["neighbour_weight"])
        if not self.settings["label_bias"]:
            head.bias.requires_grad_(False).zero_()
        return Network(SequenceCNN(filters, hidden, keep), head)

    def examples(self, dataset: Dataset) -> tuple[InMemory, Truth]:
        inputs, truth = dataset.inputs, dataset.truth
        examples = InMemory(tokenize(inputs.sequences), truth, self._hints(inputs))
        return examples, truth[dataset.training_rows]

    def batch(self, inputs: Inputs) -> Batch:
        hints = dense(self._hints(inputs), self.network.device)
        return Batch(tokenize(inputs.sequences), torch.empty(0), hints)

    def _hints(self, inputs: Inputs) -> sparse.csr_array:
        return neighbour_labels(inputs, self.donors, self.settings["neighbour_evalue"])
