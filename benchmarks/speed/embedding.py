"""ESM-2 on a sample of the proteins, beside `transformers` in float32 at its best batch size."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import torch
import transformers
from huggingface_hub import snapshot_download
from timing import Row, compared, timed

from ontotail.tasks.protein.esm import POOLED_LAYERS, WINDOW, Esm

MODELS = {"8M": ("facebook/esm2_t6_8M_UR50D", 200), "35M": ("facebook/esm2_t12_35M_UR50D", 50)}


def model_folder(name: str) -> Path:
    return Path(snapshot_download(name, allow_patterns=["*.json", "*.txt", "*.safetensors"]))


class Plain:
    def __init__(self, folder: Path) -> None:
        transformers.logging.set_verbosity_error()
        self._tokenizer = transformers.EsmTokenizer.from_pretrained(folder)
        self._model = transformers.EsmModel.from_pretrained(folder, add_pooling_layer=False).eval()

    @torch.inference_mode()
    def __call__(self, sequences: list[str], size: int) -> np.ndarray:
        """The same windows and pooling, in batches of like length."""
        windows = [
            (number, "".join(window))
            for number, sequence in enumerate(sequences)
            for window in np.array_split(list(sequence), -(-len(sequence) // WINDOW))
        ]
        windows.sort(key=lambda window: len(window[1]))
        parts: list[list[torch.Tensor]] = [[] for _ in sequences]
        for batch in (windows[start : start + size] for start in range(0, len(windows), size)):
            tokens = self._tokenizer([text for _, text in batch], padding=True, return_tensors="pt")
            layers = self._model(**tokens, output_hidden_states=True).hidden_states[-POOLED_LAYERS:]
            for row, (number, text) in enumerate(batch):
                states = torch.stack(layers)[:, row, 1 : len(text) + 1]
                parts[number].append(torch.cat([states.sum(1), states[-1:].amax(1)]))
        pooled = (
            torch.cat([own[:, :-1].sum(0).ravel() / len(sequence), own[:, -1].amax(0)])
            for sequence, own in zip(sequences, map(torch.stack, parts), strict=True)
        )
        return torch.stack([*pooled]).numpy()


def measure(config: Path, folder: Path) -> Iterator[Row]:
    proteins = pd.read_parquet(folder / "results" / "dataset" / "sequences.parquet")["sequence"]
    for size, (name, count) in MODELS.items():
        sequences = sorted(proteins.sample(count, random_state=0), key=len)
        esm, plain = Esm(model_folder(name), torch.device("cpu")), Plain(model_folder(name))
        ours, _ = timed(partial(list, map(esm.embed, sequences)))
        theirs, batch = min((timed(partial(plain, sequences, n))[0], n) for n in (1, 2, 4))
        stage = f"ESM-2 {size}, {count} proteins"
        yield compared(stage, f"`transformers`, float32, batches of {batch}", theirs, ours)
