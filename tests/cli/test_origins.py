"""Reports point at the code that a node was exported from, and quote a binary model in ONNX's own syntax."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from google.protobuf import text_format
from onnx import helper, parser

from shapelens.engine.analysis import Analysis
from shapelens.ide.hover import hover
from shapelens.ide.index import Index
from shapelens.ide.markup import Markup
from tests.commands import INSTALLED, run, write

GRAPH = """<ir_version: 10, opset_import: ["": 18]>
net (float[1, 3, 8, 8] x) => (float[1, ?, ?, ?] y) {
  [pool] p = MaxPool <kernel_shape = [3, 3]> (x)
  [join] y = Concat <axis = 1> (x, x, p)
}"""
CODE = "class Net:\n    def forward(self, x):\n        p = self.pool(x)\n        return cat([x, x, p], 1)\n"
TORCH = "/env/lib/site-packages/torch"


def dynamo(path, line, code):
    trace = f'File "/far/main.py", line 9, in forward\n    y = net(x)\n  File "{path}", line {line}, in forward\n'
    trace += f'    {code}\n  File "{TORCH}/nn/modules/pooling.py", line 7, in forward\n    return F.pool(input)'
    return {"pkg.torch.onnx.stack_trace": trace, "pkg.torch.onnx.name_scopes": "['', 'up', 'up.0', 'cat']"}


def exported(path="/far/project/src/net.py", script=False, last="return cat([x, x, p], 1)"):
    model = parser.parse_model(GRAPH)
    for node, line, code in zip(model.graph.node, (3, 4), ("p = self.pool(x)", last), strict=True):
        if script:
            frames = f"{TORCH}/nn/functional.py(7): pool", f"{path}({line}): forward", "/far/main.py(9): <module>"
            node.doc_string = "".join(f"{frame}\n" for frame in frames)
        else:
            helper.set_metadata_props(node, dynamo(path, line, code))
    return model


def save(**how):
    model = exported(**how)
    write({"m.onnx": model.SerializeToString(), "m.pbtxt": text_format.MessageToString(model)})


def error(path="m.onnx"):
    [found] = run("check", path, "--format", "json").files[0]["diagnostics"]
    return found


@pytest.fixture(autouse=True)
def _repository(_in_empty_folder):
    Path(".git").mkdir()
    write({"src/net.py": CODE})
    save()


@pytest.mark.parametrize("path", ["m.onnx", "m.pbtxt"])
def test_the_failing_node_and_its_cause_name_their_lines(path):
    found = error(path)
    assert found["origin"] == {
        "module": "up.0",
        "path": "/far/project/src/net.py",
        "line": 4,
        "function": "forward",
        "code": "return cat([x, x, p], 1)",
        "file": "src/net.py",
    }
    assert found["related"][0]["origin"]["line"] == 3
    lines = "from: src/net.py:4: return cat([x, x, p], 1)\nrelated: src/net.py:3: p = self.pool(x)\n"
    assert lines in run("check", path).out
    assert ",file=src/net.py,line=4::" in run("check", path, "--format", "github").out
    [result] = json.loads(run("check", path, "--format", "sarif").out)["runs"][0]["results"]
    place = {"artifactLocation": {"uri": "src/net.py"}, "region": {"startLine": 4}}
    assert result["locations"][0]["physicalLocation"] == place
    related = [one["physicalLocation"]["artifactLocation"]["uri"] for one in result["relatedLocations"]]
    assert related[-3:] == [path, "src/net.py", "src/net.py"]


def test_annotations_start_at_the_root_from_any_folder(monkeypatch):
    monkeypatch.chdir("src")
    assert ",file=src/net.py,line=4::" in run("check", "../m.onnx", "--format", "github").out


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"other/net.py": CODE}, "src/net.py"),
        ({"project/src/net.py": CODE}, "project/src/net.py"),
        ({"copy/src/net.py": CODE}, None),
        ({"src/net.py": "import os\n" + CODE}, None),
        ({"src/net.py": ""}, None),
        ({"src/net.py": b"\xef\xbb\xbf" + CODE.replace("\n", "\r\n").encode()}, "src/net.py"),
    ],
)
def test_only_one_best_file_whose_line_agrees_is_the_place(files, expected):
    write(files)
    assert error()["origin"].get("file") == expected
    assert f",file={expected or 'm.onnx'}" in run("check", "m.onnx", "--format", "github").out


def test_a_trace_from_windows():
    save(path="C:\\Users\\me\\src\\net.py")
    assert error()["origin"]["file"] == "src/net.py"


@pytest.mark.parametrize("link", [None, "net.py", "src"])
def test_nothing_outside_the_workspace_is_a_place(link, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "src"
    Path("src").rename(outside)
    if link:
        os.symlink(outside if link == "src" else outside / link, link)
    save(path=str(outside / "net.py"))
    assert "file" not in error()["origin"]
    assert "from: net.py:4: return cat" in run("check", "m.onnx").out


def test_torchscript_has_no_code_so_the_path_and_function_must_agree():
    save(script=True)
    assert "from: src/net.py:4: in forward\n" in run("check", "m.onnx").out
    assert error("m.pbtxt")["origin"]["file"] == "src/net.py"
    write({"src/net.py": CODE.replace("forward", "other")})
    assert "file" not in error()["origin"]
    write({"src/net.py": CODE})
    save(script=True, path="/far/elsewhere/net.py")
    assert "file" not in error()["origin"]


def test_recorded_text_stays_text():
    save(last="a\x1b[2J\r::error::b `[c](d)`")
    for form in ("text", "github", "junit"):
        assert not {"\x1b", "\r"} & set(run("check", "m.onnx", "--format", form).out)
    text = Path("m.pbtxt").read_text()
    said = hover(Index(Analysis(text).settle()), text.index("Concat"), Markup()).text
    assert "Exported from `` net.py:4: a [2J ::error::b `[c](d)` `` in `up.0`" in said


def marked(report):
    lines = report.splitlines()
    pairs = [(line, lines[index + 1]) for index, line in enumerate(lines) if line.split(" |")[0].strip().isdigit()]
    for line, marks in pairs:
        signs = marks.split("|")[1].split()[0]
        yield int(line.split("|")[0]), line.split("| ")[1], line[marks.index(signs) :][: len(signs)]


def test_a_report_quotes_the_readable_dump():
    report, dump = run("check", "m.onnx").out, run("dump", "m.onnx", "--format", "onnx").out.splitlines()
    assert [word for *_, word in marked(report)] == ["p", "kernel_shape = [3, 3]"]
    assert all(dump[number - 1] == line for number, line, _ in marked(report))
    assert "'shapelens dump MODEL --format onnx'" in report
    assert run("dump", "m.onnx").out.splitlines()[error()["range"]["start"]["line"] - 1].strip() == 'input: "p"'
    assert subprocess.run([f"{INSTALLED}-headless", "m.onnx"], capture_output=True, text=True).stdout == report
