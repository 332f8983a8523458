"""`pack`, `check --fix --output` and `annotate`."""

import os
from pathlib import Path

import onnx
import pytest
from google.protobuf import text_format

from tests.commands import BAD, GOOD, run, write
from tests.sources.onnx.models import rich


@pytest.fixture(autouse=True)
def _model(_in_empty_folder):
    write({"m.onnx": rich().SerializeToString()})


def recorded(graph):
    infos = [*graph.value_info, *graph.output]
    return {i.name: [dim.dim_param or dim.dim_value for dim in i.type.tensor_type.shape.dim] for i in infos}


@pytest.mark.parametrize("form", ["protobuf", "onnx"])
def test_dump_then_pack(form):
    text = run("dump", "m.onnx", "--format", form).out
    assert run("pack", "-", "--weights", "m.onnx", "--output", "new.onnx", stdin=text) == (0, "", "")
    assert onnx.load("new.onnx") == rich()
    refused = run("pack", "-", "--weights", "m.onnx", "-o", "no.onnx", stdin=text.replace("[50, 100]", "[5, 100]"))
    assert (refused.status, "'spare'" in refused.err, os.path.exists("no.onnx")) == (1, True, False)


def test_pack_warns_of_errors_in_what_it_wrote():
    text = run("dump", "m.onnx").out.replace("[1, 1, 1, 1]", "[1, 1, 1]")
    assert "but has 1 error" in run("pack", "-", "--weights", "m.onnx", "-o", "new.onnx", stdin=text).err


def test_fix_writes_a_model_only_to_output():
    model = rich()
    model.graph.node[1].op_type = "LeakyReLU"
    write({"bad.onnx": model.SerializeToString()})
    assert "--output" in run("check", "bad.onnx", "--fix", "--unsafe-fixes").err
    assert onnx.load("bad.onnx") == model
    assert run("check", "bad.onnx", "--fix", "--unsafe-fixes", "--output", "bad.onnx").status == 0
    assert onnx.load("bad.onnx") == rich()


@pytest.mark.parametrize("text", [BAD, GOOD])
def test_fix_writes_text_to_output(text):
    write({"net.prototxt": text})
    assert run("check", "net.prototxt", "--fix", "--output", "new.prototxt").status == 0
    assert (Path("net.prototxt").read_text(), Path("new.prototxt").read_text()) == (text, GOOD)


@pytest.mark.parametrize(
    "call",
    [
        "check m.onnx --output new.onnx",
        "check . --fix --output new.onnx",
        "check net.prototxt --fix --output m.onnx",
        "annotate m.onnx",
        "annotate m.onnx --output net.prototxt",
        "annotate m.onnx --output nowhere/new.onnx",
        "pack m.onnx --weights m.onnx --output new.onnx",
    ],
)
def test_a_wrong_call_writes_nothing(call):
    write({"net.prototxt": BAD})
    assert run(*call.split()).status == 2
    assert (sorted(os.listdir()), onnx.load("m.onnx")) == (["m.onnx", "net.prototxt"], rich())


@pytest.mark.parametrize("form", ["binary", "protobuf", "onnx", "one line"])
def test_annotate_records_every_shape(form):
    if form == "binary":
        assert run("annotate", "m.onnx", "--output", "new.onnx").status == 0
    else:
        text = run("dump", "m.onnx", "--format", "onnx" if form == "onnx" else "protobuf").out
        write({"net.txt": text.replace("\n", " " if form == "one line" else "\r\n")})
        assert run("annotate", "net.txt").status == 0
        assert form == "one line" or b"\n" not in Path("net.txt").read_bytes().replace(b"\r\n", b"")
        assert run("pack", "net.txt", "--weights", "m.onnx", "--output", "new.onnx") == (0, "", "")
    model = onnx.load("new.onnx")
    onnx.checker.check_model(model, full_check=True)
    image, flat = ["n", 4, 8, 8], ["n", 256]
    assert recorded(model.graph) == {"c": image, "r": image, "f": flat, "g": flat, "y": ["n", 40]}
    assert recorded(model.graph.node[-1].attribute[0].g) == {"p": ["n", 40], "t": ["n", 40]}
    assert (model.functions, model.graph.initializer) == (rich().functions, rich().graph.initializer)
    assert "0 records added, 0 completed, 0 corrected" in run("annotate", "new.onnx", "-o", "new.onnx").err


def test_annotate_corrects_a_record_and_ignores_shapes_that_are_only_tried():
    model = rich()
    model.graph.value_info.append(onnx.helper.make_tensor_value_info("c", 1, ["n", 4, 6, 6]))
    config = "overrides:\n  - files: '*.pbtxt'\n    inputs: {x: [5, 3, 8, 8]}\n"
    write({"net.pbtxt": text_format.MessageToString(model), "shapelens.yaml": config})
    assert "1 corrected" in run("annotate", "net.pbtxt").err
    graph = text_format.Parse(Path("net.pbtxt").read_text(), onnx.ModelProto()).graph
    assert recorded(graph)["c"] == recorded(graph)["r"] == ["n", 4, 8, 8]


@pytest.mark.parametrize(("text", "reason"), [(GOOD, "has no record for 2 known shapes"), (BAD, "has 1 error")])
def test_annotate_says_why_it_cannot(text, reason):
    write({"net.prototxt": text})
    ran = run("annotate", "net.prototxt")
    assert (ran.status, reason in ran.err, Path("net.prototxt").read_text()) == (1, True, text)
