"""Protein embeddings from ESM-2 (Lin et al. 2023), kept by sequence and model."""

import hashlib
import logging
from collections import deque
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
import transformers

from ontotail.errors import InputError
from ontotail.formats.files import write_npz
from ontotail.tasks.protein.esm_layers import hidden_states, in_precision

WINDOW = 1022  # residues; ESM-2 was trained on no more
LAYERS = 3  # the last ones are pooled
POOLING = "v3"  # names the stored vectors: change it with any edit that changes them
_SAVE_EVERY = 200  # proteins

_log = logging.getLogger(__name__)


class Esm:
    def __init__(self, folder: Path, device: torch.device) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            self.tokenizer = transformers.EsmTokenizer.from_pretrained(folder)
            model = transformers.EsmModel.from_pretrained(
                folder, add_pooling_layer=False, use_safetensors=True
            )
        except (OSError, ValueError, TypeError) as error:
            raise InputError(folder, f"is not an ESM-2 model ({error})") from error
        if model.config.position_embedding_type != "rotary":
            raise InputError(folder, "is not an ESM-2 model (it has no rotary positions)")
        dtype = torch.bfloat16 if has_bfloat16(device) else torch.float32
        self.model, self.device = in_precision(model, dtype).to(device).eval(), device

    @torch.inference_mode()
    def embed(self, sequence: str) -> np.ndarray:
        """The mean over residues of each of the last layers, and the maximum of the very last.

        A long protein is cut into equal windows, so every residue counts once. Each window runs
        alone, so that a vector never depends on other proteins.
        """
        cuts = np.linspace(0, len(sequence), -(-len(sequence) // WINDOW) + 1).astype(int)
        states = torch.cat([self._states(sequence[a:b]) for a, b in pairwise(cuts)], dim=1)
        return torch.cat([*states.mean(dim=1), states[-1].amax(dim=0)]).cpu().numpy()

    def _states(self, residues: str) -> torch.Tensor:
        """Layers x residues x width."""
        letters = [self.tokenizer.cls_token, *residues.replace("J", "X"), self.tokenizer.eos_token]
        tokens = torch.tensor(self.tokenizer.convert_tokens_to_ids(letters), device=self.device)
        return torch.stack(tuple(deque(hidden_states(self.model, tokens), LAYERS)))[:, 1:-1]


@cache
def has_bfloat16(device: torch.device) -> bool:
    """Only in hardware: emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def cached_embeddings(
    sequences: Sequence[str], folder: Path, embed: Callable[[str], np.ndarray]
) -> np.ndarray:
    """One row a sequence. Those not in `folder` are embedded, and added to it as they go."""
    keys = [hashlib.sha256(sequence.encode()).hexdigest() for sequence in sequences]
    missing = dict(zip(keys, sequences, strict=True))
    vectors: dict[str, np.ndarray] = {}
    for path in sorted(folder.glob("[0-9a-f]*.npz")):
        with np.load(path) as stored:
            if not missing.keys().isdisjoint(stored["keys"]):
                pairs = zip(stored["keys"], stored["vectors"], strict=True)
                vectors |= {key: vector for key, vector in pairs if missing.pop(key, None)}
    # By length, so that the kernels made for one length serve the next protein too.
    pending = sorted(missing, key=lambda key: len(missing[key]))
    for start in range(0, len(pending), _SAVE_EVERY):
        new = {key: embed(missing[key]) for key in pending[start : start + _SAVE_EVERY]}
        name = hashlib.sha256("".join(new).encode()).hexdigest()
        write_npz(folder / f"{name}.npz", keys=list(new), vectors=list(new.values()))
        vectors |= new
        _log.info("embedded %d of %d new sequences", start + len(new), len(pending))
    return np.array([vectors[key] for key in keys])
