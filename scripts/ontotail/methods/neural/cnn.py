"""The paper's protein model: the sequence CNN and the neighbour's labels, under any head."""

import torch
from scipy import sparse

from ontotail.dataset import Dataset
from ontotail.inputs import Inputs
from ontotail.methods.neural.heads import HEADS, Truth
from ontotail.methods.neural.network import Batch, InMemory, Network, dense
from ontotail.methods.neural.predictor import Neural
from ontotail.methods.neural.sequence_cnn import SequenceCNN, tokenize
from ontotail.methods.transfer.best_hit import neighbour_labels


class OnSequences(Neural):
    def build(self, truth: Truth) -> Network:
        filters, hidden, keep = (
            self.settings[x] for x in ("filters", "hidden", "keep_probability")
        )
        return Network(
            SequenceCNN(filters, hidden, keep), HEADS[self.name](hidden, self.dag, truth)
        )

    def untrained(self, truth: Truth) -> Network:
        network = self.build(truth)
        torch.nn.init.constant_(network.head.shared_hint_weight, self.settings["neighbour_weight"])
        if not self.settings["label_bias"]:
            network.head.bias.requires_grad_(False).zero_()
        return network

    def examples(self, dataset: Dataset) -> tuple[InMemory, Truth]:
        inputs, truth = dataset.inputs, dataset.truth
        examples = InMemory(tokenize(inputs.sequences), truth, self._hints(inputs))
        return examples, truth[dataset.training_rows]

    def batch(self, inputs: Inputs) -> Batch:
        hints = dense(self._hints(inputs), self.network.device)
        return Batch(tokenize(inputs.sequences), torch.empty(0), hints)

    def _hints(self, inputs: Inputs) -> sparse.csr_array:
        return neighbour_labels(inputs, self.donors, self.settings["neighbour_evalue"])
