"""Finds continuity errors in fiction. The program does the work; this package runs it.

with storyworld.Checker() as checker:
    for finding in checker.check("Marta had grey eyes. Her brown eyes narrowed.")["findings"]:
        print(finding["message"])
"""

import json
import os
import shutil
import subprocess
import sysconfig
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any, Self, TypedDict, cast

__all__ = ["Checker", "Error", "Finding", "Passage", "Result"]

# As many as the program reads together.
TOGETHER = 16


class Error(RuntimeError):
    """The program could not run; the message says why."""


class Passage(TypedDict):
    """`quote` is bytes `start:end` of the text in UTF-8."""

    file: str
    chapter: str
    line: int
    start: int
    end: int
    quote: str


class Finding(TypedDict):
    id: str
    check: str
    entity: str
    confidence: float
    message: str
    evidence: list[Passage]
    proof: list[str]


class Result(TypedDict, total=False):
    """Only the status "clean" means a clean story. A record's other fields come back too."""

    id: Any
    status: str
    error: str
    words: int
    score: float
    findings: list[Finding]
    coverage: dict[str, Any]
    run: dict[str, Any]


def _program() -> str:
    beside = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    found = os.environ.get("STORYWORLD_PROGRAM") or shutil.which("storyworld", path=beside)
    if not found:
        raise Error("The storyworld program was not found; set STORYWORLD_PROGRAM to it.")
    return found


class Checker:
    """Keeps the models loaded until it is closed. `options` are the command's, such as `["--threads", "4"]`."""

    def __init__(self, options: Sequence[str] = ()) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (it lasts until `close`)
        command = [_program(), "check", "--batch", "-", *options]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._log)

    def check(self, text: str, premise: str | None = None) -> Result:
        return self._check([{"id": 0, "text": text, "premise": premise}])[0]

    def check_all(self, records: Iterable[Mapping[str, Any]]) -> Iterator[Result]:
        """A result for each record, in order. A record has an `id`, a `text` and perhaps a `premise`."""
        waiting = iter(records)
        while some := list(islice(waiting, TOGETHER)):
            yield from self._check(some)

    def _check(self, records: Sequence[Mapping[str, Any]]) -> list[Result]:
        into, out = self._process.stdin, self._process.stdout
        assert into and out
        lines = "".join(json.dumps(dict(record)) + "\n" for record in records).encode()
        # Written on another thread, or both pipes could fill.
        with ThreadPoolExecutor(1) as writer:
            writer.submit(lambda: (into.write(lines), into.flush()))
            results = [out.readline() for _ in records]
        if not results[-1].endswith(b"\n"):
            status = self._process.wait()
            self._log.seek(0)
            said = self._log.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise Error(said if status == 2 else f"storyworld ended with status {status}.")
        return [cast(Result, json.loads(line)) for line in results]

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()
        self._log.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
