"""The protein encoder (Steinberg and Liu, section 3.2.2, after Kim 2014).

    embed, dropout, convolve, max over the sequence, ReLU, dropout, one dense layer

A batch is laid end to end, not padded, so whole sequences cost only their own length. After the
maximum, one window for each filter and protein has a gradient: the winners are found without
autograd, and only they are computed again with it. The gradient is exact.
"""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, embedding, pad

LETTERS = 26
RESIDUE_WIDTH = 26
WINDOW = 8
PAD = LETTERS  # embeds as zeros; fills the one window of a protein shorter than WINDOW

_BLOCK = 32  # proteins start at multiples of this, so the maximum is taken a block at a time
_CHUNK = 4096  # windows in one convolution: one shape for the kernel cache, and fits the CPU's
_MASKS = 128  # dropout masks drawn for a batch; each residue takes one at random


def tokenize(sequences: Iterable[str]) -> np.ndarray:
    """An object array that holds each upper-case sequence as numbers from 0 to 25."""
    tokens = (np.frombuffer(sequence.encode(), np.uint8) - ord("A") for sequence in sequences)
    return np.fromiter(tokens, dtype=object)


class SequenceCNN(nn.Module):
    def __init__(self, filters: int, hidden: int, keep_probability: float) -> None:
        super().__init__()
        self.residues = nn.Embedding(LETTERS, RESIDUE_WIDTH)
        nn.init.normal_(self.residues.weight, std=0.2)  # small, so that training can reshape it
        self.convolution = nn.Conv1d(RESIDUE_WIDTH, filters, WINDOW, bias=False)
        self.filter_bias = nn.Parameter(torch.zeros(filters))  # added after the maximum
        self.dropout = nn.Dropout(1 - keep_probability)
        self.dense = nn.Linear(filters, hidden)

    def forward(self, sequences: Sequence[np.ndarray]) -> Tensor:
        return self.dense(self.dropout(self.pooled(sequences).relu()))

    def pooled(self, sequences: Sequence[np.ndarray]) -> Tensor:
        return self.best_windows(sequences)[0]

    def best_windows(self, sequences: Sequence[np.ndarray]) -> tuple[Tensor, Tensor]:
        """Proteins x filters: each filter's best response, and where in the protein it starts."""
        table = pad(self.residues.weight, (0, 0, 0, 1))
        tokens, blocks, is_window = (x.to(table.device) for x in _concatenate(sequences))
        if self.training:
            masks = self.dropout(table.new_ones(_MASKS, RESIDUE_WIDTH))
            table = (table[:, None] * masks).flatten(0, 1)
            tokens = tokens * _MASKS + torch.randint_like(tokens, _MASKS)
        starts = self._winners(table, tokens, blocks, is_window)
        windows = embedding(tokens.unfold(0, WINDOW, 1)[starts], table)
        kernel = self.convolution.weight.transpose(1, 2).contiguous()
        return (windows * kernel).sum((2, 3)) + self.filter_bias, starts - blocks[:, :1] * _BLOCK

    @torch.no_grad()
    def _winners(self, table: Tensor, tokens: Tensor, blocks: Tensor, is_window: Tensor) -> Tensor:
        """Proteins x filters: where in `tokens` the best window starts."""
        kernel = self.convolution.weight[:, :, None].contiguous(memory_format=torch.channels_last)
        pieces = tokens.unfold(0, _CHUNK + WINDOW - 1, _CHUNK)
        image = embedding(pieces, table)[:, None].permute(0, 3, 1, 2)
        response = conv2d(image, kernel).permute(0, 2, 3, 1).reshape(-1, len(kernel))
        response.index_fill_(0, (~is_window).nonzero()[:, 0], -torch.inf)
        response = response.view(-1, _BLOCK, len(kernel))
        peaks = response.amax(1)
        best_block = blocks.gather(1, peaks[blocks].max(1).indices)
        within = response.gather(0, best_block[:, None].expand(-1, _BLOCK, -1)).max(1).indices
        return best_block * _BLOCK + within


def _concatenate(sequences: Sequence[np.ndarray]) -> tuple[Tensor, Tensor, Tensor]:
    """The tokens end to end, each protein's blocks, and where a window may start."""
    lengths = np.maximum([len(sequence) for sequence in sequences], WINDOW)
    counts = -(-lengths // _BLOCK)
    first = np.cumsum(counts) - counts
    size = -(-counts.sum() * _BLOCK // _CHUNK) * _CHUNK
    tokens = np.full(size + WINDOW - 1, PAD)
    is_window = np.zeros(size, dtype=bool)
    for sequence, start, length in zip(sequences, first * _BLOCK, lengths, strict=True):
        tokens[start : start + len(sequence)] = sequence
        is_window[start : start + length - WINDOW + 1] = True
    # A shorter protein repeats its last block, which cannot change a maximum.
    blocks = first[:, None] + np.minimum(np.arange(counts.max()), counts[:, None] - 1)
    return torch.from_numpy(tokens), torch.from_numpy(blocks), torch.from_numpy(is_window)
