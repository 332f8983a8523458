"""Real files, through the server."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from benchmarks import peer
from benchmarks.client import Client
from benchmarks.graphs import ONNX, network
from benchmarks.report import against, duration, megabytes, table

_EDITS = 20


def measure(paths: Sequence[Path]) -> None:
    """The peer reads only ONNX, so its time is taken on generated text and scaled to each file's size."""
    generated = network(ONNX, 5_000)
    per_byte = median(peer.seconds(generated) for _ in range(3)) / len(generated)
    rows = []
    for path in paths:
        text = path.read_text(encoding="ascii", errors="replace")
        digits = [match.start() for match in re.finditer(r"(?<=[ {\[])[1-8]\b", text)]
        with Client() as client:
            client.open(path.name, text)
            client.close()
            opening, edits = client.open(path.name, text), []
            for start in digits[len(digits) // (2 * _EDITS) :: len(digits) // _EDITS + 1]:
                edits += [
                    client.edit([(start, start + 1, digit)]) for digit in (str(int(text[start]) + 1), text[start])
                ]
        name = f"{path.parent.name}/{path.name}"
        opened = against(per_byte * len(text), opening)
        rows.append([name, megabytes(len(text)), opened, duration(median(edits)), duration(max(edits))])
    table("Files", ["File", "Text", "Open", "A changed digit, median", "Slowest"], rows)
