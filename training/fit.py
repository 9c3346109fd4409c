"""What the trainings share: their options, the base model's files and the loop."""

import argparse
import math
import time
import tomllib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import snapshot_download
from torch import Tensor, nn

ADAPTERS = Path(__file__).parent.parent / "adapters"
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
WARM_UP = 40
REPORT_EVERY = 25


def options(description: str | None, name: str, rate: float) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds books/")
    parser.add_argument("--work", type=Path, required=True, help="a folder for checkpoints and pairs")
    parser.add_argument("--output", type=Path, default=ADAPTERS / f"{name}.safetensors")
    parser.add_argument("--base", type=Path, help="a folder with the base model, in place of the hub's")
    parser.add_argument("--adapter", type=Path, help="start from this adapter")
    parser.add_argument("--share", type=float, default=1.0, help="train for this share of the usual steps")
    parser.add_argument("--rate", type=float, default=rate, help="the highest learning rate")
    parser.add_argument("--minutes", type=float, default=math.inf, help="wind down in time to end by then")
    chosen = parser.parse_args()
    if not chosen.base:
        source = tomllib.loads((ADAPTERS / f"{name}.toml").read_text())["base"]
        files = list(source["files"])
        chosen.base = Path(snapshot_download(source["repository"], revision=source["revision"], allow_patterns=files))
    chosen.work.mkdir(parents=True, exist_ok=True)
    chosen.checkpoint = chosen.work / f"{name}.pt"
    torch.manual_seed(0)
    # cuDNN plans its attention anew for every length of batch, which costs more than it saves.
    torch.backends.cuda.enable_cudnn_sdp(False)
    return chosen


def prepared(steps: Iterable[int], prepare: Callable[[int], Any]) -> Iterable[Any]:
    """Each step's batch, made ahead on other cores while a GPU works."""
    workers = 0 if DEVICE == "cpu" else 7
    return torch.utils.data.DataLoader(list(steps), batch_size=None, collate_fn=prepare, num_workers=workers)


def fit(
    model: nn.Module,
    steps: int,
    prepare: Callable[[int], Any],
    losses: Callable[[Any], dict[str, Tensor]],
    chosen: argparse.Namespace,
) -> None:
    """AdamW with a warm-up and linear decay. A killed run resumes."""
    parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(parameters, weight_decay=0.05, betas=(0.9, 0.99), fused=True)
    first = 0
    if chosen.checkpoint.exists():
        first, values, state = torch.load(chosen.checkpoint)
        nn.utils.vector_to_parameters(values, parameters)
        optimiser.load_state_dict(state)
    began = saved = time.time()
    recent: dict[str, list[Tensor]] = {}
    for step, batch in enumerate(prepared(range(first, steps), prepare), first + 1):
        left = 1 - max((step - 1) / steps, (time.time() - began) / (60 * chosen.minutes))
        if left <= 0:
            break
        optimiser.param_groups[0]["lr"] = chosen.rate * min(step / WARM_UP, left)
        parts = losses(batch)
        torch.stack(list(parts.values())).sum().backward()
        nn.utils.clip_grad_norm_(parameters, 1.0)
        optimiser.step()
        optimiser.zero_grad()
        for name, loss in parts.items():
            recent.setdefault(name, []).append(loss.detach())
        if time.time() - saved > 30 or step == steps:
            draft, saved = chosen.checkpoint.with_suffix(".new"), time.time()
            torch.save((step, nn.utils.parameters_to_vector(parameters).detach(), optimiser.state_dict()), draft)
            draft.replace(chosen.checkpoint)
        if step % REPORT_EVERY == 0 or step in (first + 1, steps):
            means = ", ".join(f"{name} {torch.stack(values).mean():.3f}" for name, values in recent.items())
            print(f"{step}/{steps} after {time.time() - began:.0f} s: {means}", flush=True)
            recent = {}
