"""Low-rank adapters, and the file that src/models/adapter.rs reads."""

import math
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional

from eight_bits import frozen

SCALE = 2.0
# In standard deviations. Coarse steps cost no measurable accuracy, and let the crate pack small.
STEP = 0.2


class LowRank(nn.Module):
    """A frozen linear layer, plus a trainable matrix of low rank."""

    def __init__(self, weight: Tensor, bias: Tensor | None, rank: int) -> None:
        super().__init__()
        outputs, inputs = weight.shape
        self.down = nn.Parameter((torch.rand(rank, inputs, device=weight.device) * 2 - 1) / math.sqrt(inputs))
        self.up = nn.Parameter(torch.zeros(outputs, rank, device=weight.device))
        self.weight = weight.detach().bfloat16() if weight.is_cuda else None
        self.product = None if weight.is_cuda else frozen(weight.detach())
        self.bias = None if bias is None else bias.detach()

    def merged(self) -> Tensor:
        return torch.addmm(self.weight, self.up.bfloat16(), self.down.bfloat16(), alpha=SCALE)

    def forward(self, rows: Tensor) -> Tensor:
        if not self.product:
            return functional.linear(rows, self.merged(), self.bias)
        down, up = (SCALE * self.down).to(rows.dtype), self.up.to(rows.dtype)
        result = self.product(rows.flatten(0, -2)).addmm_(rows.flatten(0, -2) @ down.T, up.T)
        return (result if self.bias is None else result.add_(self.bias)).unflatten(0, rows.shape[:-1])


@torch.no_grad()
def save(path: Path, adapters: dict[str, LowRank], heads: dict[str, nn.Linear]) -> None:
    """A weight's change is `up @ diag(steps) @ down`, with `up` and `down` in 8-bit integers."""
    tensors = {}
    for name, adapter in adapters.items():
        down_step = STEP * adapter.down.std(1, keepdim=True).clamp_min(1e-9)
        up_step = STEP * adapter.up.std(0, keepdim=True).clamp_min(1e-9)
        tensors[f"{name}.down"] = (adapter.down / down_step).round().clamp(-127, 127).to(torch.int8)
        tensors[f"{name}.up"] = (adapter.up / up_step).round().clamp(-127, 127).to(torch.int8)
        tensors[f"{name}.steps"] = SCALE * down_step[:, 0] * up_step[0]
    for name, head in heads.items():
        tensors[f"{name}.weight"], tensors[f"{name}.bias"] = head.weight.half(), head.bias.half()
    save_file({name: tensor.cpu().contiguous() for name, tensor in tensors.items()}, path)


@torch.no_grad()
def load(path: Path, adapters: dict[str, LowRank], heads: dict[str, nn.Linear]) -> None:
    tensors = load_file(path)
    for name, adapter in adapters.items():
        root = (tensors[f"{name}.steps"] / SCALE).sqrt()
        down, up, rank = tensors[f"{name}.down"] * root[:, None], tensors[f"{name}.up"] * root, len(adapter.down)
        if rank < len(down):
            # The nearest change of the lower rank.
            (left, one), (right, other) = torch.linalg.qr(up), torch.linalg.qr(down.T)
            into, sizes, out_of = torch.linalg.svd(one @ other.T)
            up, down = (left @ into * sizes.sqrt())[:, :rank], (right @ out_of.T * sizes.sqrt()).T[:rank]
        adapter.down.copy_(down)
        adapter.up.copy_(up)
    for name, head in heads.items():
        head.load_state_dict({part: tensors[f"{name}.{part}"] for part in ("weight", "bias")})
