"""Checks a corpus on a Ray cluster: python -m storyworld.ray_job STORIES.jsonl RESULTS.jsonl [-- OPTIONS]

Every node needs this package and its models. Only the driver reads and writes files, so nothing need be shared.
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import ray

from . import TOGETHER, Checker, Error

# The driver holds so many stories at once.
ROUND = 20_000


class Worker:
    """Rows go as JSON text, so that their fields may differ. Ray runs a lost worker's rows again on another."""

    def __init__(self, options: Sequence[str]) -> None:
        self.options = options
        self.checker = Checker(options)

    def __call__(self, batch: dict[str, Any]) -> dict[str, list[str]]:
        records = [as_record(text) for text in batch["text"]]
        try:
            results = list(self.checker.check_all(records))
        except Error:
            self.checker.close()
            self.checker = Checker(self.options)
            results = list(self.checker.check_all(records))
        return {
            "result": [json.dumps({**one, "line": int(at)}) for one, at in zip(results, batch["line"], strict=True)]
        }


def as_record(line: str) -> dict[str, Any]:
    """The program calls an empty record invalid."""
    try:
        record = json.loads(line)
    except ValueError:
        return {}
    return record if isinstance(record, dict) else {}


def done_before(results: Path) -> dict[int, object]:
    """The id of each line that an earlier run finished. A torn last one is cut off."""
    done, length = {}, 0
    with results.open("a+b") as file:
        file.seek(0)
        for line in file:
            if line.endswith(b"\n"):
                result = json.loads(line)
                done[result["line"]] = result["id"]
                length += len(line)
        file.truncate(length)
    return done


def rounds(stories: Path, done: dict[int, object]) -> Iterator[list[dict[str, Any]]]:
    rows = []
    with stories.open(encoding="utf-8-sig", errors="surrogateescape") as file:
        for number, text in enumerate(file, 1):
            if done.get(number) is not None and done[number] != as_record(text).get("id"):
                raise SystemExit("The results so far are of other stories; name another file for them.")
            if text.strip() and number not in done:
                is_text = not any("\udc80" <= letter <= "\udcff" for letter in text)
                rows.append({"line": number, "text": text if is_text else ""})
            if len(rows) == ROUND:
                yield rows
                rows = []
    if rows:
        yield rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stories", type=Path)
    parser.add_argument("results", type=Path, help="in the order of finishing; a killed job goes on with it")
    parser.add_argument("--cores", type=int, default=2, help="for each worker")
    parser.add_argument("--batch", type=int, default=TOGETHER, help="stories that a worker takes at once")
    parser.add_argument("options", nargs="*", help="for storyworld check")
    chosen = parser.parse_intermixed_args()
    if chosen.results.exists() and chosen.results.samefile(chosen.stories):
        parser.error("the results would overwrite the stories")
    ray.init()
    workers = max(1, int(ray.cluster_resources()["CPU"]) // chosen.cores)
    done = done_before(chosen.results)
    with chosen.results.open("a", encoding="utf-8") as file:
        for rows in rounds(chosen.stories, done):
            checked = ray.data.from_items(rows, override_num_blocks=-(-len(rows) // chosen.batch)).map_batches(
                Worker,
                fn_constructor_args=[["--threads", str(chosen.cores), *chosen.options]],
                batch_size=chosen.batch,
                compute=ray.data.ActorPoolStrategy(min_size=1, max_size=workers, initial_size=workers),
                num_cpus=chosen.cores,
            )
            for row in checked.iter_rows():
                line = json.loads(row["result"])["line"]
                if line not in done:
                    done[line] = None
                    print(row["result"], file=file, flush=True)


if __name__ == "__main__":
    main()
