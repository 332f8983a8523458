"""Patches, applied by the tools that they are for."""

import shutil
import subprocess
from pathlib import Path

import pytest

from shapelens.reports.patch import render_patch

TOOLS = [["git", "apply", "-p0"], ["patch", "-p0", "--batch"]]
NAMES = ["my nets/a b.pbtxt", 'a"b', '"a"', "it's", "网络/é b", "a\\b", "a\tb", "a\nb", " a ", "a\udce9", "./d/../d/a"]


@pytest.fixture(params=TOOLS, ids=lambda tool: tool[0])
def applied(request, tmp_path, monkeypatch):
    if not shutil.which(request.param[0]):
        pytest.skip("the tool is not installed")
    monkeypatch.chdir(tmp_path)

    def apply(name, old="a\n", new="b\n"):
        Path(name).resolve().parent.mkdir(exist_ok=True)
        Path(name).write_bytes(old.encode())
        subprocess.run(request.param, input=render_patch(name, old, new).encode(), check=True)
        return Path(name).read_bytes().decode()

    return apply


@pytest.mark.parametrize("name", NAMES, ids=ascii)
def test_any_name(applied, name):
    assert applied(name) == "b\n"


@pytest.mark.parametrize("old", ["x\r\na\r\ny\r\n", "x\r\na", "a\nx", "\ufeffa\n", "x\ra\r", "x\na\r\n\x0c\n"])
def test_any_line_ends(applied, old):
    assert applied("a b", old, old.replace("a", "b")) == old.replace("a", "b")


def test_an_absolute_path_and_a_link(applied, tmp_path):
    assert applied(str(tmp_path / "real")) == "b\n"
    Path("link").symlink_to("real")
    assert applied("link") == "b\n"
    assert Path("link").is_symlink()
