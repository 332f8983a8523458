"""From the end of the analysis to the graph's first view: the server's answer, then the page in Chromium."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks import peer
from benchmarks.client import Client
from benchmarks.editing import expect
from benchmarks.graphs import ONNX, SPELLINGS, Spelling, network
from benchmarks.report import duration, table, times
from shapelens.ide.overview.data import Json
from shapelens.ide.overview.html import html

NODES = 5_000
_TURNS = 3
_CHROMIUM = [os.environ.get("CHROMIUM", "chromium"), "--headless", "--no-sandbox", "--disable-gpu", "--dump-dom"]
_OFFLINE = "--host-resolver-rules=MAP * ~NOTFOUND"
_STOPWATCH = """<script type="module">
const { height } = document.getElementById("nodes").getBoundingClientRect();
document.documentElement.replaceChildren(`${height} ${performance.now()}`);
</script>"""


def _answer(spelling: Spelling) -> tuple[float, Json]:
    with Client() as client:
        client.open(spelling.filename, network(spelling, NODES))
        seconds, answer = client.request("shapelens/overview", {"uri": client.uri})
    expect(len(answer["graph"]["nodes"]) >= NODES, "every node")
    return seconds, answer["graph"]


def _drawing(overview: Json) -> float:
    """By the page's own clock, from the start of its loading until its boxes are laid out."""
    with TemporaryDirectory() as folder:
        page = Path(folder, "graph.html")
        page.write_text(html(overview).replace("Content-Security-Policy", "", 1) + _STOPWATCH, "utf-8")
        shown = subprocess.run([*_CHROMIUM, _OFFLINE, page.as_uri()], capture_output=True, check=True).stdout
    height, milliseconds = map(float, re.findall(rb"[0-9.]+", shown))
    expect(height, "boxes on the page")
    return milliseconds / 1000


def graph(dialects: Sequence[str]) -> None:
    text, rows = network(ONNX, NODES), []
    for name in dialects:
        turns = []
        for _ in range(_TURNS):
            answer, overview = _answer(SPELLINGS[name])
            turns.append((peer.seconds(text), answer, _drawing(overview)))
        theirs, answer, page = map(median, zip(*turns, strict=True))
        rows.append([name, *map(duration, (theirs, answer, page, answer + page)), times((answer + page) / theirs)])
    title = f"The first view of {NODES:,} nodes, after the analysis (target: 2 s)"
    table(title, ["Dialect", "Peer", "Answer", "Page", "Both", "As a multiple of the peer"], rows)
