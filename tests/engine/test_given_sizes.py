import pytest

import shapelens
from shapelens.config.options import Options, parse_input
from shapelens.engine.analysis import Analysis
from shapelens.engine.snapshot import Snapshot
from shapelens.syntax.usage import UsageError

TEXT = """<ir_version: 8, opset_import: ["" : 18, "my" : 1]>
g (float[batch, n] a, float[batch, 4] b) => (float[?, ?] y) {
  y = Concat <axis = 1> (a, b)
  z = my.Mystery (y)
}
"""


def analyze(**given):
    return shapelens.analyze("g.onnxtxt", text=TEXT, **given)


def errors(**given):
    return [found.code for found in analyze(**given).diagnostics if found.severity == "error"]


@pytest.mark.parametrize(
    ("given", "shape"),
    [
        ({"dims": {"batch": 2, "n": 3}}, (2, 7)),
        ({"dims": {"batch": 2}}, (2, "n + 4")),
        ({"dims": {"k": 5}, "inputs": {"a": "batch,2*k"}}, ("batch", 14)),
        ({"inputs": ["batch=2", "n=1"]}, (2, 5)),
    ],
)
def test_a_symbol_gets_its_size_in_every_input(given, shape):
    assert analyze(**given).tensor("y").shape == shape


def test_a_symbol_that_no_input_has_is_a_wrong_call():
    with pytest.raises(UsageError, match=r"no input has a dim named 'bacth' \(did you mean 'batch'\?\)"):
        analyze(dims={"bacth": 2})
    with pytest.raises(UsageError, match="a whole number"):
        analyze(dims={"batch": -1})


def test_a_bound_symbol_follows_an_edit_of_its_input():
    analysis = Analysis(TEXT, "g.onnxtxt", Options(dims=(("batch", 2),))).settle()
    analysis.replace(TEXT.replace("batch, 4", "batch, 6"))
    assert Snapshot(analysis.settle()).given["b"].shape == (2, 6)


def test_a_shape_for_a_computed_tensor_must_fit_what_is_known():
    assert errors(inputs={"a": "2,3", "y": "2,8"}) == ["input-mismatch"]
    assert errors(inputs={"a": "2,3", "y": "2,7", "z": "9"}) == []
    assert errors(inputs={"b": "batch,9"}) == []


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("x=(1, 3, 320, 320)", "x=1,3,320,320"),
        ("1x3x320x320:int8", "1,3,320,320:int8"),
        ("?x3", "?,3"),
        ("(5,)", "5"),
        ("(h + 1) // 2,(w)", "(h + 1) // 2,w"),
        ("nx3", "nx3"),
    ],
)
def test_shapes_as_frameworks_print_them(written, read):
    assert str(parse_input(written)) == read
