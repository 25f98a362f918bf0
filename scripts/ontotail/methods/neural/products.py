"""Fast forms of the matrix products that the heads need."""

import warnings
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import conv2d, embedding_bag

warnings.filterwarnings("ignore", "Sparse (CSR tensor support is in beta|invariant checks)")


def _sum_rows(
    matrix: Tensor, rows: Tensor, starts: Tensor, weights: Tensor | None = None
) -> Tensor:
    """A CSR matrix (`weights`, `rows`, `starts`) times `matrix`."""
    return embedding_bag(
        rows, matrix, starts, mode="sum", per_sample_weights=weights, include_last_offset=True
    )


class SparseMatrix(torch.nn.Module):
    """A fixed 0/1 matrix M. Calling it on x (instances x labels) gives x M^T."""

    indices: Tensor
    starts: Tensor

    def __init__(self, matrix: sparse.csr_array) -> None:
        super().__init__()
        for name, values in (("indices", matrix.indices), ("starts", matrix.indptr)):
            self.register_buffer(name, torch.from_numpy(values.astype(np.int64)), persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        return _sum_rows(x.T.contiguous(), self.indices, self.starts).T

    def maximum(self, x: Tensor) -> Tensor:
        """The same product, with the maximum in place of the sum."""
        return embedding_bag(
            self.indices, x.T.contiguous(), self.starts, mode="max", include_last_offset=True
        ).T


def all_dots(left: Tensor, right: Tensor) -> Tensor:
    """`left @ right.T`, for a tall `right`.

    As a convolution it runs in oneDNN, which on AMD processors is twice as fast as torch's own
    product. The dilation changes nothing for a 1 x 1 kernel, but makes torch choose oneDNN.
    """
    image = right.view(1, 1, *right.shape).permute(0, 3, 1, 2)
    return conv2d(image, left[:, :, None, None], dilation=2)[0, :, 0].contiguous()


def paired_dot(left: Tensor, right: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    """`(left @ right.T)[rows, columns]`, at the cost of those entries. `rows` must be sorted."""
    return _PairedDot.apply(left, right, rows, columns)


def _starts(index: Tensor, size: int) -> Tensor:
    return torch.searchsorted(index, torch.arange(size + 1, device=index.device))


class _PairedDot(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, left: Tensor, right: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
        ctx.save_for_backward(left, right, rows, columns)
        pattern = torch.sparse_csr_tensor(
            _starts(rows, len(left)), columns, left.new_zeros(len(rows)), (len(left), len(right))
        )
        return torch.sparse.sampled_addmm(pattern, left, right.T).values()

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor, None, None]:
        left, right, rows, columns = ctx.saved_tensors
        by_column, order = columns.sort(stable=True)
        return (
            _sum_rows(right.detach(), columns, _starts(rows, len(left)), grad),
            _sum_rows(left.detach(), rows[order], _starts(by_column, len(right)), grad[order]),
            None,
            None,
        )
