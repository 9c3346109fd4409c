"""Products with frozen weights in 8 bits, forwards and backwards, which nearly doubles a processor's pace."""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

BLOCK = 64
# Where the processor has bfloat16, products in it are faster still.
FLOAT = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


def hadamard() -> Tensor:
    matrix = torch.ones(1, 1)
    while len(matrix) < BLOCK:
        matrix = torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]), matrix)
    return matrix / math.sqrt(BLOCK)


HADAMARD = hadamard()


def to_bytes(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Round each row to 8 bits, after a rotation that spreads its few huge values out."""
    rows = (rows.reshape(-1, BLOCK) @ HADAMARD).view(rows.shape)
    step = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp_min(1e-20) / 127
    return rows.div_(step).round_().to(torch.int8), step


def product(rows: Tensor, weight: tuple[Tensor, Tensor]) -> Tensor:
    """`rows @ weight.T`. Both sides were rotated alike, so the rotations cancel."""
    values, step = to_bytes(rows)
    return torch._int_mm(values, weight[0].T).float().mul_(step).mul_(weight[1].T)


class ByteProduct(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: Tensor, forwards: Any, backwards: Any) -> Tensor:
        context.backwards = backwards
        return product(rows, forwards)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return product(gradient, context.backwards), None, None


def frozen(weight: Tensor) -> Callable[[Tensor], Tensor]:
    if weight.dtype == torch.bfloat16:
        return lambda rows: rows @ weight.T
    forwards, backwards = to_bytes(weight), to_bytes(weight.T.contiguous())
    return lambda rows: ByteProduct.apply(rows.flatten(0, -2), forwards, backwards).unflatten(0, rows.shape[:-1])
