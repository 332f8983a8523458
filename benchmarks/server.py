"""The server's latency, its growth with the graph, and its memory."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from time import sleep

from benchmarks import peer
from benchmarks.client import Client
from benchmarks.editing import Session, expect
from benchmarks.graphs import ONNX, SPELLINGS, network, with_weights
from benchmarks.report import against, duration, megabytes, table, times

NODES = 10_000
_TURNS = 5
_PAUSE = 0.05  # seconds after which the server is searching for causes and hints
_SWEEP = 2.0  # seconds after which the server has freed a closed file


def _opening(name: str, nodes: int) -> float:
    with Client() as client:
        return Session(client, SPELLINGS[name], nodes).opening


def latency(dialects: Sequence[str]) -> None:
    """The peer takes turns with the server, so that both meet the same state of the machine."""
    text = network(ONNX, NODES)
    rows = [["Target", "", "", "300x", "300x", "100x", "10x", "300x", "4x"]]
    for name in dialects:
        turns = [(peer.seconds(text), _opening(name, NODES)) for _ in range(_TURNS)]
        theirs, opening = map(median, zip(*turns, strict=True))
        with Client() as client:
            session = Session(client, SPELLINGS[name], NODES)
            slips = session.slip(), session.slip(pause=_PAUSE)
            ours = [*slips, session.restructure(), session.resize(), session.ask(), opening]
        rows.append([name, megabytes(session.size), duration(theirs), *(against(theirs, seconds) for seconds in ours)])
    head = ["Error on or off", "During a search", "Typing, p95", "New input size", "Hover, completion, hints", "Open"]
    table(f"{NODES:,} nodes", ["Dialect", "Text", "Peer", *head], rows)


def growth(dialects: Sequence[str]) -> None:
    rows = [["Target", "2x at most", "12x at most", "12x at most", "25x at most"]]
    for name in dialects:
        slips, sessions, counts = [], [], (NODES // 10, NODES, NODES * 10)
        for nodes in counts:
            with Client() as client:
                sessions.append(Session(client, SPELLINGS[name], nodes))
                slips.append(sessions[-1].slip())
        openings = [min(_opening(name, nodes) for _ in range(2)) for nodes in counts]
        rows.append([
            name,
            ", ".join(times(later / slips[0]) for later in slips[1:]),
            ", ".join(times(large / small) for small, large in pairwise(openings)),
            ", ".join(times(large.memory / max(small.memory, 1)) for small, large in pairwise(sessions)),
            ", ".join(times(session.memory / session.size) for session in sessions[1:]),
        ])  # fmt: skip
    head = ["Dialect", "An edit, over 1,000 nodes", "Opening, per tenfold", "Memory, per tenfold", "Memory over text"]
    table("At 10,000 and at 100,000 nodes", head, rows)


def weights(_: Sequence[str]) -> None:
    rows = []
    for size in (10_000_000, 100_000_000):
        with Client() as client:
            client.open(ONNX.filename, with_weights(1000))
            client.close()
            idle = client.memory()
            seconds = client.open(ONNX.filename, with_weights(size))
            expect(not client.errors, "a clean graph")
            rows.append([megabytes(size), duration(seconds), times((client.memory() - idle) / size)])
    table("Inline weights", ["Text", "Open", "Peak memory over text (target: 4x at most)"], rows)


def leaks(_: Sequence[str]) -> None:
    with Client() as client:
        session = Session(client, ONNX, NODES // 10)
        edits, reopenings = [], []
        for repeats in (500, 5_000):
            session.slip(repeats)
            edits.append(client.memory("VmRSS"))
        for count in (10, 100):
            for _round in range(count):
                client.close()
                client.open(ONNX.filename, client.text)
            sleep(_SWEEP)
            reopenings.append(client.memory("VmRSS"))
    rows = [
        ["1,000 edits, then 10,000", *map(megabytes, edits)],
        ["10 reopenings, then 100", *map(megabytes, reopenings)],
    ]
    table("The server's memory over time, on 1,000 nodes", ["After", "First", "Then"], rows)
