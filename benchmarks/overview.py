"""From the end of the analysis to the graph's first view: the server's answer, then the page in Chromium."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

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


def _answer(spelling: Spelling, nodes: int) -> tuple[float, Json]:
    with Client() as client:
        client.open(spelling.filename, network(spelling, nodes))
        seconds, answer = client.request("shapelens/overview", {"uri": client.uri})
    expect(len(answer["graph"]["nodes"]) >= nodes, "every node")
    return seconds, answer["graph"]


def _drawing(overview: Json) -> float:
    """With the browser's start."""
    with TemporaryDirectory() as folder:
        page = Path(folder, "graph.html")
        page.write_text(html(overview), "utf-8")
        start = perf_counter()
        shown = subprocess.run([*_CHROMIUM, _OFFLINE, page.as_uri()], capture_output=True, check=True).stdout
        seconds = perf_counter() - start
    expect(b'<rect class="box"' in shown, "boxes on the page")
    return seconds


def graph(dialects: Sequence[str]) -> None:
    text, rows = network(ONNX, NODES), []
    for name in dialects:
        turns = []
        for _ in range(_TURNS):
            answer, overview = _answer(SPELLINGS[name], NODES)
            turns.append((peer.seconds(text), answer, _drawing(overview), _drawing(_answer(SPELLINGS[name], 8)[1])))
        theirs, answer, large, small = map(median, zip(*turns, strict=True))
        page = max(large - small, 0)
        rows.append([name, *map(duration, (theirs, answer, page, answer + page)), times((answer + page) / theirs)])
    title = f"The first view of {NODES:,} nodes, after the analysis (target: 2 s)"
    table(title, ["Dialect", "Peer", "Answer", "Page", "Both", "As a multiple of the peer"], rows)
