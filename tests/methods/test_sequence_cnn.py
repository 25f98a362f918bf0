"""The fast encoder beside a plain Conv1d."""

import numpy as np
import pytest
import torch
from torch.nn.functional import conv1d, pad
from torch.testing import assert_close

from ontotail.methods.neural.sequence_cnn import LETTERS, WINDOW, SequenceCNN, tokenize


def plain(encoder, sequence):
    embedded = encoder.residues(torch.tensor(sequence).long()).T
    embedded = pad(embedded, (0, max(WINDOW - len(sequence), 0)))
    response = conv1d(embedded, encoder.convolution.weight, encoder.filter_bias)
    return encoder.dense(response.amax(dim=1).relu())


@pytest.mark.parametrize("training", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_outputs_and_gradients_equal_a_plain_convolution(seed, training):
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    lengths = rng.permutation(
        [1, 3, 7, 8, 9, 31, 32, 33, 39, 40, 64, 4096, *rng.integers(9, 900, 5)]
    )
    sequences = [rng.integers(LETTERS, size=length, dtype=np.uint8) for length in lengths]
    encoder = SequenceCNN(12, 5, keep_probability=1.0 if training else 0.5).train(training)
    torch.nn.init.normal_(encoder.filter_bias, std=0.1)
    fast, expected = encoder(sequences), torch.stack([plain(encoder, s) for s in sequences])
    assert_close(fast, expected)
    direction, leaves = torch.randn_like(fast), list(encoder.parameters())
    assert_close(
        torch.autograd.grad(fast, leaves, direction),
        torch.autograd.grad(expected, leaves, direction),
    )


def test_a_window_never_reaches_into_the_next_protein():
    """Lengths around a block's are where two proteins lie closest together."""
    torch.manual_seed(0)
    rng, encoder = np.random.default_rng(0), SequenceCNN(64, 5, 1.0).eval()
    sequences = [rng.integers(LETTERS, size=n, dtype=np.uint8) for n in [*range(1, 70)] * 2]
    _, starts = encoder.best_windows(sequences)
    last = torch.tensor([max(len(sequence) - WINDOW, 0) for sequence in sequences])
    assert ((starts >= 0) & (starts <= last[:, None])).all()
    assert_close(encoder(sequences), torch.stack([plain(encoder, s) for s in sequences]))


def test_the_end_of_a_long_protein_counts():
    torch.manual_seed(0)
    encoder = SequenceCNN(12, 5, 1.0).eval()
    without, with_tail = encoder(tokenize(["A" * 35_000, "A" * 34_990 + "WCYHMFUOBZ"]))
    assert not torch.allclose(without, with_tail)


def test_dropout_before_the_convolution_has_the_plain_mean_and_spread():
    torch.manual_seed(0)
    encoder = SequenceCNN(4, 5, keep_probability=0.7)
    [sequence] = tokenize(["MKVLWQHC"])
    with torch.no_grad():
        fast = torch.cat([encoder.pooled([sequence] * 50) for _ in range(100)])
        embedded = encoder.residues(torch.tensor(sequence).long()).T.expand(5000, -1, -1)
        expected = encoder.convolution(encoder.dropout(embedded))[:, :, 0]
    assert_close(fast.mean(dim=0), expected.mean(dim=0), atol=0.015, rtol=0)
    assert_close(fast.std(dim=0), expected.std(dim=0), atol=0, rtol=0.08)
