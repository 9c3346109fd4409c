"""Train DeBERTa to say whether two sentences of a story cannot both be true, and of what kind the slip is.
Marking the words at issue is only an exercise: the program does not use that head."""

import json
import random
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

import adapter
from deberta import PADDING, Deberta
from fit import DEVICE, fit, options, prepared

RANK = 8
# Keep in step with src/models/clash.rs.
KINDS = ["appearance", "identity", "age", "kinship", "life", "possession", "location", "timeline", "fact", "knowledge"]
MOST_TOKENS = 320
# How often each pair of a sort is seen.
EPOCHS = {"slip": 6, "twin": 5, "trap": 6, "excused": 6, "stranger": 1, "caught": 2}
# A processor gets one pass over this many short pairs of each sort, and leaves the lowest layers alone.
FEW = {"slip": 3000, "twin": 1700, "trap": 400, "excused": 250, "stranger": 200, "caught": 2400}
SHORT = 72
FIRST_TRAINED = 10 if DEVICE == "cpu" else 0
# Only so many pairs of the tuning stories are reported on.
REPORTED = 200 if DEVICE == "cpu" else 10_000
PAIRS_A_STEP = 10 if DEVICE == "cpu" else 128

Pair = dict[str, Any]
Batch = dict[str, Tensor]


class SecondLook(nn.Module):
    def __init__(self, base: Path) -> None:
        super().__init__()
        self.encoder = Deberta(base, DEVICE, RANK, FIRST_TRAINED)
        entailment = self.encoder.weights["classifier.weight"].float()
        width = entailment.shape[1]
        self.verdict, self.words = nn.Linear(width, 1 + len(KINDS), device=DEVICE), nn.Linear(width, 1, device=DEVICE)
        # It starts from what the model knows of contradiction, its last label.
        self.verdict.weight.data[0] = (entailment[-1] - entailment[:-1].mean(0)) / 2

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        summary, states = self.encoder(batch["tokens"].to(DEVICE, non_blocking=True))
        return self.verdict(summary.float()), self.words(states.float())[..., 0]


def batch_of(pairs: list[Pair], tokenizer: Tokenizer) -> Batch:
    encodings = [tokenizer.encode(*pair["texts"]) for pair in pairs]
    length = -(-max(len(encoding) for encoding in encodings) // 4) * 4
    tokens, words = torch.full((len(pairs), length), PADDING), torch.full((len(pairs), length), -1.0)
    for row, (pair, encoding) in enumerate(zip(pairs, encodings, strict=True)):
        tokens[row, : len(encoding)] = torch.tensor(encoding.ids)
        if pair["sort"] in ("slip", "twin"):
            sides = zip(pair["texts"], pair["words"], strict=True)
            spans = [(at := text.find(key, text.find("<< ")), at + len(key)) for text, key in sides]
            marks = [
                -1 if side is None or spans[side][0] < 0 else right > spans[side][0] and left < spans[side][1]
                for side, (left, right) in zip(encoding.sequence_ids, encoding.offsets, strict=True)
            ]
            words[row, : len(encoding)] = torch.tensor(marks, dtype=torch.float)
    # A changed event is reported as a changed fact.
    kinds = [KINDS.index(pair["kind"].replace("event", "fact")) if pair["sort"] == "slip" else -1 for pair in pairs]
    return {"tokens": tokens, "words": words, "kinds": torch.tensor(kinds)}


def in_steps(pairs: list[Pair], order: random.Random) -> list[list[Pair]]:
    """Pairs of about one length go together, so that little is padding."""
    pairs = sorted(pairs, key=lambda pair: len("".join(pair["texts"])) * order.uniform(0.96, 1.04))
    steps = [pairs[at : at + PAIRS_A_STEP] for at in range(0, len(pairs), PAIRS_A_STEP)]
    return order.sample(steps, len(steps))


def few_of(pairs: list[Pair], share: float, order: random.Random) -> list[Pair]:
    short = [pair for pair in order.sample(pairs, len(pairs)) if len(" ".join(pair["texts"]).split()) <= SHORT]
    by_sort = ([pair for pair in short if pair["sort"] == sort][: round(share * count)] for sort, count in FEW.items())
    return [pair for chosen in by_sort for pair in chosen]


def lessons(pairs: list[Pair], share: float, order: random.Random) -> list[list[Pair]]:
    if DEVICE == "cpu":
        return in_steps(pairs, order)
    rounds, steps = max(EPOCHS.values()), []
    for _ in range(rounds):
        steps += in_steps([pair for pair in pairs if order.random() < share * EPOCHS[pair["sort"]] / rounds], order)
    return steps


@torch.no_grad()
def report(model: SecondLook, pairs: list[Pair], tokenizer: Tokenizer, path: Path) -> None:
    steps = in_steps(pairs, random.Random(0))
    batches = prepared(range(len(steps)), lambda step: batch_of(steps[step], tokenizer))
    for step, batch in zip(steps, batches, strict=True):
        for pair, odds in zip(step, model(batch)[0][:, 0].tolist(), strict=True):
            pair["odds"] = round(odds, 2)
    path.write_text("".join(json.dumps(pair) + "\n" for pair in pairs))
    for sort in EPOCHS:
        odds = [pair["odds"] for pair in pairs if pair["sort"] == sort]
        shares = {least: round(sum(one > least for one in odds) / max(1, len(odds)), 3) for least in range(-1, 6)}
        print(f"{sort}: of {len(odds)} in tuning stories, over these log-odds: {shares}")


def main() -> None:
    chosen = options(__doc__, "second-look", 5e-4 if DEVICE == "cpu" else 3e-4)
    tokenizer = Tokenizer.from_file(str(chosen.base / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MOST_TOKENS, direction="left")
    pairs = [json.loads(line) for line in (chosen.work / "pairs.jsonl").read_text().splitlines()]
    order = random.Random(0)
    if DEVICE == "cpu":
        pairs = few_of(pairs, chosen.share, order)
    steps = lessons([pair for pair in pairs if not pair["tuning"]], chosen.share, order)

    def losses(batch: Batch) -> dict[str, Tensor]:
        verdicts, words = model(batch)
        kinds, marks = (batch[name].to(DEVICE, non_blocking=True) for name in ("kinds", "words"))
        # The labels are a model's, so neither side is taken as certain.
        is_slip = torch.where(kinds >= 0, 0.98, 0.002)
        by_word = functional.binary_cross_entropy_with_logits(words, marks.clamp_min(0), marks >= 0, reduction="sum")
        by_kind = functional.cross_entropy(verdicts[:, 1:], kinds, ignore_index=-1, reduction="sum")
        return {
            "verdicts": functional.binary_cross_entropy_with_logits(verdicts[:, 0], is_slip),
            "kinds": 0.2 * by_kind / PAIRS_A_STEP,
            "words": 0.006 * by_word / PAIRS_A_STEP,
        }

    model = SecondLook(chosen.base)
    trained = (model.encoder.adapters, {"verdict": model.verdict, "words": model.words})
    if chosen.adapter:
        adapter.load(chosen.adapter, *trained)
    fit(model.train(), len(steps), lambda step: batch_of(steps[step], tokenizer), losses, chosen)
    adapter.save(chosen.output, *trained)
    adapter.load(chosen.output, *trained)
    tuning = [pair for pair in pairs if pair["tuning"]]
    report(model, order.sample(tuning, min(REPORTED, len(tuning))), tokenizer, chosen.work / "judged.jsonl")


if __name__ == "__main__":
    main()
