"""Runs the commands, and gives them small graphs to work on."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from click.testing import CliRunner

from shapelens.cli.main import main

INSTALLED = str(Path(sys.executable).with_name("shapelens"))

GOOD = """\
layer { name: "in" type: "Input" top: "data" input_param { shape { dim: [1, 3, 8, 8] } } }
layer {
  name: "conv" type: "Convolution" bottom: "data" top: "conv"
  convolution_param { num_output: 4 kernel_size: 3 pad: 1 }
}
layer { name: "relu" type: "ReLU" bottom: "conv" top: "conv" }
layer { name: "join" type: "Concat" bottom: "data" bottom: "conv" top: "join" }
"""
BAD = GOOD.replace("pad: 1", "pad: 0")
WARNED = GOOD.replace("pad: 1", "pad: 1 dilatoin: 1")


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def files(self):
        return json.loads(self.out)["files"]

    @property
    def paths(self):
        return [file["path"] for file in self.files]


def run(*args, stdin=None):
    """In this process, which is quick."""
    result = CliRunner(env={"FORCE_COLOR": None}).invoke(main, args, input=stdin, catch_exceptions=False)
    streams = (data.decode("utf-8", "surrogateescape") for data in (result.stdout_bytes, result.stderr_bytes))
    return Ran(result.exit_code, *streams)


def run_installed(*args, env=None):
    done = subprocess.run([INSTALLED, *args], capture_output=True, encoding="utf-8", env=os.environ | (env or {}))
    return Ran(done.returncode, done.stdout, done.stderr)


def write(files):
    """Makes files under the current folder."""
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
