#!/usr/bin/env python3
"""Run the Ray job on two nodes on this machine, kill one midway, and see that no story is lost or doubled.
It needs the wheel, with `ray`."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ray.cluster_utils import Cluster

STORIES = 24

os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
cluster = Cluster(initialize_head=True, head_node_args={"num_cpus": 1, "include_dashboard": False})
worker = cluster.add_node(num_cpus=1)
with tempfile.TemporaryDirectory() as work:
    stories, results = Path(work, "stories.jsonl"), Path(work, "results.jsonl")
    texts = [f"Marta had grey eyes. She counted {number} sheep. Her brown eyes shut." for number in range(STORIES)]
    stories.write_text("".join(json.dumps({"id": at, "text": text}) + "\n" for at, text in enumerate(texts)))
    command = [sys.executable, "-m", "storyworld.ray_job", str(stories), str(results), "--cores=1", "--batch=2"]
    job = subprocess.Popen([*command, "--", "--cache-dir", work], env={**os.environ, "RAY_ADDRESS": cluster.address})
    while job.poll() is None and not (results.exists() and results.stat().st_size):
        time.sleep(0.1)
    cluster.remove_node(worker, allow_graceful=False)
    before = len(results.read_text().splitlines())
    job.wait()
    ids = sorted(json.loads(line)["id"] for line in results.read_text().splitlines())
cluster.shutdown()
print(f"a node was killed after {before} stories; {len(ids)} results for {len(set(ids))} of {STORIES}")
sys.exit(ids != list(range(STORIES)))
