"""SmolLM2 with frozen weights, a low-rank adapter, and the head that gives each word its hook."""

import json
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from adapter import LowRank
from eight_bits import FLOAT

# Keep in step with src/reader/hooks.rs.
HOOK = 48
SAME_TOKEN = 2.0
HEAD_WIDTH = 64
LINEARS = [f"self_attn.{part}_proj" for part in "qkvo"] + [f"mlp.{part}_proj" for part in ("gate", "up", "down")]


def times(rows: Tensor, weight: Tensor | LowRank) -> Tensor:
    """On a GPU, where the layer is compiled, the weight comes merged."""
    return weight(rows) if isinstance(weight, LowRank) else functional.linear(rows, weight)


def layer(
    state: Tensor, weights: list[Tensor | LowRank], norms: list[Tensor], turn: Tensor, sees: Tensor, eps: float
) -> Tensor:
    query, key, value, output, gate, up, down = weights

    def norm(weight: Tensor) -> Tensor:
        return functional.rms_norm(state, weight.shape, weight, eps).to(sees.dtype)

    def heads(rows: Tensor, weight: Tensor | LowRank, turned: bool) -> Tensor:
        split = times(rows, weight).unflatten(-1, (-1, HEAD_WIDTH)).transpose(1, 2)
        if turned:
            first, second = split.chunk(2, -1)
            split = (split * turn[0] + torch.cat((-second, first), -1) * turn[1]).to(rows.dtype)
        return split.repeat_interleave(rows.shape[-1] // HEAD_WIDTH // split.shape[1], 1)

    rows = norm(norms[0])
    mixed = functional.scaled_dot_product_attention(
        heads(rows, query, True), heads(rows, key, True), heads(rows, value, False), sees
    )
    state = state + times(mixed.transpose(1, 2).flatten(2), output)
    rows = norm(norms[1])
    return state + times(functional.silu(times(rows, gate)) * times(rows, up), down)


class Reader(nn.Module):
    def __init__(self, base: Path, device: str, rank: int) -> None:
        super().__init__()
        self.config = json.loads((base / "config.json").read_text())
        kind = FLOAT if device == "cpu" else torch.bfloat16
        weights = load_file(base / "model.safetensors", device=device)
        self.weights = {
            name.removesuffix(".weight"): weight.float() if "norm" in name else weight.to(kind)
            for name, weight in weights.items()
        }
        self.adapters = {name: LowRank(weight, None, rank) for name, weight in self.weights.items() if "_proj" in name}
        self.trained = nn.ModuleList(self.adapters.values())
        self.hooks = nn.Linear(self.config["hidden_size"], 1 + 2 * HOOK, device=device)
        nn.init.normal_(self.hooks.weight, std=0.002)
        nn.init.zeros_(self.hooks.bias).data[0] = -5.0
        self.layer = layer if device == "cpu" else torch.compile(layer, dynamic=False)

    def forward(self, tokens: Tensor, positions: Tensor, sees: Tensor) -> Tensor:
        """The last state of every token of every row. `sees[row, i, j]` says whether token i attends to j."""
        speeds = self.config["rope_theta"] ** (-torch.arange(0, HEAD_WIDTH, 2, device=tokens.device) / HEAD_WIDTH)
        angles = (positions[:, None, :, None] * speeds).repeat(1, 1, 1, 2)
        turn, eps = torch.stack((angles.cos(), angles.sin())), self.config["rms_norm_eps"]
        embeddings = self.weights["model.embed_tokens"]
        bias = torch.where(sees, 0.0, -torch.inf)[:, None].to(embeddings.dtype)
        # With a gradient like every later layer's input, so that the layer is compiled once.
        state = embeddings[tokens].float().requires_grad_()
        for index in range(self.config["num_hidden_layers"]):
            names = [f"model.layers.{index}.{name}" for name in LINEARS]
            weights = [self.adapters[name].merged() if tokens.is_cuda else self.adapters[name] for name in names]
            norms = [self.weights[f"model.layers.{index}.{name}_layernorm"] for name in ("input", "post_attention")]
            state = self.layer(state, weights, norms, turn, bias, eps)
        return functional.rms_norm(state, state.shape[-1:], self.weights["model.norm"], eps).flatten(0, 1)

    def logits(self, states: Tensor) -> Tensor:
        embeddings = self.weights["model.embed_tokens"]
        return functional.linear(states.to(embeddings.dtype), embeddings).float()

    def catches(self, states: Tensor, tokens: Tensor) -> Tensor:
        """The log-odds that token i is at odds with the later token j."""
        weight, earlier, later = self.hooks(states).split([1, HOOK, HOOK], -1)
        return weight + weight.T + earlier @ later.T + SAME_TOKEN * (tokens[:, None] == tokens)
