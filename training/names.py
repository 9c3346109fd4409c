"""Swaps the names in a passage, so that the reader learns to read who is meant and not to remember it."""

import random
import re
from pathlib import Path

from passages import Passage, Sentence

LISTS = Path(__file__).parent.parent / "src/english/lists"
MEN, WOMEN = ([name.title() for name in (LISTS / f"{sex}.txt").read_text().split()] for sex in ("men", "women"))
NAME = re.compile(r"\b[A-Z][a-z]{2,}\b")


def named(passage: Passage) -> set[str]:
    calls = (call for sentence in passage for call in sentence.calls if ".here(" in call)
    return {name for call in calls for name in NAME.findall(call)}


class Names:
    def __init__(self, passages: list[Passage]) -> None:
        prose = " ".join(sentence.text for passage in passages for sentence in passage)
        # Titles, and names that are also common words, stay.
        common = {word.title() for word in re.findall(r"\b[a-z]+\b", prose)} | {"Mrs", "Mme", "Madame", "Monsieur"}
        others = sorted(set().union(*map(named, passages)) - common - {*MEN, *WOMEN})
        self.pools = {name: pool for pool in (others, MEN, WOMEN) for name in pool if name not in common}

    def swapped(self, passage: Passage, order: random.Random) -> Passage:
        new = {name: order.choice(self.pools[name]) for name in sorted(named(passage)) if name in self.pools}

        def swap(text: str) -> str:
            return NAME.sub(lambda found: new.get(found[0], found[0]), text)

        return [Sentence(swap(sentence.text), [swap(call) for call in sentence.calls]) for sentence in passage]
