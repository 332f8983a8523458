"""`shapelens check` as a whole process, and the search for a fix."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

from benchmarks.editing import expect
from benchmarks.graphs import CAFFE, ONNX, SPELLINGS, network
from benchmarks.report import against, duration, table, times
from benchmarks.resnet import resnet152
from benchmarks.server import NODES
from shapelens.cli.fixing import apply_fixes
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


def sizes(paths: Sequence[Path]) -> None:
    """For graphs without errors, such as the ONNX export of all-MiniLM-L6-v2."""
    rows = []
    with TemporaryDirectory() as folder:
        for path in paths:
            checking, proving = (_process(folder, "-m", "shapelens", name, str(path)) for name in ("check", "sizes"))
            rows.append([path.name, duration(checking), "at most 3x as long", times(proving / checking)])
    table("`shapelens sizes` beside `check`, the whole process", ["File", "`check`", "Target", "Result"], rows)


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


def _blocks(count: int, pad: int, chained: bool) -> str:
    """Residual blocks that are sound with a pad of 1."""
    text = 'layer { name: "s0" type: "Input" top: "s0" input_param { shape { dim: [1, 8, 32, 32] } } }\n'
    for i in range(1, count + 1):
        x = f"s{(i - 1) * chained}"
        for name, bottom, amount in ((f"a{i}", x, pad), (f"b{i}", f"a{i}", 1)):
            settings = f"convolution_param {{ num_output: 8 kernel_size: 3 pad: {amount} }}"
            text += f'layer {{ name: "{name}" type: "Convolution" bottom: "{bottom}" top: "{name}" {settings} }}\n'
        text += f'layer {{ name: "s{i}" type: "Eltwise" bottom: "{x}" bottom: "b{i}" top: "s{i}" }}\n'
    return text


def copies(_: Sequence[str]) -> None:
    def seconds(count: int, chained: bool) -> float:
        analysis, start = Analysis(_blocks(count, 0, chained)), process_time()
        apply_fixes(analysis, diagnose(analysis), unsafe=False)
        expect(analysis.buffer.text == _blocks(count, 1, chained), "every copy mended")
        return process_time() - start

    rows = []
    for name, chained in (("chained", True), ("parallel", False)):
        few, some, many = (min(seconds(count, chained) for _ in range(2)) for count in (5, 50, 500))
        rows.append([name, duration(some), times(some / few), times(many / some)])
    head = ["Copies", "50 of them", "50 against 5 (target: 15x)", "500 against 50 (target: 15x)"]
    table("`--fix` on copies of one mistake, in processor time", head, rows)
