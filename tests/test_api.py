import subprocess
import sys

import numpy as np
import onnx
import pytest
from onnx.reference import ReferenceEvaluator

import shapelens
from tests.cli.test_models import model
from tests.cli.test_origins import exported
from tests.commands import BAD, GOOD


@pytest.mark.parametrize("inputs", [{"data": ("n", 3, 8, None)}, {"data": "n,3,8,?"}, [("n", 3, 8, None)]])
def test_what_if_shapes(inputs):
    result = shapelens.analyze(text=GOOD, inputs=inputs)
    assert (result.ok, result.dialect) == (True, "caffe")
    assert result.tensor("join").shape == ("n", 7, 8, None)
    assert str(result.tensor("join")) == "float32[n, 7, 8, ?]"


def test_a_name_means_its_last_writer_and_an_id_any():
    result = shapelens.analyze(text=GOOD)
    assert (result.tensor("conv").node, result.tensor("conv:0").node) == ("relu", "conv")
    with pytest.raises(KeyError):
        result.tensor("gone")


def test_diagnostics_of_a_file_under_its_configuration(tmp_path):
    (tmp_path / "net.prototxt").write_text(BAD)
    result = shapelens.analyze(tmp_path / "net.prototxt")
    [error] = result.diagnostics
    assert (result.ok, error.code, error.node, error.start.line) == (False, "shape-mismatch", "join", 7)
    assert error.fixes[0].edits == (shapelens.Edit((4, 57), (4, 58), "1"),)
    (tmp_path / "shapelens.yaml").write_text("severity: {shape-mismatch: warning}")
    assert shapelens.analyze(tmp_path / "net.prototxt").ok


@pytest.mark.parametrize("call", [{"inputs": {"dta": [1]}}, {"inputs": (1, 3)}, {"dialect": "cafe"}, {"text": None}])
def test_a_wrong_call(call):
    with pytest.raises(shapelens.UsageError):
        shapelens.analyze(**{"text": GOOD} | call)


def test_a_missing_file(tmp_path):
    with pytest.raises(FileNotFoundError):
        shapelens.analyze(tmp_path / "gone.prototxt")


def test_importing_the_package_loads_no_engine():
    code = "import shapelens, sys; print([name for name in sys.modules if name.startswith('shapelens.')])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


@pytest.mark.parametrize("form", [lambda made: made, onnx.ModelProto.SerializeToString])
def test_a_model_in_memory_is_checked_and_mended(form, tmp_path):
    given = form(model(pad=0))
    [error] = shapelens.analyze(given).diagnostics
    edited = shapelens.apply_fix(error.fixes[0], given)
    assert onnx.load_from_string(edited.to_bytes()) == model(pad=1)
    edited.save(tmp_path / "new.onnx")
    assert (tmp_path / "new.onnx").read_bytes() == edited.to_bytes()
    assert given == form(model(pad=0))


def test_a_model_in_memory_names_its_code_and_needs_no_onnx():
    [error] = shapelens.analyze(exported()).diagnostics
    assert (str(error.origin), error.related[0].origin.line) == ("net.py:4: return cat([x, x, p], 1)", 3)
    code = "import shapelens, sys; print(shapelens.analyze(sys.stdin.buffer.read()).ok, 'onnx' in sys.modules)"
    said = subprocess.check_output([sys.executable, "-c", code], input=model().SerializeToString())
    assert said.split() == [b"True", b"False"]


def test_what_is_no_model():
    with pytest.raises(OSError, match="truncated"):
        shapelens.analyze(model().SerializeToString()[:200])
    with pytest.raises(shapelens.UsageError, match="not int"):
        shapelens.analyze(3)
    with pytest.raises(shapelens.UsageError):
        shapelens.analyze(model(), text=GOOD)


@pytest.mark.parametrize(
    "saved", [str, lambda text: "\ufeff" + text.replace("\n", " "), lambda t: t.replace("\n", "\r\n")]
)
def test_a_fix_is_applied_to_text(saved):
    fix = shapelens.analyze(text=saved(BAD)).diagnostics[0].fixes[0]
    edited = shapelens.apply_fix(fix, text=saved(BAD))
    assert (edited.text, edited.to_bytes(), edited.changes) == (saved(GOOD), saved(GOOD).encode(), (fix.title,))
    with pytest.raises(shapelens.UsageError, match="another"):
        shapelens.apply_fix(fix, text="name: 'short'")


FROZEN = """<ir_version: 10, opset_import: ["": 18]>
net (float[1, 2, 2] x) => (float[1, 1] y) <int64[2] to = {1, 4}, float[4, 1] w = {1, 2, 3, 4}> {
  [flat] f = Reshape (x, to)
  [fc] y = MatMul (f, w)
}"""


def test_a_resized_model_computes_each_sample_as_before():
    edited = shapelens.resize(onnx.parser.parse_model(FROZEN), inputs={"x": ("batch", 2, 2)})
    assert shapelens.analyze(edited.to_bytes()).outputs[0].shape == ("batch", 1)
    assert any("'flat'" in line for line in edited.changes)
    [y] = ReferenceEvaluator(edited.to_bytes()).run(None, {"x": np.arange(8, dtype="float32").reshape(2, 2, 2)})
    assert y.tolist() == [[20], [60]]


def test_resize_of_text_and_its_refusals():
    edited = shapelens.resize(text=str(onnx.parser.parse_model(FROZEN)), inputs=[(3, 2, 2)])
    assert shapelens.analyze(text=edited.text).outputs[0].shape == (3, 1)
    with pytest.raises(shapelens.ResizeError) as raised:
        shapelens.resize(text=FROZEN, inputs=[(1, 3, 3)])
    assert raised.value.node == "fc"
    for wrong in ({}, {"gone": (1, 2, 2)}):
        with pytest.raises(shapelens.UsageError):
            shapelens.resize(text=FROZEN, inputs=wrong)
