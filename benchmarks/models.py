"""Binary ONNX models, beside `onnx.checker` with `full_check`, as whole processes."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.editing import expect
from benchmarks.report import against, duration, megabytes, table

# It refuses some models that onnxruntime runs, but only once it has done its work.
_PEER = """import contextlib, sys, onnx
with contextlib.suppress(onnx.shape_inference.InferenceError):
    onnx.checker.check_model(sys.argv[1], full_check=True)"""
# A child's peak memory starts at its parent's, so a small process starts the one that is measured.
_METER = """import os, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(status, time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)"""
_HEAVY = """import sys, onnx
from onnx import helper as h
nodes = [h.make_node("MatMul", [f"x{i}", f"w{i}"], [f"x{i + 1}"]) for i in range(128)]
weights = [h.make_tensor(f"w{i}", 1, (1024, 1024), bytes([i]) * (4 << 20), raw=True) for i in range(128)]
ends = [[h.make_tensor_value_info(name, 1, ["batch", 1024])] for name in ("x0", "x128")]
onnx.save(h.make_model(h.make_graph(nodes, "heavy", *ends, weights)), sys.argv[1])"""
_HEAD = ["Model", "Command", "Target", "Result", "Processor time", "Peak memory", "The peer", "Its memory"]


class Cost(NamedTuple):
    seconds: float
    processor: float
    memory: float


def _cost(folder: str, *arguments: str) -> Cost:
    """Medians of three, after a run that compiles the modules and reads the file."""
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
    environment["PYTHONPYCACHEPREFIX"] = folder
    runs = []
    for _ in range(4):
        command = [sys.executable, "-c", _METER, sys.executable, *arguments]
        status, *figures = map(float, subprocess.check_output(command, env=environment).split())
        expect(status == 0, "a sound model")
        runs.append(figures)
    return Cost(*map(median, zip(*runs[1:], strict=True)))


def _rows(folder: str, path: str, name: str, target: str) -> list[list[str]]:
    peer, rows = _cost(folder, "-c", _PEER, path), []
    for command, *rest in (["check"], ["annotate", "--output", str(Path(folder, "out.onnx"))]):
        ours = _cost(folder, "-m", "shapelens", command, path, *rest)
        times = against(peer.seconds, ours.seconds), against(peer.processor, ours.processor)
        theirs = duration(peer.seconds), megabytes(peer.memory)
        rows.append([name, f"`{command}`", target, *times, megabytes(ours.memory), *theirs])
    return rows


def models(_: Sequence[str]) -> None:
    with TemporaryDirectory() as folder:
        path = str(Path(folder, "heavy.onnx"))
        subprocess.run([sys.executable, "-c", _HEAVY, path], check=True)
        table("A binary model", _HEAD, _rows(folder, path, "512 MB of weights", "4x, 150 MB"))


def measure(paths: Sequence[Path]) -> None:
    with TemporaryDirectory() as folder:
        table("Binary models", _HEAD, [row for path in paths for row in _rows(folder, str(path), str(path), "1x")])
