"""Labelled passages: sentences, each with the calls that it states."""

import re
from dataclasses import dataclass, field
from pathlib import Path

PLAIN = str.maketrans({"“": '"', "”": '"', "‘": "'", "’": "'", "_": None, "*": None, "…": "..."})


@dataclass
class Sentence:
    text: str
    calls: list[str] = field(default_factory=list)


Passage = list[Sentence]


def as_the_reader_sees(text: str) -> str:
    """Keep in step with src/manuscript/prose.rs."""
    return re.sub(r" ?(--+|—) ?", "—", " ".join(text.translate(PLAIN).split()))


def load(path: Path, data: Path) -> list[Passage]:
    """Read a label file. After a line `@ FILE`, a sentence is a byte span of that file under `data`."""
    book = b""
    passages: list[Passage] = [[]]
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("@ "):
            book = (data / line[2:]).read_bytes()
        elif line == "===":
            passages.append([])
        elif line.startswith("## "):
            text = line[3:]
            if book:
                start, end = map(int, text.split())
                text = book[start:end].decode()
            passages[-1].append(Sentence(as_the_reader_sees(text)))
        elif line:
            passages[-1][-1].calls.append(line.replace("’", "'").replace("‘", "'"))
    return [passage for passage in passages if passage]
