"""A whole training epoch of the CNN, beside the same network in plain torch."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch
from timing import Row, compared, timed
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.nn.utils.rnn import pad_sequence

from ontotail.dataset import Dataset
from ontotail.formats.files import read_json
from ontotail.methods.neural import training
from ontotail.methods.neural.cnn import OnSequences
from ontotail.methods.neural.network import InMemory
from ontotail.methods.neural.sequence_cnn import LETTERS, RESIDUE_WIDTH, WINDOW


def plain_epoch(dataset: Dataset, examples: InMemory, head: str, settings: dict) -> None:
    """Proteins of like length share a batch, so that little of it is padding."""
    labels, filters, hidden = len(dataset.labels), settings["filters"], settings["hidden"]
    embed = nn.Embedding(LETTERS + 1, RESIDUE_WIDTH, padding_idx=LETTERS)
    convolve, dropout = nn.Conv1d(RESIDUE_WIDTH, filters, WINDOW), nn.Dropout(0.3)
    dense = nn.Sequential(nn.ReLU(), dropout, nn.Linear(filters, hidden), nn.Linear(hidden, labels))
    hint_weight = nn.Parameter(torch.zeros(labels))
    optimizer = torch.optim.Adam(
        [*nn.ModuleList([embed, convolve, dense]).parameters(), hint_weight]
    )
    rows = sorted(dataset.training_rows, key=lambda row: len(examples.inputs[row]))
    parents, size = dataset.dag.parents.astype(np.float32), settings["batch_size"]
    for batch in (rows[start : start + size] for start in range(0, len(rows), size)):
        sequences = [torch.from_numpy(tokens).long() for tokens in examples.inputs[batch]]
        tokens = pad_sequence(sequences, batch_first=True, padding_value=LETTERS)
        pooled = convolve(dropout(embed(tokens)).mT).max(dim=2).values
        truth, hints = (x[batch].toarray().astype("f") for x in (examples.truth, examples.hints))
        logits = dense(pooled) + hint_weight * torch.from_numpy(hints)
        trained = torch.from_numpy((1 - truth) @ parents.T == 0) if head == "bayesian" else None
        loss = binary_cross_entropy_with_logits(
            logits, torch.from_numpy(truth), trained, reduction="sum"
        )
        optimizer.zero_grad()
        (loss / len(batch)).backward()
        optimizer.step()


def measure(config: Path, folder: Path) -> Iterator[Row]:
    dataset = Dataset.load(folder / "results" / "dataset", ("hits", "sequences"))
    rows = np.random.default_rng(0).permutation(dataset.training_rows)
    for head in ("bayesian", "flat"):
        settings = read_json(folder / "results" / "training" / f"{head}.json")["settings"]
        predictor = OnSequences(head, dataset.donors, {"settings": settings})
        examples, truth = predictor.examples(dataset)
        network = predictor.build(truth)
        adam, size = training.adam(network, settings), settings["batch_size"]
        ours, _ = timed(partial(training.one_pass, network, examples, rows, size, adam))
        theirs, _ = timed(partial(plain_epoch, dataset, examples, head, settings))
        name = f"A training epoch, {head.replace('b', 'B')} head"
        yield compared(name, "Plain torch, batches sorted by length", theirs, ours)
