"""The protein encoder (Steinberg and Liu, section 3.2.2, after Kim 2014).

    embed, dropout, convolve, max over the sequence, ReLU, dropout, one dense layer

With so few letters, the convolution is a sum of table rows. A window's response is

    sum over places k of table[letter at k, k],   where table[a, k] = embedding(a) . kernel(k)

which takes 8 additions for each filter, where the plain product takes 208 multiplications. A batch
is laid end to end, not padded, so whole sequences cost only their own length. After the maximum,
one window for each filter and protein has a gradient: the winners are found without autograd, and
only they are summed again with it. The gradient is exact.
"""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag, max_pool2d, pad

LETTERS = 26
RESIDUE_WIDTH = 26
WINDOW = 8
PAD = LETTERS  # embeds as zeros; fills the one window of a protein shorter than WINDOW
END = PAD + 1  # follows each protein; a window that touches it has a response of minus infinity

_BLOCK = 32  # proteins start at multiples of this, so the maximum is taken a block at a time
_CHUNK = 2048  # windows whose responses are held at once, which fit the processor's cache
_MAXIMUM = 2  # the mode in which torch.embedding_bag also says which row was the largest
_MASKS = 16  # dropout masks drawn for each letter in a batch; each residue takes one at random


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
        table = self._table()
        tokens, firsts = (x.to(table.device) for x in _concatenate(sequences))
        masks, filters = table.shape[1], table.shape[3]
        tokens = tokens * masks + torch.randint_like(tokens, masks) if self.training else tokens
        places = torch.arange(WINDOW, dtype=tokens.dtype, device=table.device)
        windows = (tokens * WINDOW).unfold(0, WINDOW, 1) + places  # each window's rows of the table
        table = table.reshape(-1, filters)
        starts = _winners(table.detach(), windows, firsts)
        winning = windows.index_select(0, starts.flatten()).view(*starts.shape, WINDOW)
        responses = table.gather(0, winning.transpose(1, 2).reshape(-1, filters).long())
        best = responses.view(-1, WINDOW, filters).sum(1) + self.filter_bias
        return best, starts - firsts[:, None] * _BLOCK

    def _table(self) -> Tensor:
        """Tokens x dropout masks x places in the window x filters."""
        embedded = pad(self.residues.weight, (0, 0, 0, END + 1 - LETTERS))[:, None]
        embedded = self.dropout(embedded.expand(-1, _MASKS if self.training else 1, -1))
        table = embedded @ self.convolution.weight.permute(1, 2, 0).flatten(1)
        table.detach()[END] = -torch.inf
        return table.unflatten(2, (WINDOW, -1))


def _winners(table: Tensor, windows: Tensor, firsts: Tensor) -> Tensor:
    """Proteins x filters: which of the `windows` has the best response."""
    peaks, places = [], []
    for first in range(0, len(windows), _CHUNK):
        responses = embedding_bag(windows[first : first + _CHUNK], table, mode="sum")
        image = responses[None, None].permute(0, 3, 1, 2)  # pooling is fastest with filters last
        peak, place = max_pool2d(image, (1, _BLOCK), return_indices=True)
        peaks.append(peak[0, :, 0].T)
        places.append(place[0, :, 0].T + first)
    blocks = torch.arange(len(windows) // _BLOCK, device=table.device)
    *_, best_block = torch.embedding_bag(torch.cat(peaks), blocks, firsts, mode=_MAXIMUM)
    return torch.cat(places).gather(0, best_block)


def _concatenate(sequences: Sequence[np.ndarray]) -> tuple[Tensor, Tensor]:
    """The tokens end to end, and the block at which each protein starts."""
    lengths = np.maximum([len(sequence) for sequence in sequences], WINDOW)
    counts = lengths // _BLOCK + 1
    first = np.cumsum(counts) - counts
    tokens = np.full(counts.sum() * _BLOCK + WINDOW - 1, END, np.int32)
    for sequence, start in zip(sequences, first * _BLOCK, strict=True):
        tokens[start : start + WINDOW] = PAD
        tokens[start : start + len(sequence)] = sequence
    return torch.from_numpy(tokens), torch.from_numpy(first)
