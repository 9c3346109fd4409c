"""Write the pairs of sentences that the second look is trained on, set out by the program itself."""

import argparse
import json
import random
import re
import subprocess
from collections import Counter
from dataclasses import dataclass
from itertools import accumulate, combinations
from pathlib import Path

import slips
from slips import Edit, Story

CAUGHT_A_STORY = 30
# The program reads no file of more than 32 MB.
JOBS_AT_ONCE = 2000
# Sentences that have words of one of these sorts look alike, whatever else they say.
SORTS = {
    "number": r"\d+|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(twen|thir|for|fif|six)ty",
    "colour": "red|blue|green|yellow|white|black|brown|gr[ae]y|golden|dark|fair|pale",
    "relative": "(grand)?(father|mother|son|daughter)|brother|sister|wife|husband|uncle|aunt|cousin|nephew|niece",
    "time": r"\w+day|morning|evening|night|noon|spring|summer|autumn|winter|years?|months?|weeks?",
    "death": "dead|died|death|killed|buried|alive",
}


@dataclass
class Pair:
    # "slip", or the sort of innocent pair.
    sort: str
    one: Edit
    other: Edit
    kind: str = ""
    # Words that the setting must show, or the pair would be mislabelled.
    needs: str = ""


def whole(sentence: int) -> Edit:
    return Edit(sentence, "", "")


def versions(story: Story) -> list[tuple[list[Edit], list[Pair]]]:
    """Edits to make, and the pairs to take from the story so edited."""
    order = random.Random(story.name)
    innocent = [Pair("caught", whole(one), whole(other)) for one, other in alike(story, order)]
    found: list[tuple[list[Edit], list[Pair]]] = [([], innocent + [Pair("trap", *trap) for trap in story.traps])]
    for draft in story.drafts(order):
        facts = [slip.fact for slip in draft]
        flawed = [Pair("slip", slip.fact, slip.wrong, slip.kind) for slip in draft]
        twins = [Pair("twin", slip.fact, slip.right) for slip in draft]
        for slip in draft:
            # An edited sentence is not wrong in itself.
            others = [other for other in range(len(story.sentences)) if abs(other - slip.fact.sentence) > 2]
            if others:
                flawed.append(Pair("stranger", whole(order.choice(others)), slip.wrong))
            if slip.excuse:
                excused = Pair("excused", slip.fact, slip.wrong, needs=added(slip.excuse))
                found.append(([slip.fact, slip.wrong, slip.excuse], [excused]))
        found.append((facts + [slip.wrong for slip in draft], flawed))
        found.append((facts + [slip.right for slip in draft], twins))
    return found


def alike(story: Story, order: random.Random) -> list[tuple[int, int]]:
    """Innocent pairs such as the hooks catch: those that share rare words, or sorts of words."""
    bags = [
        {word[:5] for word in re.findall(r"\w{3,}", text.lower())}
        | {f"#{sort}" for sort, pattern in SORTS.items() if re.search(rf"\b({pattern})\b", text.lower())}
        for text in story.sentences
    ]
    uses = Counter(word for bag in bags for word in bag)

    def likeness(pair: tuple[int, int]) -> float:
        one, other = (bags[at] for at in pair)
        shared = sum((2 if word[0] == "#" else 1) / uses[word] ** 0.7 for word in sorted(one & other))
        return float(shared / (len(one) + len(other) + 10) ** 0.5 * order.uniform(0.6, 1.4))

    return sorted(combinations(range(len(bags)), 2), key=likeness, reverse=True)[: min(CAUGHT_A_STORY, len(bags))]


def added(edit: Edit) -> str:
    new = [word for word in edit.new.split() if word.strip('.,"') not in edit.old]
    return max(new, key=len, default="")


def request(story: Story, edits: list[Edit], pairs: list[Pair]) -> dict[str, object]:
    sentences = story.edited(edits)
    parts = [gap + sentence for gap, sentence in zip(story.gaps, sentences, strict=True)]
    starts = [0, *accumulate(len(part.encode()) for part in parts)]

    def byte(edit: Edit) -> int:
        """An edit may add a sentence, so the middle of its new words says which is meant."""
        part, at = parts[edit.sentence], parts[edit.sentence].find(edit.new)
        middle = part.find(added(edit), at) if added(edit) else at + len(edit.new) // 2
        return starts[edit.sentence] + len(part[: middle if edit.new and at >= 0 else len(part) // 2].encode())

    for pair in pairs:
        pair.one, pair.other = sorted((pair.one, pair.other), key=lambda edit: edit.sentence)
    return {"text": "".join(parts), "pairs": [[byte(pair.one), byte(pair.other)] for pair in pairs]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds books/")
    parser.add_argument("--work", type=Path, required=True, help="where pairs.jsonl is written")
    parser.add_argument("--program", default=Path(__file__).parent.parent / "scripts/storyworld")
    chosen = parser.parse_args()

    chosen.work.mkdir(parents=True, exist_ok=True)
    jobs = [(story, *version) for story in slips.load_all(chosen.data) for version in versions(story)]
    requests, settings = chosen.work / "requests.jsonl", []
    for first in range(0, len(jobs), JOBS_AT_ONCE):
        requests.write_text("".join(json.dumps(request(*job)) + "\n" for job in jobs[first : first + JOBS_AT_ONCE]))
        settings += json.loads(subprocess.check_output([chosen.program, "settings", requests]))
    with (chosen.work / "pairs.jsonl").open("w") as file:
        for (story, _, pairs), shown in zip(jobs, settings, strict=True):
            for pair, texts in zip(pairs, shown, strict=True):
                if texts and pair.needs in " ".join(texts):
                    about = {"story": story.name, "tuning": story.is_for_tuning, "sort": pair.sort, "kind": pair.kind}
                    print(json.dumps({**about, "texts": texts, "words": [pair.one.new, pair.other.new]}), file=file)


if __name__ == "__main__":
    main()
