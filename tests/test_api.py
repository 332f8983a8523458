import subprocess
import sys

import pytest

import shapelens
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
