#!/usr/bin/env python3
"""Time stories checked one run each, and as one batch, from empty caches: batch.py STORIES.jsonl [PROGRAM]."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

program = sys.argv[2] if len(sys.argv) > 2 else Path(__file__).parent.parent / "scripts/storyworld"
texts = [json.loads(line)["text"] for line in Path(sys.argv[1]).read_text().splitlines()]


def findings(*arguments: str | Path) -> list[list[str]]:
    """The ids that are found in each story."""
    out = subprocess.run([program, "check", *arguments, "--format", "json"], capture_output=True, check=False).stdout
    return [
        [one["id"] for one in json.loads(report)["findings"]]
        for report in (out.splitlines() if "--batch" in arguments else [out])
    ]


with tempfile.TemporaryDirectory() as work:
    began, apart = time.monotonic(), []
    for text in texts:
        Path(work, "story.txt").write_text(text)
        apart += findings(Path(work, "story.txt"), "--cache-dir", Path(work, "apart"))
    middle = time.monotonic()
    together = findings("--batch", sys.argv[1], "--cache-dir", Path(work, "together"))
    seconds = time.monotonic() - middle
print(f"the batch took {seconds / (middle - began):.2f} of the time: {3600 * len(texts) / seconds:.0f} stories an hour")
print(f"{sum(map(len, apart))} findings, and the batch's are {'the same' if apart == together else 'DIFFERENT'}")
