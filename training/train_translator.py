"""Train the translator, which writes the calls of the `logic` and `physics` schemas for one sentence or question."""

import random
from collections.abc import Callable
from pathlib import Path

from tokenizers import Tokenizer
from torch import Tensor

import adapter
import passages
import positions
import scenes
import statements
from fit import ADAPTERS, DEVICE, fit, options
from model import Reader
from packing import Batch, pack, states_of, writing_loss
from rows import Layout, Piece
from statements import Example

RANK = 4
STEPS = 2400
# Short rows, since on a processor attention would cost as much as all else.
ROW = 160
ROWS = 3 if DEVICE == "cpu" else 40

Source = Callable[[random.Random], list[Example]]


def piece(layout: Layout, schema: str, example: Example) -> Piece:
    """Keep in step with src/reader/translator.rs."""
    lines = [schema, *(f"# {text}" for text in example.context), f"## {example.text}"]
    prompt, code = layout.encode(*(part for line in lines for part in (line, "\n"))), []
    for call in example.calls:
        name, values = call.split(" ", 1)
        parts = [part for value in values.split("|") for part in (f" {value.strip()}", "|")]
        code += layout.encode(name, *parts[:-1], "\n")
    made = Piece()
    made.add(prompt + code, 1, 0, 0)
    made.targets[len(prompt) :] = code + layout.encode("##")
    return made


def sources(data: Path) -> list[tuple[int, str, Source]]:
    """Each sort of example, with its weight and its schema."""
    events, questions, ties, places = map(statements.wordings, ("events*", "questions*", "kin*", "positions*"))
    steps = positions.of_stepgame(data / "stepgame/correct_clean/qa1_valid.txt")
    books = sorted(Path(__file__).parent.glob("labels/books-4/*.txt"))
    prose = [one.text for path in books for passage in passages.load(path, data) for one in passage if not one.calls]
    prose = [text for text in prose if len(text) < 170]

    def filled(wordings: list[str], before: list[str], is_mirrored: bool = False, runs_on: bool = False) -> Source:
        def make(order: random.Random) -> list[Example]:
            wording = order.choice(wordings)
            wording = positions.mirrored(wording, order) if is_mirrored else wording
            return statements.examples(wording, order.choice(before), order, runs_on)

        return make

    return [
        (10, "logic", filled(events, events[:40])),
        (22, "logic", filled(questions, events[:1])),
        (12, "logic", filled(ties, ties)),
        (4, "logic", filled(ties, ties, runs_on=True)),
        (7, "logic", filled(places, places, is_mirrored=True)),
        (20, "logic", filled(steps, steps)),
        (1, "logic", lambda order: [statements.given_name(order)]),
        (2, "logic", lambda order: [Example([], order.choice(prose), [])]),
        (25, "physics", lambda order: [scenes.written(order)]),
        (1, "physics", lambda order: [scenes.composed(order)]),
        (3, "physics", lambda order: [scenes.assembled(order)]),
        (1, "physics", lambda order: [Example([], order.choice(prose), ["scene other"])]),
    ]


def main() -> None:
    chosen = options(__doc__, "translator", 1.5e-3)
    layout = Layout(Tokenizer.from_file(str(chosen.base / "tokenizer.json")))
    sorts = sources(chosen.data)

    def prepare(step: int) -> Batch:
        order, pieces, room = random.Random(step), [], ROWS * ROW
        while room > 0:
            _, schema, make = order.choices(sorts, [weight for weight, _, _ in sorts])[0]
            for example in make(order):
                pieces.append([piece(layout, schema, example)])
                room -= len(pieces[-1][0].tokens)
        return pack(sorted(pieces, key=lambda task: -len(task[0].tokens)), ROWS, ROW)

    def losses(batch: Batch) -> dict[str, Tensor]:
        return {"calls": writing_loss(reader, states_of(reader, batch), batch, batch["task"] >= 0) / (ROWS * 10)}

    reader = Reader(chosen.base, DEVICE, RANK)
    # The reader of fiction knows the shorthand already, and how to copy a name.
    adapter.load(chosen.adapter or ADAPTERS / "fiction.safetensors", reader.adapters, {})
    fit(reader, round(chosen.share * STEPS), prepare, losses, chosen)
    adapter.save(chosen.output, reader.adapters, {})


if __name__ == "__main__":
    main()
