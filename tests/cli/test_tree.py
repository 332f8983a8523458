import os
import re
from pathlib import Path

import yaml

from shapelens.dialects.models import MODEL_SUFFIXES
from shapelens.dialects.recognize import OWN_SUFFIXES
from tests.commands import BAD, GOOD, run, write


def found(*args):
    return run("check", "--format", "json", *args).paths


def test_files_are_found_by_name_and_content_in_name_order():
    write(
        {
            "b/net.prototxt": GOOD,
            "a.txt": f'# A net\nname: "a"\n{GOOD}',
            "c.pbtxt": "item { id: 1 }",
            "CMakeLists.txt": "project(demo)\n",
            "notes.txt": "Note: set input_dim to 3\n",
            "news.recipe": "<?xml version='1.0'?>",
            "other.textproto": "item { id: 1 }",
            "net.py": GOOD,
            ".cache/net.prototxt": GOOD,
            "node_modules/net.prototxt": GOOD,
        }
    )
    assert found() == ["a.txt", "b/net.prototxt", "c.pbtxt"]
    assert found("b", "net.py", "b/") == ["b/net.prototxt", "net.py"]


def test_gitignore_files_apply_from_the_top_of_the_repository():
    write(dict.fromkeys(["m/a.prototxt", "m/old.prototxt", "m/k/old.prototxt", "m/out/b.prototxt"], GOOD))
    write({".git/HEAD": "", ".gitignore": "old.*\r\n!\r\nout/\r\n", "m/k/.gitignore": "!old.prototxt"})
    assert found() == found("m") == ["m/a.prototxt", "m/k/old.prototxt"]
    assert found("m/out", "m/old.prototxt") == ["m/out/b.prototxt", "m/old.prototxt"]


def test_excludes_spare_what_is_named_unless_forced():
    write(dict.fromkeys(["a.prototxt", "b.prototxt", "vendor/c.prototxt", "d.model"], GOOD))
    write({"shapelens.yaml": "exclude: [vendor/]\ninclude: '*.model'"})
    assert found("--exclude", "b.*") == ["a.prototxt", "d.model"]
    assert found("vendor") == found("vendor/c.prototxt") == ["vendor/c.prototxt"]
    assert found("--force-exclude", "vendor/c.prototxt", "a.prototxt") == ["a.prototxt"]


def test_links_and_pipes_do_no_harm():
    write({"d/net.prototxt": BAD})
    os.symlink("..", "d/up")
    os.symlink("net.prototxt", "d/same.prototxt")
    os.symlink("self.prototxt", "d/self.prototxt")
    os.mkfifo("d/pipe.prototxt")
    ran = run("check", "--format", "json")
    assert (ran.status, ran.paths) == (2, ["d/net.prototxt", "d/self.prototxt"])
    assert ran.files[0]["diagnostics"]


def test_an_empty_folder_is_remarked_on():
    assert run("check").err == "warning: no graph files were found\n"


def test_the_hook_takes_every_suffix_of_our_own():
    [hook] = yaml.safe_load(Path(__file__).parents[2].joinpath(".pre-commit-hooks.yaml").read_text())
    assert all(re.search(hook["files"], f"net{suffix}") for suffix in (*OWN_SUFFIXES, *MODEL_SUFFIXES))
    write({"net.prototxt": BAD})
    assert run(*hook["entry"].split()[1:], "net.prototxt").status == 1
