import os
import subprocess

import pytest

from tests.commands import GOOD, run, write

WHITELIST = "*\n!*/\n!*.prototxt\nold.*\nbuild/\n"


def git(*args):
    subprocess.run(["git", *args], check=True, capture_output=True)


def found(*args):
    return run("check", "--format", "json", *args).paths


def nets(*names):
    write(dict.fromkeys(names, GOOD))


def test_a_tracked_file_is_checked_wherever_it_lies_unless_it_is_gone():
    tracked = [".ci/a.prototxt", 'models/"ü" b\n.prototxt', "models/a.prototxt", "node_modules/a.prototxt"]
    nets(*tracked, "models/gone.prototxt", "models/loose.prototxt", "new.prototxt", ".venv/a.prototxt")
    write({".gitignore": "models/*"})
    git("init")
    git("add", "-f", *tracked, "models/gone.prototxt")
    os.remove("models/gone.prototxt")
    assert found() == sorted([*tracked, "new.prototxt"])
    assert found("models") == found("./models/") == tracked[1:3]
    assert found(os.path.abspath("models")) == list(map(os.path.abspath, tracked[1:3]))
    assert found("--exclude", "models/", "--exclude", "n*") == tracked[:1]


@pytest.mark.parametrize("repository", [True, False])
def test_a_whitelist_hides_no_subfolder(repository):
    nets("a/b/net.prototxt", "a/old.prototxt", "a/net.pbtxt", "a/build/net.prototxt")
    write({".gitignore": WHITELIST})
    if repository:
        git("init")
    assert found() == ["a/b/net.prototxt"]
    assert found("a/build") == ["a/build/net.prototxt"]


def test_each_repository_speaks_for_itself_even_in_a_hook(monkeypatch):
    nets(*(f"{folder}/{name}.prototxt" for folder in ("nested", "module", "skipped") for name in "abc"))
    write({".gitignore": "skipped/\nc.*"})
    git("init")
    for folder in ("nested", "module", "skipped"):
        git("init", folder)
        write({f"{folder}/.git/info/exclude": "[ab].*"})
        git("-C", folder, "add", "-f", "a.prototxt")
    git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},module")
    monkeypatch.setenv("GIT_INDEX_FILE", os.path.abspath(".git/index"))
    assert found() == [f"{folder}/{name}.prototxt" for folder in ("module", "nested") for name in "ac"]


def test_without_git_a_warning_says_that_tracked_files_may_be_skipped(monkeypatch):
    nets("a.prototxt", "b.prototxt")
    git("init")
    monkeypatch.setenv("PATH", "")
    assert run("check").err == ""
    write({".gitignore": "b.*"})
    ran = run("check", "--format", "json")
    assert ran.paths == ["a.prototxt"]
    assert ran.err.startswith("warning: git could not be asked")
