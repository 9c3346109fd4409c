"""SmolLM2 with frozen weights and a low-rank adapter, arranged to train quickly on a processor."""

import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

RANK = 8
SCALE = 4.0
BLOCK = 64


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
    if weight.device.type != "cpu":
        return lambda rows: rows @ weight.T
    forwards, backwards = to_bytes(weight), to_bytes(weight.T.contiguous())
    return lambda rows: ByteProduct.apply(rows, forwards, backwards)


class Reader(nn.Module):
    def __init__(self, base: Path, device: str) -> None:
        super().__init__()
        self.config = json.loads((base / "config.json").read_text())
        weights = load_file(base / "model.safetensors", device=device)
        self.embeddings = weights["model.embed_tokens.weight"].float()
        self.head = frozen(self.embeddings)
        self.norms = {name: weight.float() for name, weight in weights.items() if "norm" in name}
        self.layers: dict[str, Callable[[Tensor], Tensor]] = {}
        self.adapter: dict[str, Tensor] = {}
        for name, weight in weights.items():
            if name.endswith("_proj.weight"):
                name = name.removesuffix(".weight")
                outputs, inputs = weight.shape
                self.layers[name] = frozen(weight.float())
                down = (torch.rand(RANK, inputs, device=device) * 2 - 1) / math.sqrt(inputs)
                self.adapter[f"base_model.model.{name}.lora_A.weight"] = down.requires_grad_()
                up = torch.zeros(outputs, RANK, device=device)
                self.adapter[f"base_model.model.{name}.lora_B.weight"] = up.requires_grad_()

    def linear(self, name: str, rows: Tensor) -> Tensor:
        down, up = (self.adapter[f"base_model.model.{name}.lora_{side}.weight"] for side in "AB")
        return torch.addmm(self.layers[name](rows), rows @ down.T, up.T, alpha=SCALE)

    def norm(self, name: str, rows: Tensor) -> Tensor:
        return functional.rms_norm(rows, rows.shape[1:], self.norms[f"{name}.weight"], self.config["rms_norm_eps"])

    def forward(self, tokens: Tensor, positions: Tensor, sees: Tensor, scored: Tensor) -> Tensor:
        """The logits at the `scored` tokens. `sees[i, j]` says whether token i attends to token j."""
        width = self.config["hidden_size"] // self.config["num_attention_heads"]
        speeds = self.config["rope_theta"] ** (-torch.arange(0, width, 2, device=tokens.device) / width)
        angles = (positions[:, None] * speeds).repeat(1, 2)
        cos, sin = angles.cos(), angles.sin()

        def turn(heads: Tensor) -> Tensor:
            first, second = heads.chunk(2, -1)
            return torch.addcmul(heads * cos, torch.cat((-second, first), -1), sin)

        state = self.embeddings[tokens]
        for index in range(self.config["num_hidden_layers"]):
            layer = f"model.layers.{index}"
            rows = self.norm(f"{layer}.input_layernorm", state)
            query, key, value = (
                self.linear(f"{layer}.self_attn.{part}_proj", rows).view(1, len(tokens), -1, width).transpose(1, 2)
                for part in "qkv"
            )
            mixed = functional.scaled_dot_product_attention(turn(query), turn(key), value, sees, enable_gqa=True)
            state = state + self.linear(f"{layer}.self_attn.o_proj", mixed.transpose(1, 2).reshape(state.shape))
            rows = self.norm(f"{layer}.post_attention_layernorm", state)
            gate = functional.silu(self.linear(f"{layer}.mlp.gate_proj", rows))
            state = state + self.linear(f"{layer}.mlp.down_proj", gate * self.linear(f"{layer}.mlp.up_proj", rows))
        return self.head(self.norm("model.norm", state[scored]))
