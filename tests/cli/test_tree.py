import os
import re
from pathlib import Path

import yaml

from shapelens.dialects.models import MODEL_SUFFIXES
from shapelens.dialects.recognize import OWN_SUFFIXES
from tests.commands import BAD, GOOD, run, write

DRIVER = """\
Running [ MIGraphX Version: 2.12.0 ]: migraphx-driver read a.onnx
Reading: a.onnx
module: "main"
operand = @param:operand -> float_type, {4}, {1}
"""
NAMESAKES = {
    "zipped.pt": b"PK\x03\x04\0\0" + GOOD.encode(),
    "pickled.pt": b"\x80\x02\x8a\nl\xfc\x9c",
    "page.pt": '<metal:block use-macro="main">',
    "soup.recipe": "ingredients { leeks: 2 }",
    "port.recipe": 'SUMMARY="A port"',
    "books.txt": "Reading: Ulysses",
    "empty.txt": "",
    "train.log": GOOD,
}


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


def test_the_hook_checks_graphs_and_passes_their_namesakes():
    [hook] = yaml.safe_load(Path(__file__).parents[2].joinpath(".pre-commit-hooks.yaml").read_text())
    command = [*hook["entry"].split()[1:], "--format", "json"]
    write(NAMESAKES | {"labels.pbtxt": "cat, dog\n", "net.pt": BAD, "run.log": DRIVER, "net.model": BAD})
    assert all(re.search(hook["files"], name) for name in (*NAMESAKES, "net.pt", "run.log"))
    ran = run(*command, *NAMESAKES, "labels.pbtxt")
    assert (ran.status, ran.paths, ran.err) == (0, [], "")
    assert run(*command, "net.pt", "run.log", "net.model").paths == ["net.pt", "run.log", "net.model"]


def test_caffe_text_named_pt_and_the_drivers_output_are_found_among_their_namesakes():
    late = DRIVER.replace("module:", "\n" * 300_000 + "module:")
    write(NAMESAKES | {"late.txt": late, "net.pt": GOOD, "old.out": DRIVER.partition("\n")[2], "run.log": DRIVER})
    ran = run("check", "--format", "json")
    dialects = {file["path"]: file["dialect"] for file in ran.files}
    assert dialects == {"late.txt": "migraphx", "net.pt": "caffe", "old.out": "migraphx", "run.log": "migraphx"}
    assert ran.err == ""


def test_a_mistake_in_its_first_line_does_not_hide_a_graph():
    write({"a.pt": f'name "a"\n{GOOD}', "b.recipe": '}\noperand { name: "x" }', "ge_proto_1_Build.txt": "}"})
    assert found() == found("--only-graphs", *sorted(os.listdir())) == ["a.pt", "b.recipe", "ge_proto_1_Build.txt"]


def test_a_graph_in_utf_16_is_reported_whatever_its_suffix():
    write({"run.txt": DRIVER.encode("utf-16"), "notes.txt": "Hello".encode("utf-16")})
    assert run("check").err == "error: run.txt: the file is UTF-16; save it as UTF-8\n"
