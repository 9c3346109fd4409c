"""Examples for the `logic` schema, made from wordings with slots. docs/training.md gives the format."""

import random
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from names import MEN, WOMEN
from passages import as_the_reader_sees

FOLDER = Path(__file__).parent / "wordings/logic"
WORDS = {
    slot: [word.strip().replace("_", " ").split(":") for word in words.split(",")]
    for slot, words in tomllib.loads((FOLDER / "words.toml").read_text()).items()
}
# A man's word, a woman's, and the one for either.
RELATIVES = [
    *["father mother parent", "son daughter child", "brother sister sibling"] * 3,
    *["husband wife spouse", "grandfather grandmother grandparent", "grandson granddaughter grandchild"] * 2,
    *["uncle aunt uncle", "nephew niece nephew", "cousin cousin cousin"],
    *["father-in-law mother-in-law parent-in-law", "son-in-law daughter-in-law child-in-law"],
]
OTHER_WORDS = ["brother-in-law sister-in-law sibling-in-law", "dad mom", "daddy mommy", "grandpa grandma"]
FORMS = {
    words.split()[0]: words.split()
    for words in [*RELATIVES, *OTHER_WORDS, "he she", "him her", "his her", "himself herself", "boy girl", "man woman"]
}
RELATIVE = re.compile(rf"(?i)\b({'|'.join(word for words in RELATIVES + OTHER_WORDS for word in words.split())})s?\b")
# Keep these in step with src/reader/masks.rs.
MASKS = "XYZWV"
PRONOUN = re.compile(r"(?i)\b(he|him|his|she|her|they|their)\b")
SLOT = re.compile(r"\{(?:([A-D])=)?([\w]+)(?:\.([\w-]+))?\}")
CHOICE = re.compile(r"\[([^][]*)\]")


@dataclass
class Example:
    context: list[str]
    text: str
    calls: list[str]


def chosen(text: str, order: random.Random) -> str:
    """One of each `[this/that]`."""
    while CHOICE.search(text):
        text = CHOICE.sub(lambda found: order.choice(found[1].split("/")), text)
    return text


def tidy(text: str) -> str:
    return re.sub(r" ([.,?])", r"\1", " ".join((text.lstrip()[:1].upper() + text.lstrip()[1:]).split()))


def name_for(is_woman: bool, order: random.Random) -> str:
    """One in six is made up, and one in thirty is of the other sex."""
    one, other = order.sample(WOMEN if is_woman != (order.random() < 0.03) else MEN, 2)
    return order.choice(MEN + WOMEN)[:3] + other[-3:].lower() if order.random() < 0.16 else one


class Filling:
    """What each slot stands for, in one use of a wording."""

    def __init__(self, wording: str, order: random.Random, earlier: "Filling | None" = None) -> None:
        self.order = order
        self.relation = {who: order.choice(RELATIVES).split()[0] for who in "ABCD"}
        self.is_woman = {who: order.random() < 0.5 for who in "ABCD"}
        for who, tie, of in re.findall(r"\b([A-D]) (rel|husband) ([A-D])\b", wording):
            if tie == "husband" or self.relation[who] == "husband":
                self.is_woman[who] = not self.is_woman[of]
        for who, other in re.findall(r"\{([A-D])=([A-D])", wording):
            self.is_woman[other] = self.is_woman[who]
        self.words = {who: [name_for(self.is_woman[who], order)] for who in "ABCD"}
        if earlier:
            known, who = order.choice("AB"), order.choice("AB")
            if earlier.is_woman[known] == self.is_woman[who]:
                self.words[who] = earlier.words[known]
        sort = order.random()
        ends = order.sample("BCDEFGHJKLMNOPQRSTUVWXYZ", 2)
        if sort > 0.8:
            ends = [
                f"the {word[0]}" if sort > 0.92 else word[0] for word in self.two("place" if sort > 0.92 else "town")
            ]
        self.words |= {"X": ends[:1], "Y": ends[1:]}
        for slot, slots in (
            ("place", "PQ"),
            ("thing", "TU"),
            ("kind", ["kind", "kind2"]),
            ("event", ["event", "event2"]),
        ):
            self.words |= dict(zip(slots, self.two(slot), strict=True))
        for slot, colour in zip(("shape", "shape2"), self.two("colour"), strict=True):
            self.words[slot] = [(f"{colour[0]} " if order.random() < 0.85 else "") + order.choice(WORDS["form"])[0]]

    def two(self, slot: str) -> list[list[str]]:
        return self.order.sample(WORDS[slot], 2)

    def word(self, found: re.Match[str]) -> str:
        _, slot, form = found.groups()
        if slot not in self.words:
            self.words[slot] = self.order.choice(WORDS[slot])
        word = self.words[slot]
        if form in (None, "s", "label"):
            return word[-1 if form else 0]
        if form == "a":
            return f"{'an' if word[0][0] in 'aeiou' else 'a'} {word[0]}"
        inflected = FORMS[self.relation[slot] if form.lower() == "rel" else form.lower()][self.is_woman[slot]]
        return inflected.capitalize() if form[0].isupper() else inflected

    def calls(self, label: str, text: str, seen: str) -> list[str]:
        """`seen` is the wording so far. A tie is given a sex only if that shows one."""
        calls = []
        for call in filter(None, map(str.strip, label.split(";"))):
            if tie := re.fullmatch(r"([A-D]) ([\w-]+) ([A-D])", call):
                who, word, of = tie.groups()
                forms = FORMS[self.relation[who] if word == "rel" else word]
                word = forms[self.is_woman[who] if re.search(rf"[{{=]{who}[.=]", seen) else 2]
                call = f"kin {{{who}}}| {word}| {{{of}}}"
            calls.append(SLOT.sub(lambda found: self.word(found).removeprefix("the "), call))
        for who in dict.fromkeys(re.findall(r"\{([A-D])\.[Hh](?:e|im|is)\}", text)):
            if f"{{{who}}}" in seen:
                calls.append(f"sex {self.words[who][0]}| {'female' if self.is_woman[who] else 'male'}")
        return calls


