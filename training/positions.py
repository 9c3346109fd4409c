"""Wordings of where one thing lies from another: ours, mirrored, and those of StepGame's one-step items."""

import random
import re
from collections import Counter
from pathlib import Path

from passages import as_the_reader_sees

ACROSS = "left right, leftward rightward, lefthand righthand, leftmost rightmost, east west, northeast northwest, southeast southwest"
UPRIGHT = "above below, upper lower, top bottom, up down, upward downward, north south, northeast southeast, northwest southwest"
# A wording with one of these has no sure mirror image.
UNSURE_ACROSS = re.compile(
    r"(?i)\d|clock|noon|dial|ea?stern|stward|sterly|sun|wards|right (?!of|and|side|hand|corner)\w"
)
UNSURE_UPRIGHT = re.compile(
    r"(?i)\d|clock|noon|dial|neath|under|over|high|low\b|top[^ ]|atop|thern|thward|therly|stack|rest|hang|foot|ceil|floor"
)
SIDES = {
    "left": "left|west|[7-9]|10|11",
    "right": "right|east|[1-5]",
    "above": "above|upper|top|up|over(?! there)|north|front|1[0-2]|[12]",
    "below": "below|lower|bottom|down|under|south|[4-8]",
}
COMPASS = {"upper left": "northwest", "upper right": "northeast", "lower left": "southwest", "lower right": "southeast"}


def swapped(text: str, pairs: str) -> str:
    other = {one: two for pair in pairs.split(", ") for one, two in (pair.split(), pair.split()[::-1])}
    return re.sub(r"[A-Za-z]+", lambda word: other.get(word[0].lower(), word[0]), text)


def mirrored(wording: str, order: random.Random) -> str:
    for pairs, unsure in ((ACROSS, UNSURE_ACROSS), (UPRIGHT, UNSURE_UPRIGHT)):
        if order.random() < 0.5 and not unsure.search(wording.split("=>")[0]):
            wording = swapped(wording, pairs)
    return wording


def of_stepgame(path: Path) -> list[str]:
    """A one-step item's answer says what its sentence means. The call follows the sentence's first word of direction."""
    lines = [line.split(" ", 1)[1] for line in path.read_text(encoding="utf-8").splitlines()]
    meanings: dict[str, Counter[str]] = {}
    for sentence, line in zip(lines[::2], lines[1::2], strict=True):
        question, answer, _ = line.split("\t")
        slots = dict(zip(dict.fromkeys(re.findall(r"\b[A-Z]\b", sentence)), ("{X}", "{Y}"), strict=True))
        text = as_the_reader_sees(sentence)
        text = "".join(slots.get(part, part) for part in re.split(r"\b([A-Z])\b", text))
        one, other = (slots[letter] for letter in re.findall(r"\b[A-Z]\b", question))
        direction = answer.replace("-", " ")
        sides = direction.replace("upper", "above").replace("lower", "below").split()
        first = re.search(rf"\b({'|'.join(SIDES.values())})(\b|hand)", text.replace("45", ""))
        if first and not re.fullmatch("|".join(SIDES[side] for side in sides), first[1]):
            one, other, direction = other, one, swapped(direction, f"{ACROSS}, {UPRIGHT}")
        if re.search("north|south", text):
            direction = COMPASS[direction]
        meanings.setdefault(text, Counter())[f"lies {one}| {direction}| {other}"] += 1
    return [f"{text.replace('. ', '. => || ')} => {calls.most_common(1)[0][0]}" for text, calls in meanings.items()]
