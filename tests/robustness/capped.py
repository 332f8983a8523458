"""Runs `shapelens check` as a user does, in a process with little memory."""

import os
import re
import subprocess

import pytest

from tests.commands import INSTALLED

MEMORY = 1 << 30
HANG = 300  # seconds; a guard, not a measure

_HEADING = re.compile(r"^(\w+)\[([\w-]+)\]: .*\n *--> (.*):\d+:\d+$", re.MULTILINE)


def run(folder, *args):
    resource = pytest.importorskip("resource")
    return subprocess.run(
        [INSTALLED, *args],
        cwd=folder,
        capture_output=True,
        encoding="utf-8",
        timeout=HANG,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "NO_COLOR": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY)),
    )


def verdicts(folder, texts):
    """For each named text, the set of what is said of it, as `severity: code`. Hints are left out."""
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    done = run(folder, "check", "--jobs", "1", *texts)
    assert not done.stderr
    assert max(map(len, done.stdout.splitlines())) < 1000
    said = {name: set() for name in texts}
    for severity, code, name in _HEADING.findall(done.stdout):
        if severity != "hint":
            said[name].add(f"{severity}: {code}")
    assert done.returncode == any(one.startswith("error") for found in said.values() for one in found)
    assert f"Checked {len(texts)} file" in done.stdout
    return said
