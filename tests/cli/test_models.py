"""Binary models, in every command that takes a graph."""

import json
import subprocess
from pathlib import Path

import numpy as np
import onnx
import pytest
from google.protobuf import text_format
from onnx import numpy_helper, parser

import shapelens
from tests.commands import INSTALLED, run, run_installed, write
from tests.dialects.recipe.test_binary import network

SOURCE = """<ir_version: 8, opset_import: ["": 17, "local": 1]>
net (float[n, 3, 8, 8] x, bool flag) => (float[n, ?] y) {
  [conv] c = Conv <pads = [PAD, PAD, PAD, PAD]> (x, w)
  [join] j = Concat <axis = 1> (x, c)
  f = local.Flat(j)
  y = If (flag) <then_branch = a () => (float[?, ?] t) { t = MatMul(f, m) },
                 else_branch = b () => (float[?, ?] e) { e = MatMul(f, m) }>
}
<domain: "local", opset_import: ["": 17]>
Flat (a) => (b) { to = Constant <value = int64[2] {0, -1}> () b = Reshape(a, to) }
"""
WEIGHT = 0.625


def model(pad=1):
    made = parser.parse_model(SOURCE.replace("PAD", str(pad)))
    made.graph.initializer.append(numpy_helper.from_array(np.full((4, 3, 3, 3), WEIGHT, np.float32), "w"))
    for branch in made.graph.node[-1].attribute:
        branch.g.initializer.append(onnx.helper.make_tensor("m", 1, (448, 2), [WEIGHT] * 896))
    unused = onnx.helper.make_tensor("", 1, (100,), [WEIGHT] * 100)
    made.functions[0].node.append(onnx.helper.make_node("Constant", [], ["unused"], value=unused, doc_string="trace"))
    return made


@pytest.fixture(autouse=True)
def _models(_in_empty_folder):
    write({"good.onnx": model().SerializeToString(), "bad.onnx": model(0).SerializeToString(), "m.TFLITE": network()})


def essence(ran):
    [file] = ran.files
    said = [(d["code"], d["node"], d["message"], [fix["title"] for fix in d["fixes"]]) for d in file["diagnostics"]]
    return ran.status, said, file.get("tensors"), file.get("total")


@pytest.mark.parametrize("command", ["check", "shapes", "summary"])
@pytest.mark.parametrize(("name", "pad"), [("good.onnx", 1), ("bad.onnx", 0)])
def test_results_are_those_of_the_text(command, name, pad):
    write({"net.pbtxt": text_format.MessageToString(model(pad))})
    binary = run(command, name, "--format", "json")
    assert essence(binary) == essence(run(command, "net.pbtxt", "--format", "json"))
    assert (binary.status, binary.files[0]["binary"]) == (1 - pad, True)


def test_the_installed_dump_has_no_weights_and_holds_the_ranges():
    ran = run_installed("dump", "bad.onnx")
    assert (ran.status, ran.err) == (0, "")
    assert not any(dropped in ran.out for dropped in ("raw_data", str(WEIGHT), "trace"))
    piped = run("check", "-", "--format", "json", stdin=ran.out)
    assert piped.files[0]["diagnostics"] == run("check", "bad.onnx", "--format", "json").files[0]["diagnostics"] != []
    assert 'type: "Conv2D"' in run("dump", "m.TFLITE").out
    assert run("dump", "net.pbtxt").status == 2


def test_external_data_is_not_needed():
    onnx.save(model(), "split.onnx", save_as_external_data=True, location="weights", size_threshold=200)
    Path("weights").unlink()
    assert str(shapelens.analyze("split.onnx").tensor("y")) == "float32[n, 2]"


def test_the_other_commands_take_models():
    assert "conv" in run("diff", "good.onnx", "bad.onnx").out
    assert run("graph", "m.TFLITE").out.startswith("digraph")
    data = Path("bad.onnx").read_bytes()
    assert run("check", "-", "--stdin-filename", "a.onnx", stdin=data).status == 1
    assert run("check", "-", "--stdin-filename", "a.onnx", "--fix", stdin=data)[:2] == (2, "")


def test_the_installed_commands_find_models_and_agree():
    ran = run_installed("check", "--format", "json")
    assert (ran.status, ran.paths) == (1, ["bad.onnx", "good.onnx", "m.TFLITE"])
    headless = subprocess.run([f"{INSTALLED}-headless", "--format", "json"], capture_output=True, text=True)
    assert (headless.returncode, json.loads(headless.stdout)["files"]) == (1, ran.files)


def test_reports_name_the_node_and_no_line_of_the_model():
    for form in ("text", "concise", "github", "junit", "sarif"):
        assert "In 'join': Concat needs equal" in run("check", "bad.onnx", "--format", form).out
    assert " of its dump" in run("check", "bad.onnx").out
    assert "file=bad.onnx::" in run("check", "bad.onnx", "--format", "github").out
    [result] = json.loads(run("check", "bad.onnx", "--format", "sarif").out)["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"] == {"artifactLocation": {"uri": "bad.onnx"}}
    assert "fixes" not in result


@pytest.mark.parametrize("flag", ["--fix", "--diff", "--report=bad.onnx"])
def test_a_model_is_never_written(flag):
    before = Path("bad.onnx").read_bytes()
    ran = run("check", "bad.onnx", flag, "--unsafe-fixes")
    assert Path("bad.onnx").read_bytes() == before
    assert ran.status > 0
    assert ("would overwrite" if "report" in flag else "a binary model is never changed") in ran.err
    assert "can be fixed with --fix." not in ran.out


@pytest.mark.parametrize(("name", "whole"), [("cut.onnx", "good.onnx"), ("cut.tflite", "m.TFLITE")])
def test_what_is_no_model_gets_its_reason(name, whole):
    data = Path(whole).read_bytes()
    pointer = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"
    cases = {b"": "empty", pointer: "git lfs pull", b"<html>\n": "holds text", data[: len(data) // 2]: "truncated"}
    for content, reason in cases.items():
        write({name: content})
        for command in ("check", "dump", "summary"):
            ran = run(command, name)
            assert (ran.status, reason in ran.err, name in ran.err) == (2, True, True), ran.err
        with pytest.raises(OSError, match=reason):
            shapelens.analyze(name)
