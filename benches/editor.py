#!/usr/bin/env python3
"""Time `storyworld lsp` on a folder of chapters that is already in the cache: editor.py FOLDER [PROGRAM].
The slip is typed into a buffer only."""

import json
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

FACT = "Old Mr Threlkeld had grey eyes."
SLIP = "Mr Threlkeld rubbed his brown eyes."

program = sys.argv[2] if len(sys.argv) > 2 else Path(__file__).parent.parent / "scripts/storyworld"
server = subprocess.Popen([program, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
arrivals: queue.Queue[dict[str, Any]] = queue.Queue()


def listen() -> None:
    assert server.stdout
    while header := server.stdout.readline():
        server.stdout.readline()
        arrivals.put(json.loads(server.stdout.read(int(header.split()[1]))))


def send(method: str, parameters: dict[str, Any], **more: int) -> None:
    assert server.stdin
    body = json.dumps({"jsonrpc": "2.0", "method": method, "params": parameters, **more}).encode()
    server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
    server.stdin.flush()


def until(
    is_it: Callable[[dict[str, Any]], bool], meanwhile: Callable[[dict[str, Any]], None] = lambda _: None
) -> None:
    while not is_it(message := arrivals.get(timeout=3600)):
        meanwhile(message)


threading.Thread(target=listen, daemon=True).start()
chapter = max(path for path in Path(sys.argv[1]).resolve().iterdir() if path.suffix in (".md", ".txt"))
document, text = {"uri": chapter.as_uri()}, f"{FACT}\n\n{chapter.read_text()}"
send("initialize", {"capabilities": {}}, id=0)
send("textDocument/didOpen", {"textDocument": {**document, "text": text}})
until(lambda message: message.get("params", {}).get("uri") == document["uri"])

published: list[dict[str, Any]] = []
typed, hovers = time.monotonic(), []
send("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": f"{text}\n\n{SLIP}"}]})
while not any("Threlkeld" in json.dumps(message) for message in published) and time.monotonic() - typed < 120:
    began = time.monotonic()
    send("textDocument/hover", {"textDocument": document, "position": {"line": 0, "character": 9}}, id=1)
    until(lambda message: message.get("id") == 1, published.append)
    hovers.append(time.monotonic() - began)
    time.sleep(0.1)
print(f"slip flagged {time.monotonic() - typed:.1f} s after the last keystroke (it gives up at 120)")
print(f"slowest of {len(hovers)} hovers meanwhile: {1000 * max(hovers):.0f} ms")
server.kill()
