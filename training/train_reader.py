"""Train the reader to write calls, to hook sentences that may clash and to answer questions."""

import random
from pathlib import Path

import torch
from tokenizers import Tokenizer
from torch import Tensor

import adapter
import passages
import slips
from fit import DEVICE, fit, options, prepared
from model import Reader
from names import Names
from packing import Batch, pack, states_of, writing_loss
from rows import Layout

RANK = 16
ROWS = 8
CALL_EPOCHS = 4
PASSAGES_A_STEP = 14
STORIES_A_STEP = 6
# Keep in step with src/reader/hooks.rs.
HOOKS_A_SENTENCE = 8
PAIRS_A_STORY = 40


def words_of(batch: Batch, task: int) -> list[Tensor]:
    """Where a story's tokens lie, and their tokens, sentences and slips."""
    places = ((batch["task"] == task) & (batch["sentences"] >= 0)).flatten().nonzero()[:, 0]
    columns = [places, *(batch[name].flatten()[places] for name in ("tokens", "sentences", "slips"))]
    return [column.to(DEVICE, non_blocking=True) for column in columns]


def by_sentence(odds: Tensor, sentences: Tensor) -> Tensor:
    member = (sentences[:, None] == torch.arange(128, device=DEVICE)).float()
    return (member.T @ odds @ member).triu(1)


def hook_loss(reader: Reader, states: Tensor, batch: Batch, task: int) -> Tensor:
    """Logistic on pairs of sentences. A slip's pair is right only by its own words."""
    places, tokens, sentences, marks = words_of(batch, task)
    odds = reader.catches(states[places], tokens).clamp(-60, 20).exp()
    is_slip = (marks[:, None] == marks) & (marks >= 0)
    right, every = by_sentence(odds * is_slip, sentences), by_sentence(odds, sentences)
    return every.log1p().sum() - torch.where(right > 0, right.clamp_min(1e-30).log(), 0.0).sum()


@torch.no_grad()
def caught(reader: Reader, states: Tensor, batch: Batch, task: int) -> list[tuple[int, int, float]]:
    """The likeliest pairs, from only those hooks that the program keeps."""
    places, tokens, sentences, _ = words_of(batch, task)
    weights = reader.hooks(states[places])[:, 0]
    kept = ((sentences[:, None] == sentences) & (weights > weights[:, None])).sum(1) < HOOKS_A_SENTENCE
    odds = by_sentence(reader.catches(states[places[kept]], tokens[kept]).exp(), sentences[kept])
    best = odds.flatten().topk(PAIRS_A_STORY)
    pairs = zip(best.indices.tolist(), best.values.log().tolist(), strict=True)
    return [(*divmod(index, len(odds)), round(score, 2)) for index, score in pairs if score > -30]


def report(reader: Reader, layout: Layout, stories: list[slips.Story]) -> None:
    """Prints how many slips the hooks catch in the tuning stories."""
    jobs = [(story, draft) for story in stories if story.is_for_tuning for draft in story.drafts(random.Random(0))]
    size = ROWS - 1

    def prepare(start: int) -> Batch:
        order = random.Random(start)
        return pack([layout.windows(planted(story, draft), [], order) for story, draft in jobs[start:][:size]], ROWS)

    starts, ranks = range(0, len(jobs), size), []
    for start, batch in zip(starts, prepared(starts, prepare), strict=True):
        # Not under no_grad, which would compile the layer again.
        states = states_of(reader, batch).detach()
        for task, (_, draft) in enumerate(jobs[start:][:size]):
            order = [{earlier, later} for earlier, later, _ in caught(reader, states, batch, task)]
            wanted = [{slip.fact.sentence, slip.wrong.sentence} for slip in draft]
            ranks += [order.index(pair) if pair in order else PAIRS_A_STORY for pair in wanted]
    shares = {top: round(sum(rank < top for rank in ranks) / max(1, len(ranks)), 3) for top in (5, 10, 20, 40)}
    print(f"Of {len(ranks)} slips in tuning stories, among the top pairs: {shares}")


def planted(story: slips.Story, draft: list[slips.Slip]) -> list[str]:
    return story.edited([edit for slip in draft for edit in (slip.fact, slip.wrong)])


def main() -> None:
    chosen = options(__doc__, "fiction", 1.2e-3)
    layout = Layout(Tokenizer.from_file(str(chosen.base / "tokenizer.json")))
    files = sorted(Path(__file__).parent.glob("labels/*/*.txt"))
    labelled = [passage for path in files for passage in passages.load(path, chosen.data)]
    names, stories = Names(labelled), slips.load_all(chosen.data)
    taught = [story for story in stories if story.slips and not story.is_for_tuning]
    queue = [
        at for epoch in range(CALL_EPOCHS) for at in random.Random(epoch).sample(range(len(labelled)), len(labelled))
    ]

    def prepare(step: int) -> Batch:
        order = random.Random(step)
        tasks = []
        for story in order.sample(taught, STORIES_A_STEP):
            draft = order.choice(story.drafts(order))
            tasks.append(layout.windows(planted(story, draft), draft, order))
        tasks.append([layout.answers(order.choice(taught), order)])
        for at in queue[step * PASSAGES_A_STEP :][:PASSAGES_A_STEP]:
            tasks.append([layout.calls(names.swapped(labelled[at], order) if order.random() < 0.6 else labelled[at])])
        return pack(tasks, ROWS)

    def losses(batch: Batch) -> dict[str, Tensor]:
        states = states_of(reader, batch)
        hooks = torch.stack([hook_loss(reader, states, batch, task) for task in range(STORIES_A_STEP)])
        parts = {"hooks": hooks.mean() * 0.012}
        for name, is_task, per in (
            ("answers", batch["task"] == STORIES_A_STEP, 300),
            ("calls", batch["task"] > STORIES_A_STEP, 600),
        ):
            parts[name] = writing_loss(reader, states, batch, is_task) / per
        return parts

    reader = Reader(chosen.base, DEVICE, RANK)
    trained = (reader.adapters, {"hooks": reader.hooks})
    if chosen.adapter:
        adapter.load(chosen.adapter, *trained)
    fit(reader, round(chosen.share * len(queue) / PASSAGES_A_STEP), prepare, losses, chosen)
    adapter.save(chosen.output, *trained)
    adapter.load(chosen.output, *trained)
    report(reader, layout, stories)


if __name__ == "__main__":
    main()
