"""DeBERTa-v3's encoder and pooler, with an adapter on each linear layer. Keep in step with src/models/deberta.rs."""

import json
import math
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

import adapter
from eight_bits import FLOAT

PADDING = 0


def buckets(length: int, span: int, longest: int) -> Tensor:
    """For each two tokens, the row of the table of distances. Past half the span, distances share rows."""
    places = torch.arange(length)
    apart, near = places[:, None] - places, span // 2
    far = (torch.log(apart.abs().clamp_min(near) / near) / math.log((longest - 1) / near) * (near - 1)).ceil() + near
    return (torch.where(apart.abs() <= near, apart, far.long() * apart.sign()) + span).clamp(0, 2 * span - 1)


class Deberta(nn.Module):
    def __init__(self, base: Path, device: str, rank: int, first_trained: int) -> None:
        """The layers before `first_trained` get no adapter, and so need no gradient."""
        super().__init__()
        self.config, self.first_trained = json.loads((base / "config.json").read_text()), first_trained
        kind = FLOAT if device == "cpu" else torch.bfloat16
        self.weights = {name: one.to(device, kind) for name, one in load_file(base / "model.safetensors").items()}
        layers = range(first_trained, self.config["num_hidden_layers"])
        trained = ("pooler", *(f"deberta.encoder.layer.{layer}." for layer in layers))
        self.adapters = {
            name.removesuffix(".weight"): adapter.LowRank(weight, self.weights[name.replace("weight", "bias")], rank)
            for name, weight in self.weights.items()
            if name.startswith(trained) and weight.dim() == 2
        }
        self.trained = nn.ModuleList(self.adapters.values())

    def linear(self, name: str, rows: Tensor) -> Tensor:
        if name in self.adapters:
            return self.adapters[name](rows)
        return functional.linear(rows, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])

    def norm(self, name: str, rows: Tensor) -> Tensor:
        scale, bias = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return functional.layer_norm(rows, scale.shape, scale, bias, self.config["layer_norm_eps"])

    def attend(self, name: str, state: Tensor, distances: Tensor, rows: Tensor, padding: Tensor) -> Tensor:
        def heads(part: str, given: Tensor) -> Tensor:
            split = self.linear(f"{name}.{part}_proj", given).unflatten(-1, (self.config["num_attention_heads"], -1))
            return split.transpose(-2, -3)

        query, key, value = (heads(part, state) for part in ("query", "key", "value"))
        with torch.no_grad():
            asking, asked = heads("query", distances), heads("key", distances)
        rows = rows.expand(*query.shape[:2], -1, -1)
        forwards = torch.einsum("bhtd,hrd->bhtr", query, asked).gather(-1, rows)
        backwards = torch.einsum("bhtd,hrd->bhtr", key, asking).gather(-1, rows.mT).mT
        scores = (query @ key.mT + forwards + backwards) / math.sqrt(3 * query.shape[-1]) + padding
        return (scores.softmax(-1) @ value).transpose(1, 2).flatten(2)

    def forward(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """The pooled summary, and each token's last state."""
        state = self.norm("deberta.embeddings", self.weights["deberta.embeddings.word_embeddings.weight"][tokens])
        padding = (tokens == PADDING)[:, None, None].to(state.dtype) * -1e4
        rows = buckets(tokens.shape[1], self.config["position_buckets"], self.config["max_position_embeddings"])
        used = self.weights["deberta.encoder.rel_embeddings.weight"][int(rows.min()) : int(rows.max()) + 1]
        distances, rows = self.norm("deberta.encoder", used), (rows - rows.min()).to(tokens.device)
        for layer in range(self.config["num_hidden_layers"]):
            name = f"deberta.encoder.layer.{layer}"
            mixed = self.attend(f"{name}.attention.self", state, distances, rows, padding)
            state = self.norm(f"{name}.attention.output", state + self.linear(f"{name}.attention.output.dense", mixed))
            wide = functional.gelu(self.linear(f"{name}.intermediate.dense", state))
            state = self.norm(f"{name}.output", state + self.linear(f"{name}.output.dense", wide))
        return functional.gelu(self.linear("pooler.dense", state[:, 0])), state