def sentences(wording: str, filling: Filling) -> list[tuple[str, list[str]]]:
    made, seen = [], ""
    for part in chosen(wording, filling.order).split("||"):
        text, label = part.split("=>")
        seen += text
        made.append((tidy(as_the_reader_sees(SLOT.sub(filling.word, text))), filling.calls(label, text, seen)))
    return made


def masked(example: Example, names: list[str], order: random.Random) -> Example:
    """The program masks the names that it is sure of, so a few are left."""
    found = re.findall(rf"\b(?:{'|'.join(names)})\b", example.text)
    hidden = [name for name in dict.fromkeys(found) if len(name) == 1 or order.random() < 0.85]
    masks = dict(zip(hidden, MASKS, strict=False))
    if example.text.endswith("?") and order.random() < 0.15:
        masks = {name: name.lower() for name in hidden if len(name) > 1} or masks

    def mask(text: str) -> str:
        return re.sub(rf"\b(?:{'|'.join(names)})\b", lambda name: masks.get(name[0], name[0]), text)

    return Example([], mask(example.text), [mask(call) for call in example.calls])


def examples(wording: str, before: str, order: random.Random, runs_on: bool = False) -> list[Example]:
    """A wording's sentences. Another wording comes before them, as it would in a story, and may lack its last full stop."""
    earlier = Filling(before, order)
    filling = Filling(wording, order, earlier)
    told, own = sentences(before, earlier), sentences(wording, filling)
    if runs_on:
        (first, first_calls), (second, calls) = told.pop(), own[0]
        own[0] = (f"{first.rstrip('.')} {second}", list(dict.fromkeys(first_calls + calls)))
    texts = [text for text, _ in told] if runs_on or order.random() < 0.75 else []
    people = [one.words[slot][0] for one in [filling, earlier][: 1 + runs_on] for slot in "ABCDXY"]
    names, made = [name for name in people if name[0].isupper()], []
    for index, (text, calls) in enumerate(own):
        needed = [name for name in names if re.search(rf"\b{name}\b", " ".join(calls)) and name not in text]
        follows_a_tie = bool(texts and RELATIVE.search(texts[-1]) and PRONOUN.search(texts[-1]))
        if PRONOUN.search(text) or needed or follows_a_tie or (index and RELATIVE.search(texts[-1])):
            is_near = index < 2 and not runs_on and order.random() < 0.5
            made.append(Example(texts[-1 if is_near else -2 :], text, calls))
        else:
            made.append(masked(Example([], text, calls), names, order))
        texts.append(text)
    return made


def wordings(pattern: str) -> list[str]:
    return [line for path in sorted(FOLDER.glob(pattern)) for line in path.read_text().splitlines() if line]


def given_name(order: random.Random) -> Example:
    sex, names = order.choice([("female", WOMEN), ("male", MEN)])
    name = order.choice(names)
    return Example([], name, [f"sex {name}| {sex}"])
