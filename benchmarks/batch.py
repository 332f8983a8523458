"""`shapelens check` as a whole process, and the search for a fix."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.editing import expect
from benchmarks.graphs import CAFFE, ONNX, SPELLINGS, network
from benchmarks.report import against, duration, table
from benchmarks.resnet import resnet152
from benchmarks.server import NODES
from shapelens.engine.analysis import Analysis
from shapelens.repair.diagnose import diagnose


def _process(folder: str, *arguments: str, repeats: int = 3) -> float:
    """The median time of a Python process, after a run that compiles its modules as installing would."""
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
    environment["PYTHONPYCACHEPREFIX"] = folder
    seconds = []
    for _ in range(repeats + 1):
        start = perf_counter()
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True, env=environment)
        seconds.append(perf_counter() - start)
    return median(seconds[1:])


def check(dialects: Sequence[str]) -> None:
    with TemporaryDirectory() as folder:

        def ours(filename: str, text: str, repeats: int = 3) -> float:
            Path(folder, filename).write_text(text)
            return _process(folder, "-m", "shapelens", "check", str(Path(folder, filename)), repeats=repeats)

        Path(folder, "peer.pbtxt").write_text(network(ONNX, NODES))
        theirs = _process(folder, "-m", "benchmarks.peer", str(Path(folder, "peer.pbtxt")))
        rows = [
            [f"{name}, {NODES:,} nodes", f"the peer, {duration(theirs)}", "3x", against(theirs, seconds)]
            for name in dialects
            for seconds in [ours(SPELLINGS[name].filename, network(SPELLINGS[name], NODES))]
        ]
        importing = _process(folder, "-c", "import onnx", repeats=9)
        small = against(importing, ours(CAFFE.filename, network(CAFFE, 180), repeats=9))
        rows.append(["caffe, 180 layers", f"`import onnx`, {duration(importing)}", "1.5x", small])
    table("`shapelens check`, the whole process", ["Graph", "Beside", "Target", "Result"], rows)


def repair(_: Sequence[str]) -> None:
    """One mistake at a time, in every seventh place where it can be made."""
    sound, rows = resnet152(), []
    slips = {"pad": ("pad: 1", "pad: 0"), "stride": ("stride: 1", "stride: 2"), "kernel": ("size: 3", "size: 5")}
    for kind, (old, new) in slips.items():
        parts, seconds, restored = sound.split(old), [], 0
        for place in range(1, len(parts), 7):
            analysis = Analysis(old.join(parts[:place]) + new + old.join(parts[place:])).settle()
            start = perf_counter()
            errors = [diagnostic for diagnostic in diagnose(analysis) if diagnostic.severity == "error"]
            if errors:
                seconds.append(perf_counter() - start)
                expect(errors[0].fixes, "a fix")
                restored += old in errors[0].fixes[0].title
        rows.append([kind, str(len(seconds)), str(restored), duration(median(seconds)), duration(max(seconds))])
    head = ["Mistake", "Cases", "Undone by the first fix", "Median", "Slowest (target: 200 ms)"]
    table("Root causes and verified fixes on ResNet-152", head, rows)
