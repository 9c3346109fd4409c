"""Rebuild the reader's adapter from the labels, by the stages of recipe.toml. A killed run resumes."""

import argparse
import random
import time
import tomllib
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import snapshot_download
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from model import Reader
from passages import Passage, load

HERE = Path(__file__).parent
START = 1
WARM_UP = 20


def example(passage: Passage, tokenizer: Tokenizer) -> tuple[Tensor, ...]:
    """The prose, then each sentence's code as a branch that sees only the prose up to that sentence."""

    def encode(text: str) -> list[int]:
        return list(tokenizer.encode(text, add_special_tokens=False).ids)

    line_break, (done,) = encode("\n"), encode("##")
    tokens, ends = [START], []
    for sentence in passage:
        tokens += encode(f"## {sentence.text}") + line_break
        ends.append(len(tokens))
    positions = list(range(len(tokens)))
    scored, targets, branches = [], [], []
    for sentence, end in zip(passage, ends, strict=True):
        code = [token for call in sentence.calls for token in encode(call) + line_break]
        scored += [end - 1, *range(len(tokens), len(tokens) + len(code))]
        targets += [*code, done]
        branches.append((end, len(tokens), len(tokens) + len(code)))
        positions += range(end, end + len(code))
        tokens += code
    sees = torch.ones(len(tokens), len(tokens), dtype=torch.bool).tril()
    for end, first, last in branches:
        sees[first:last, end:first] = False
    return torch.tensor(tokens), torch.tensor(positions), sees, torch.tensor(scored), torch.tensor(targets)


def passages_of(stage: dict[str, Any], data: Path) -> list[Passage]:
    order = random.Random(stage["name"])
    chosen: list[Passage] = []
    for pattern, share in stage["labels"].items():
        passages = [passage for path in sorted((HERE / "labels").glob(pattern)) for passage in load(path, data)]
        chosen += order.sample(passages, round(share * len(passages)))
    order.shuffle(chosen)
    return chosen


def train(reader: Reader, tokenizer: Tokenizer, stage: dict[str, Any], data: Path, work: Path) -> None:
    passages = passages_of(stage, data)
    batches = [passages[at : at + stage["batch"]] for at in range(0, len(passages), stage["batch"])]
    parameters = list(reader.adapter.values())
    optimiser = torch.optim.AdamW(parameters, fused=True)
    checkpoint, first = work / f"{stage['name']}.pt", 0
    if checkpoint.exists():
        first, adapter, state = torch.load(checkpoint)
        set_adapter(reader, adapter)
        optimiser.load_state_dict(state)
    began, seen, losses = time.time(), 0, []
    for step in range(first, stage.get("stop", len(batches))):
        optimiser.param_groups[0]["lr"] = stage["rate"] * min((step + 1) / WARM_UP, 1 - step / len(batches))
        examples = [example(passage, tokenizer) for passage in batches[step]]
        count = sum(len(parts[-1]) for parts in examples)
        for parts in examples:
            *inputs, targets = (part.to(reader.embeddings.device) for part in parts)
            loss = functional.cross_entropy(reader(*inputs), targets, reduction="sum") / count
            loss.backward()
            losses.append(loss.item() * len(examples))
            seen += len(inputs[0])
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimiser.step()
        optimiser.zero_grad()
        if (step + 1) % 10 == 0 or step + 1 == len(batches):
            torch.save((step + 1, reader.adapter, optimiser.state_dict()), checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
            pace, mean = seen / (time.time() - began), sum(losses) / len(losses)
            print(f"{stage['name']} {step + 1}/{len(batches)}: loss {mean:.3f}, {pace:.0f} tokens/s", flush=True)
            began, seen, losses = time.time(), 0, []


@torch.no_grad()
def set_adapter(reader: Reader, adapter: dict[str, Tensor]) -> None:
    for name, weight in adapter.items():
        reader.adapter[name].copy_(weight)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds books/")
    parser.add_argument("--work", type=Path, required=True, help="a folder for checkpoints")
    parser.add_argument("--output", type=Path, default=HERE.parent / "adapters/fiction.safetensors")
    parser.add_argument("--adapter", type=Path, help="start from this adapter")
    parser.add_argument("--stage", action="append", help="run only this stage")
    options = parser.parse_args()

    recipe = tomllib.loads((HERE / "recipe.toml").read_text())
    manifest = tomllib.loads((HERE.parent / "adapters/fiction.toml").read_text())["base"]
    files = list(manifest["files"])
    base = Path(snapshot_download(manifest["repository"], revision=manifest["revision"], allow_patterns=files))
    torch.manual_seed(0)
    reader = Reader(base, "cuda" if torch.cuda.is_available() else "cpu")
    if options.adapter:
        set_adapter(reader, load_file(options.adapter))
    tokenizer = Tokenizer.from_file(str(base / "tokenizer.json"))
    options.work.mkdir(parents=True, exist_ok=True)
    for stage in recipe["stage"]:
        if not options.stage or stage["name"] in options.stage:
            train(reader, tokenizer, stage, options.data, options.work)
    save_file({name: weight.detach().half().cpu() for name, weight in reader.adapter.items()}, options.output)


if __name__ == "__main__":
    main()
