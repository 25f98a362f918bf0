"""ESM-2's layers (Lin et al. 2023), run on the weights that `transformers` loads.

The maths is that of `transformers`' own forward pass, which on a CPU spends two thirds of its time
outside the matrix products: in a slow attention kernel, an unfused GELU and casts of the weights.
"""

import math
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, pad, scaled_dot_product_attention

_HEADS_AT_ONCE = 2  # their attention scores stay in the CPU's cache
_ROWS = 16  # a product's rows are a multiple of this, since each new shape takes a new kernel


def in_precision(model: nn.Module, dtype: torch.dtype) -> nn.Module:
    """The matrix products in `dtype`. Sums along the layers, and their norms, stay float32."""
    for module in model.float().modules():
        if isinstance(module, nn.Linear):
            module.to(dtype)
    return model


def hidden_states(model: Any, tokens: Tensor) -> Iterator[Tensor]:
    """Tokens x width after each layer; the last has passed the final norm."""
    length = len(tokens)
    x = pad(model.embeddings(tokens[None])[0], (0, 0, 0, -length % _ROWS))
    layers, heads = model.encoder.layer, model.config.num_attention_heads
    size, dtype = x.shape[1] // heads, layers[0].output.dense.weight.dtype
    frequency = 10000 ** (-torch.arange(0, size, 2, device=x.device) / size)
    angle = torch.outer(torch.arange(len(x), device=x.device), frequency)
    cos = torch.cat([angle.cos(), angle.cos()], dim=1).to(dtype)
    sin = torch.cat([-angle.sin(), angle.sin()], dim=1).to(dtype)

    for layer in layers:
        own, normed = layer.attention.self, layer.attention.LayerNorm(x).to(dtype)
        q, k, v = (
            linear(normed).view(len(x), heads, size).transpose(0, 1).contiguous()
            for linear in (own.query, own.key, own.value)
        )
        q, k = (torch.addcmul(y * cos, y.roll(size // 2, dims=2), sin) for y in (q, k))
        x = x + layer.attention.output.dense(attend(q, k, v, length).transpose(0, 1).flatten(1))
        x = x + layer.output.dense(gelu(layer.intermediate.dense(layer.LayerNorm(x).to(dtype))))
        yield (model.encoder.emb_layer_norm_after(x) if layer is layers[-1] else x)[:length]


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
