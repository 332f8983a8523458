"""`resize`."""

import os
import sys

import onnx
import pytest

from tests.commands import run, write
from tests.resizing.graphs import graph, weights

TEXT = graph(
    "(float[1,2,3] x) => (float[1,2] y)",
    "f = Reshape(x, s)\ny = MatMul(f, w)",
    f"int64[2] s = {{1, 6}}, {weights('w', 6, 2)}, float[1,6] f",
)
FREE = ("resize", "m.onnx", "--input", "x=batch,2,3", "-o", "new.onnx")


@pytest.fixture(autouse=True)
def _files(_in_empty_folder):
    write({"m.onnxtxt": TEXT, "m.onnx": onnx.parser.parse_model(TEXT).SerializeToString()})


def test_it_writes_a_model_and_says_what_changed():
    assert run(*FREE).out.splitlines() == [
        "Input 'x': [1, 2, 3] -> [batch, 2, 3]",
        "Reshape 'f': [1, 6] -> [0, 6]",
        "Output 'y': [batch, 2]",
        "2 recorded shapes updated.",
    ]
    old, new = (onnx.load(name).graph for name in ("m.onnx", "new.onnx"))
    assert new.initializer[1] == old.initializer[1]
    assert new.value_info[0].type.tensor_type.shape.dim[0].dim_param == "batch"


def test_text_is_changed_in_place_and_pinned_again():
    assert run("resize", "m.onnxtxt", "--input", "batch,2,3").status == 0
    assert run("resize", "m.onnxtxt", "--dim", "batch=4").out.startswith("Input 'x': [batch, 2, 3] -> [4, 2, 3]\n")


def test_a_refusal_writes_nothing():
    done = run("resize", "m.onnxtxt", "--input", "x=1,4,3", "-o", "new.onnxtxt")
    assert (done.status, done.err[:30], os.path.exists("new.onnxtxt")) == (1, "error: m.onnxtxt:5:5: at 'y': ", False)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["m.onnxtxt"], "give the new shapes"),
        (["m.onnx", "--input", "x=2,2,3"], "only to --output"),
        (["m.onnxtxt", "--input", "z=2,2,3"], "no input named 'z'"),
        (["m.onnxtxt", "--input", "f=2,6"], "no input of the graph"),
        (["m.onnxtxt", "--input", "x=2,6"], "needs 3 dims"),
        (["m.onnxtxt", "--input", "x=0,2,3"], "at least 1"),
        (["m.onnxtxt", "--input", "x=2,2,3:int64"], "changes no type"),
        (["m.onnxtxt", "--input", "x=2,2,3", "--verify"], "needs a binary ONNX model"),
    ],
)
def test_wrong_calls(arguments, said):
    done = run("resize", *arguments)
    assert (done.status, said in done.err) == (2, True)


def test_verify_compares_each_sample():
    pytest.importorskip("onnxruntime")
    assert run(*FREE, "--verify").out.endswith("the old model's numbers for each of 3 samples.\n")


def test_verify_stops_a_model_that_mixes_samples(monkeypatch):
    pytest.importorskip("onnxruntime")
    from shapelens.dialects.onnx import resizing
    from shapelens.graph.flows import aligned

    monkeypatch.setattr(resizing, "flow_of", aligned)
    mixing = graph("(float[1,2,3] x) => (float[1,2,3] y)", "y = Softmax<axis = 0>(x)")
    write({"m.onnx": onnx.parser.parse_model(mixing).SerializeToString()})
    done = run(*FREE, "--verify")
    assert (done.status, "other numbers for 'y'" in done.err, os.path.exists("new.onnx")) == (1, True, False)


def test_verify_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    done = run(*FREE, "--verify")
    assert (done.status, "pip install onnxruntime" in done.err, os.path.exists("new.onnx")) == (2, True, False)
