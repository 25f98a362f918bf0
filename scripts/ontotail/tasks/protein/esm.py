"""ESM-2 (Lin et al. 2023), run on the weights of a Hugging Face folder.

The maths is that of the `transformers` package, against which it is tested. That package takes
seconds to import, and on a CPU it spends two thirds of its time outside the matrix products.
"""

import math
from collections import deque
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor
from torch.nn.functional import gelu, layer_norm, linear, pad, scaled_dot_product_attention

from ontotail.errors import InputError
from ontotail.formats.files import read_json

WINDOW = 1022  # residues; ESM-2 was trained on no more
POOLED_LAYERS = 3  # the last ones
_UNMASKED_SHARE = 1 - 0.15 * 0.8  # of the tokens in ESM-2's training; inputs are scaled to match
_HEADS_AT_ONCE = 2  # their attention scores stay in the CPU's cache
_ROWS = 16  # a product's rows are a multiple of this, since each new shape takes a new kernel


class Esm:
    """With `residues`, a longer protein is represented by an `excerpt` of that length."""

    def __init__(self, folder: Path, device: torch.device, residues: int | None = None) -> None:
        try:
            self._config = read_json(folder / "config.json")
            letters = (folder / "vocab.txt").read_text(encoding="utf-8").split()
            weights = {
                _plain_name(name): values.float().to(device)
                for path in sorted(folder.glob("*.safetensors"))
                for name, values in load_file(path).items()
            }
            self._letter_vectors = weights["embeddings.word_embeddings.weight"]
            rotary = self._config["position_embedding_type"] == "rotary"
        except (OSError, ValueError, KeyError, SafetensorError) as error:
            raise InputError(folder, f"is not an ESM-2 model ({error})") from error
        if not rotary:
            raise InputError(folder, "is not an ESM-2 model (it has no rotary positions)")
        self._tokens = {letter: number for number, letter in enumerate(letters)}
        self._weights, self._residues = weights, residues

        # The matrix products are in bfloat16 where it is fast. Sums and norms stay float32.
        self._dtype = torch.bfloat16 if has_bfloat16(device) else torch.float32
        for name in [name for name in weights if ".dense." in name or ".self." in name]:
            if not name.endswith("inv_freq"):
                weights[name] = weights[name].to(self._dtype)

        # The published frequencies are rounded to half precision, and the model learnt with those.
        size = self._config["hidden_size"] // self._config["num_attention_heads"]
        stored = (values for name, values in weights.items() if name.endswith("inv_freq"))
        frequency = next(stored, 10000 ** (-torch.arange(0, size, 2, device=device) / size))
        angle = torch.outer(torch.arange(WINDOW + 2, device=device), frequency)
        self._cos = torch.cat([angle.cos(), angle.cos()], dim=1).to(self._dtype)
        self._sin = torch.cat([-angle.sin(), angle.sin()], dim=1).to(self._dtype)

    @torch.inference_mode()
    def embed(self, sequence: str) -> np.ndarray:
        """The mean over residues of each of the last layers, and the maximum of the very last.

        A long protein is cut into equal windows, so every residue counts once. Each window runs
        alone, so that a vector never depends on other proteins.
        """
        sequence = excerpt(sequence.replace("J", "X"), self._residues)
        cuts = np.linspace(0, len(sequence), -(-len(sequence) // WINDOW) + 1).astype(int)
        windows = (self._hidden_states(sequence[a:b]) for a, b in pairwise(cuts))
        states = torch.cat([torch.stack([*deque(w, POOLED_LAYERS)]) for w in windows], dim=1)
        return torch.cat([*states.mean(dim=1), states[-1].amax(dim=0)]).cpu().numpy()

    def _hidden_states(self, residues: str) -> Iterator[Tensor]:
        """Residues x width after each layer; the last has passed the final norm."""
        unknown = self._tokens["<unk>"]
        tokens = [self._tokens.get(letter, unknown) for letter in ("<cls>", *residues, "<eos>")]
        length, layers = len(tokens), self._config["num_hidden_layers"]
        x = self._letter_vectors[tokens] * (_UNMASKED_SHARE if self._config["token_dropout"] else 1)
        x = pad(x, (0, 0, 0, -length % _ROWS))
        cos, sin = self._cos[: len(x)], self._sin[: len(x)]
        for number in range(layers):
            layer = f"encoder.layer.{number}"
            normed = self._norm(f"{layer}.attention.LayerNorm", x)
            q, k, v = (
                self._linear(f"{layer}.attention.self.{part}", normed)
                .view(len(x), -1, cos.shape[1])
                .transpose(0, 1)
                .contiguous()
                for part in ("query", "key", "value")
            )
            q, k = (torch.addcmul(y * cos, y.roll(y.shape[2] // 2, dims=2), sin) for y in (q, k))
            attended = attend(q, k, v, length).transpose(0, 1).flatten(1)
            x = x + self._linear(f"{layer}.attention.output.dense", attended)
            wide = self._linear(f"{layer}.intermediate.dense", self._norm(f"{layer}.LayerNorm", x))
            x = x + self._linear(f"{layer}.output.dense", gelu(wide))
            if number == layers - 1:
                x = self._norm("encoder.emb_layer_norm_after", x)
            yield x[1 : length - 1]

    def _linear(self, name: str, x: Tensor) -> Tensor:
        weight, bias = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        return linear(x.to(self._dtype), weight, bias)

    def _norm(self, name: str, x: Tensor) -> Tensor:
        weight, bias = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        return layer_norm(x, weight.shape, weight, bias, self._config["layer_norm_eps"])


def _plain_name(name: str) -> str:
    """`transformers` may write a norm's weight and bias as gamma and beta."""
    return name.removeprefix("esm.").replace(".gamma", ".weight").replace(".beta", ".bias")


def excerpt(sequence: str, residues: int | None) -> str:
    """The two ends, where targeting signals lie, and the middle, as a sample of the fold."""
    if residues is None or len(sequence) <= residues:
        return sequence
    head, tail = residues * 3 // 8, residues // 8
    middle = residues - head - tail
    start = (head + len(sequence) - tail - middle) // 2
    return sequence[:head] + sequence[start : start + middle] + sequence[len(sequence) - tail :]


@cache
def has_bfloat16(device: torch.device) -> bool:
    """Only in hardware: emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    in_use = torch.backends.cpu.get_cpu_capability() == "AVX512"
    return in_use and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def attend(q: Tensor, k: Tensor, v: Tensor, length: int) -> Tensor:
    """Each is heads x tokens x size. Tokens past `length` are padding.

    On a CPU, a softmax's passes for the maximum and the sum cost as much as its exponentials. So
    the sum comes from a column of ones beside v, and the maximum is left out unless that sum shows
    that it was needed.
    """
    if not q.is_cuda and q.dtype == torch.bfloat16:
        with_ones = pad(pad(v[:, :length], (0, 1), value=1), (0, 0, 0, v.shape[1] - length))
        factors = q * (q.shape[2] ** -0.5 / math.log(2)), k.mT.contiguous(), with_ones
        groups = zip(*(y.split(_HEADS_AT_ONCE) for y in factors), strict=True)
        sums = torch.cat([(a @ b).exp2_() @ c for a, b, c in groups])
        if (sums[..., -1].log2().abs() < 100).all():
            return sums[..., :-1] / sums[..., -1:]
    return scaled_dot_product_attention(q[None], k[None, :, :length], v[None, :, :length])[0]
