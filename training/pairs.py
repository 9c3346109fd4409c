"""Write the pairs of sentences that the second look is trained on, set out by the program itself."""

import argparse
import json
import random
import subprocess
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import slips
from slips import Edit, Story

CAUGHT_A_STORY = 30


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


def versions(story: Story, caught: list[list[int]]) -> list[tuple[list[Edit], list[Pair]]]:
    """Edits to make, and the pairs to take from the story so edited."""
    order = random.Random(story.name)
    innocent = [Pair("caught", whole(one), whole(other)) for one, other, _ in caught[:CAUGHT_A_STORY]]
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


def of_outline(story: Story) -> list[list[int]]:
    """Some innocent pairs across the scene break that parts an outline from its story."""
    scene = next((at for at, gap in enumerate(story.gaps) if "*" in gap), 0)
    pairs = [[one, other, 0] for one in range(scene) for other in range(scene, len(story.sentences))]
    return random.Random(story.name).sample(pairs, min(len(pairs), CAUGHT_A_STORY // 2))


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
    parser.add_argument("--work", type=Path, required=True, help="where train_reader.py left caught.jsonl")
    parser.add_argument("--program", default=Path(__file__).parent.parent / "scripts/storyworld")
    chosen = parser.parse_args()

    lines = map(json.loads, (chosen.work / "caught.jsonl").read_text().splitlines())
    caught = {line["story"]: line["pairs"] for line in lines}
    stories = slips.load_all(chosen.data)
    caught |= {story.name: of_outline(story) for story in stories if story.name.startswith("outlines")}
    jobs = [(story, *version) for story in stories for version in versions(story, caught.get(story.name, []))]
    requests = chosen.work / "requests.jsonl"
    requests.write_text("".join(json.dumps(request(*job)) + "\n" for job in jobs))
    settings = json.loads(subprocess.check_output([chosen.program, "settings", requests]))
    with (chosen.work / "pairs.jsonl").open("w") as file:
        for (story, _, pairs), shown in zip(jobs, settings, strict=True):
            for pair, texts in zip(pairs, shown, strict=True):
                if texts and pair.needs in " ".join(texts):
                    about = {"story": story.name, "tuning": story.is_for_tuning, "sort": pair.sort, "kind": pair.kind}
                    print(json.dumps({**about, "texts": texts, "words": [pair.one.new, pair.other.new]}), file=file)


if __name__ == "__main__":
    main()
