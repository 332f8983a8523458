"""The files are encoded here with TensorFlow's field numbers, apart from the schema table."""

import struct
import subprocess
import sys
import tracemalloc
from pathlib import Path

import onnx
import pytest

import shapelens
from shapelens.sources.opening import read_graph
from tests.commands import run, run_installed, write
from tests.sources.fields import field

FLOAT, INT32 = 1, 3
ONNX = '<ir_version: 8, opset_import: ["" : 17]> net (float[2] x) => (float[2] y) { y = Relu (x) }'


def dims(*sizes):
    return b"".join(field(2, field(1, size)) for size in sizes)


def node(name, op, *inputs, **attrs):
    entries = (field(5, field(1, key) + field(2, value)) for key, value in attrs.items())
    return field(1, field(1, name) + field(2, op) + b"".join([*(field(3, one) for one in inputs), *entries]))


def const(name, dtype, shape, data):
    return node(name, "Const", value=field(8, field(1, dtype) + field(2, dims(*shape)) + data), dtype=field(6, dtype))


def graph(rows=12, columns=100, data=None):
    return (
        node("x", "Placeholder", dtype=field(6, FLOAT), shape=field(7, dims(-1, 3, 4)))
        + const("to", INT32, [2], field(4, struct.pack("<2i", -1, 12)))
        + node("flat", "Reshape", "x", "to", T=field(6, FLOAT))
        + const("w", FLOAT, [rows, columns], data or field(4, bytes(4 * rows * columns)))
        + node("y", "MatMul", "flat", "w", T=field(6, FLOAT))
        + field(4, field(1, 1000))
    )


def meta(inner):
    return field(1, field(2, field(1, field(1, "Const"))) + field(4, "serve")) + field(2, inner) + field(7, b"\x0a\x00")


def saved(inner):
    return field(1, 1) + field(2, meta(inner))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(
        {
            "frozen.pb": graph(),
            "model.ckpt.meta": meta(graph()),
            "my export/saved_model.pb": saved(graph()),
            "my export/fingerprint.pb": field(1, 1 << 60) + field(2, 5),
            "my export/keras_metadata.pb": field(1, field(2, 1) + field(3, "root") + field(4, "_tf_keras_layer")),
            "renamed.pb": saved(graph()),
            "input_0.pb": onnx.helper.make_tensor("x", 1, [2], [1, 2]).SerializeToString(),
            "predict_net.pb": field(1, "net") + field(2, field(1, "x") + field(2, "y") + field(4, "Relu")),
            "subgraph.pb": onnx.parser.parse_model(ONNX).graph.SerializeToString(),
            "texture.meta": "fileFormatVersion: 2\n",
            "pointer.pb": "version https://git-lfs.github.com/spec/v1\n",
        }
    )


@pytest.mark.parametrize("path", ["frozen.pb", "model.ckpt.meta", "my export", "renamed.pb"])
def test_every_form_in_every_command(path):
    assert str(shapelens.analyze(path).tensor("y")) == "float32[x_0, 100]"
    [file] = run("shapes", path, "--format", "json").files
    assert (file["binary"], file["diagnostics"], file["tensors"][-1]["shape"]) == (True, [], ["x_0", 100])
    assert "1,200" in run("summary", path).out
    assert "MatMul" in run("graph", path).out
    assert run("sizes", path).status == 0
    assert 'tensor_content: "<stripped 4800 bytes>"' in run("dump", path).out


def test_a_folder_gives_its_graphs_and_no_other_message():
    graphs = ["frozen.pb", "model.ckpt.meta", "my export/saved_model.pb", "renamed.pb"]
    assert run("check", "--format", "json").paths == graphs
    assert run("check", "--format", "json", "--only-graphs", "input_0.pb", "frozen.pb").paths == ["frozen.pb"]


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("input_0.pb", "an ONNX tensor"),
        ("predict_net.pb", "a Caffe2 net"),
        ("my export/fingerprint.pb", "a SavedModel's fingerprint"),
        ("my export/keras_metadata.pb", "Keras's notes"),
        ("subgraph.pb", "neither a TensorFlow graph nor an ONNX model"),
        ("pointer.pb", "Git LFS pointer"),
    ],
)
def test_another_message_is_named(path, words):
    ran = run("check", path)
    assert (ran.status, words in ran.err) == (2, True)


def test_an_onnx_model_is_read_as_one():
    write({"net.pb": onnx.parser.parse_model(ONNX).SerializeToString()})
    [file] = run("check", "net.pb", "--format", "json").files
    assert (file["dialect"], file["binary"]) == ("onnx", True)


def test_text_stays_text():
    write({"text.pb": read_graph("frozen.pb").replace('"Reshape"', '"Reshap"')})
    assert "binary" not in run("check", "text.pb", "--format", "json").files[0]
    assert run("check", "text.pb", "--fix", "--unsafe-fixes").status == 0
    assert '"Reshape"' in Path("text.pb").read_text()


def test_a_truncated_graph_is_an_error_in_a_folder_too():
    whole = saved(graph())
    for size in range(0, len(whole), 97):
        write({"cut/saved_model.pb": whole[:size]})
        with pytest.raises(OSError, match=r"truncated|empty"):
            read_graph("cut/saved_model.pb")
    write({"cut/frozen.pb": graph()[:1000]})
    assert "cut/frozen.pb: this GraphDef of 1,000 bytes is truncated" in run("check", "cut").err


@pytest.mark.parametrize("call", ["check --fix", "annotate", "resize --input 2,3,4"])
def test_it_is_never_written(call):
    ran = run(*call.split(), "frozen.pb", "--output", "frozen.pb")
    assert (ran.status, "cannot be written" in ran.err) == (2, True)
    assert Path("frozen.pb").read_bytes() == graph()


def test_the_length_of_a_weight_is_checked():
    write({"short.pb": graph(data=field(4, bytes(4000)))})
    [found] = shapelens.analyze("short.pb").diagnostics
    assert "4800 bytes of tensor_content for float32[12, 100], but has 4000" in found.message


@pytest.mark.parametrize("number", [4, 5])
def test_weights_stay_in_the_file(number):
    write({"large.pb": graph(columns=200_000, data=field(number, bytes(9_600_000)))})
    read_graph("frozen.pb")
    tracemalloc.start()
    text = read_graph("large.pb")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (peak < 1 << 20, "<stripped" in text) == (True, True)


def test_a_mistake_through_real_processes():
    write({"wrong/saved_model.pb": saved(graph(rows=13))})
    ran = run_installed("check", "wrong")
    assert (ran.status, "shape-mismatch" in ran.out, "of its dump" in ran.out) == (1, True, True)
    call = [sys.executable, "-c", "from shapelens_headless.main import main; main()", "wrong"]
    assert subprocess.run(call, capture_output=True, encoding="utf-8").stdout == ran.out
