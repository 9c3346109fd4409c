"""Lays the reader's three tasks out as rows of tokens. Keep in step with src/reader/."""

import ast
import random
from dataclasses import dataclass, field

from tokenizers import Tokenizer

from passages import Passage
from slips import Edit, Slip, Story

ROW = 1536
START = 1
UNSCORED = -100
CONTEXT = 4


@dataclass
class Piece:
    """Prose, then branches. A token sees the first `prose` tokens, and its own branch from `branch` on."""

    tokens: list[int] = field(default_factory=lambda: [START])
    positions: list[int] = field(default_factory=lambda: [0])
    prose: list[int] = field(default_factory=lambda: [0])
    branch: list[int] = field(default_factory=lambda: [0])
    targets: list[int] = field(default_factory=lambda: [UNSCORED])
    # For hooks: the story's sentence that a token belongs to, and the slip whose words it is among.
    sentences: list[int] = field(default_factory=lambda: [-1])
    slips: list[int] = field(default_factory=lambda: [-1])

    def add(self, tokens: list[int], position: int, prose: int, branch: int) -> None:
        count = len(tokens)
        self.tokens += tokens
        self.positions += range(position, position + count)
        self.prose += [prose] * count
        self.branch += [branch] * count
        self.targets += [UNSCORED] * count
        self.sentences += [-1] * count
        self.slips += [-1] * count


def shorthand(call: str) -> list[str]:
    """`said.age("Ada", 9)` is written `age Ada| 9|said` and a line break, each part encoded apart."""
    standing, rest = call.split(".", 1)
    name, arguments = rest.split("(", 1)
    parts = [part for value in ast.literal_eval(f"[{arguments[:-1]}]") for part in (f" {value}", "|")]
    return [name, *(parts[:-1] if standing == "world" else [*parts, standing]), "\n"]


class Layout:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer

    def encode(self, *parts: str) -> list[int]:
        return [token for part in parts for token in self.tokenizer.encode(part, add_special_tokens=False).ids]

    def prose(self, sentences: list[str]) -> tuple[Piece, list[int]]:
        piece, ends = Piece(), []
        for text in sentences:
            piece.add(self.encode(f"## {text}", "\n"), len(piece.tokens), 0, 0)
            ends.append(len(piece.tokens))
        return piece, ends

    def calls(self, passage: Passage) -> Piece:
        piece, ends = self.prose([sentence.text for sentence in passage])
        for sentence, end in zip(passage, ends, strict=True):
            code = self.encode(*(part for call in sentence.calls for part in shorthand(call)))
            first = len(piece.tokens)
            piece.add(code, end, end, first)
            piece.targets[end - 1], *piece.targets[first:] = code + self.encode("##")
        return piece

    def answers(self, story: Story, order: random.Random) -> Piece:
        """Half the time with gaps, as when only the sentences that bear on a question fit."""
        needed = {question.evidence.sentence for question in story.questions if question.evidence}
        share = order.choice([1.0, 0.6])
        kept = [
            text for at, text in enumerate(story.sentences) if needed & {at, at + 1, at + 2} or order.random() < share
        ]
        piece, ends = self.prose(kept)
        for question in story.questions:
            asked = self.encode(f"? {question.text}", "\n")
            parts = [f" {question.evidence.new}", "|", f" {question.answer}"] if question.evidence else ["-"]
            reply = self.encode(*parts, "\n")
            piece.add(asked + reply[:-1], ends[-1], ends[-1], len(piece.tokens))
            piece.targets[-len(reply) :] = reply
        return piece

    def windows(self, sentences: list[str], slips: list[Slip], order: random.Random) -> list[Piece]:
        """A story cut as the reader cuts it, so that no hook can rest on having seen its partner."""
        marks: dict[int, tuple[int, Edit]] = {
            edit.sentence: (number, edit) for number, slip in enumerate(slips) for edit in (slip.fact, slip.wrong)
        }
        pieces, start = [], 0
        while start < len(sentences):
            first, end = max(0, start - CONTEXT), min(len(sentences), start + order.randint(12, 22))
            piece, ends = self.prose(sentences[first:end])
            for at in range(start, end):
                line = f"## {sentences[at]}"
                offsets = self.tokenizer.encode(line, add_special_tokens=False).offsets
                place = ends[at - first] - 1 - len(offsets)
                piece.sentences[place + 1 : place + len(offsets)] = [at] * (len(offsets) - 1)
                if at in marks:
                    number, edit = marks[at]
                    begins = line.find(edit.new)
                    for index, (left, right) in enumerate(offsets):
                        if index and right > begins and left <= begins + len(edit.new):
                            piece.slips[place + index] = number
            pieces.append(piece)
            start = end
        return pieces
