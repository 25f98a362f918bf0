"""An encoder with a head, and the batches that it is fed."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from ontotail.methods.neural.heads import FlatHead

_SMALLEST_LOG = -78.0  # float32 loses precision below e^-87


class Batch(NamedTuple):
    inputs: Any  # whatever the encoder takes
    truth: Tensor
    hints: Tensor | None


class Examples(Protocol):
    """What the training loop needs of a data set's rows."""

    def shuffled(self, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray: ...

    def batches(self, rows: np.ndarray, size: int, device: torch.device) -> Iterator[Batch]: ...

    def content(self) -> Iterator[bytes]:
        """Bytes that identify the examples, which a checkpoint must match."""


@dataclass(frozen=True)
class InMemory:
    """Examples with one row an instance."""

    inputs: np.ndarray
    truth: sparse.csr_array
    hints: sparse.csr_array | None = None

    def shuffled(self, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return rng.permutation(rows)

    def batches(self, rows: np.ndarray, size: int, device: torch.device) -> Iterator[Batch]:
        for start in range(0, len(rows), size):
            chosen = rows[start : start + size]
            hints = None if self.hints is None else dense(self.hints[chosen], device)
            yield Batch(self.inputs[chosen], dense(self.truth[chosen], device), hints)

    def content(self) -> Iterator[bytes]:
        hints = () if self.hints is None else self.hints.nonzero()
        return (array.tobytes() for array in (*self.inputs, *self.truth.nonzero(), *hints))


def dense(matrix: sparse.csr_array, device: torch.device) -> Tensor:
    return torch.from_numpy(matrix.toarray()).to(device).float()


class Network(nn.Module):
    def __init__(self, encoder: nn.Module, head: FlatHead) -> None:
        super().__init__()
        self.encoder = encoder
        self.head = head

    @property
    def device(self) -> torch.device:
        return self.head.bias.device

    def loss(self, batch: Batch) -> Tensor:
        return self.head.loss(self.encoder(batch.inputs), batch.truth, batch.hints)

    def forward(self, batch: Batch) -> Tensor:
        return probabilities(self.head(self.encoder(batch.inputs), batch.hints))


def probabilities(log_p: Tensor) -> Tensor:
    """exp(log_p), kept in order where float32 would round it to zero.

    A product over dozens of ancestors gets that small. Only values under 1e-33 are changed.
    """
    excess = (_SMALLEST_LOG - log_p).clamp(min=0)
    return (log_p.clamp(min=_SMALLEST_LOG) - excess.log1p()).exp()
