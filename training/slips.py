"""Stories with the slips that can be planted in them, and questions. docs/training.md gives the format."""

import random
import re
from dataclasses import dataclass, field
from pathlib import Path

from passages import as_the_reader_sees


@dataclass
class Edit:
    sentence: int
    old: str
    new: str


@dataclass
class Slip:
    kind: str
    # The words that establish the fact; they are left alone unless the fact was planted too.
    fact: Edit
    wrong: Edit
    right: Edit
    excuse: Edit | None


@dataclass
class Question:
    text: str
    evidence: Edit | None
    answer: str


@dataclass
class Story:
    name: str
    sentences: list[str] = field(default_factory=list)
    # What stands before each sentence: a space, a blank line or a scene break.
    gaps: list[str] = field(default_factory=list)
    slips: list[Slip] = field(default_factory=list)
    traps: list[tuple[Edit, Edit]] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)

    @property
    def is_for_tuning(self) -> bool:
        return random.Random(self.name).random() < 0.06

    def edited(self, edits: list[Edit]) -> list[str]:
        sentences = self.sentences.copy()
        for edit in edits:
            sentences[edit.sentence] = sentences[edit.sentence].replace(edit.old, edit.new, 1)
        return sentences

    def drafts(self, order: random.Random) -> list[list[Slip]]:
        """The slips, dealt into groups that can be planted together without touching."""
        groups: list[tuple[list[Slip], set[int]]] = []
        for slip in order.sample(self.slips, len(self.slips)):
            touched = {slip.fact.sentence, slip.wrong.sentence}
            group = next((group for group in groups if not touched & group[1] and len(group[0]) < 5), None)
            if group is None:
                groups.append(group := ([], set()))
            group[0].append(slip)
            group[1].update(touched)
        return [slips for slips, _ in groups]


def edits(text: str) -> list[Edit]:
    """`7: old > new > other`, or `7: words` for words left alone."""
    number, words = text.split(": ", 1)
    old, *news = words.split(" > ")
    return [Edit(int(number) - 1, old, old if new == "=" else new) for new in news or [old]]


def load(path: Path, data: Path) -> list[Story]:
    book, end = b"", 0
    stories: list[Story] = []
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("@ "):
            book = (data / line[2:]).read_bytes()
        elif line.startswith("=== "):
            stories.append(story := Story(line[4:]))
        elif line.startswith("## ") and book:
            start, last = map(int, line[3:].split())
            is_paragraph = re.search(rb"\n\s*\n", book[end:start])
            story.gaps.append("\n\n" if is_paragraph else " ")
            story.sentences.append(as_the_reader_sees(book[start:last].decode()))
            end = last
        elif line.startswith("## "):
            story.gaps.append([" ", "\n\n", "\n\n* * *\n\n"][line.count("¶")])
            story.sentences.append(line[3:].lstrip("¶ "))
        elif line.startswith("? "):
            text, evidence, answer = line[2:].split(" | ")
            story.questions.append(Question(text, None if evidence == "-" else edits(evidence)[0], answer))
        elif line:
            kind, *fields = line.split(" | ")
            (fact,), later, *excuse = map(edits, fields)
            if kind == "trap":
                story.traps.append((fact, later[0]))
            else:
                story.slips.append(Slip(kind, fact, later[0], later[1], excuse[0][0] if excuse else None))
    return stories


def load_all(data: Path) -> list[Story]:
    return [story for path in sorted(Path(__file__).parent.glob("slips/*/*.txt")) for story in load(path, data)]
