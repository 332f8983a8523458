from pathlib import Path

import onnx
import pytest

from shapelens.engine.analysis import Analysis
from shapelens.engine.snapshot import Snapshot
from shapelens.graph.files import Neighbours
from shapelens.neighbours.disk import Disk

MODEL = """<ir_version: 8, opset_import: ["" : 17]>
net (float[n, 4] x) => (float[a, b] y) <int64[2] to = {2, 2}> { [fold] y = Reshape (x, to) }"""


@pytest.fixture
def analysis(tmp_path: Path) -> Analysis:
    path = str(tmp_path / "a/b/c/graph.pbtxt")
    Path(path).parent.mkdir(parents=True)
    return Analysis("", path, files=Disk(path)).settle()


def near(analysis: Analysis) -> Neighbours:
    return Neighbours(Snapshot(analysis.settle()))


def test_an_answer_stands_until_it_is_checked_again(analysis: Analysis, tmp_path: Path) -> None:
    assert near(analysis).kind("../other.pbtxt") == "absent"
    assert not analysis.recheck()
    (tmp_path / "a/b/other.pbtxt").write_text("a: 1")
    assert near(analysis).kind("../other.pbtxt") == "absent"
    assert analysis.recheck()
    assert not analysis.settled
    assert near(analysis).kind("../other.pbtxt") == "file"
    assert near(analysis).text("../other.pbtxt") == "a: 1"
    assert near(analysis).folder("..") == ["c/", "other.pbtxt"]
    assert (near(analysis).name(), near(analysis).name(".")) == ("graph.pbtxt", "c")


def test_only_graphs_nearby_are_told_of(analysis: Analysis, tmp_path: Path) -> None:
    (tmp_path / "far.pbtxt").write_text("a: 1")
    (tmp_path / "a/notes.txt").write_text("private")
    for path in ("../../../far.pbtxt", str(tmp_path / "far.pbtxt"), "../../notes.txt"):
        assert near(analysis).text(path) is None
    assert near(analysis).folder("../../..") is None


def test_without_files_all_is_unknown() -> None:
    assert near(Analysis("")).kind(".") is None


def test_a_model(analysis: Analysis, tmp_path: Path) -> None:
    onnx.save(onnx.parser.parse_model(MODEL), tmp_path / "a/b/c/m.onnx")
    files = near(analysis)
    digest, weights, refusal = files.model("m.onnx"), files.weights("m.onnx"), files.refusal("m.onnx", {"x": [2, 4]})
    assert digest and weights and refusal
    assert (str(digest.inputs["x"].tensor), str(digest.outputs["y"].tensor)) == ("float32[any, 4]", "float32[2, 2]")
    assert list(map(str, weights["to"])) == ["int64[2]"]
    assert refusal == ("fold", "n must be 1", [("x", 0)])
    assert files.refusal("m.onnx", {"x": [1, 4]}) is None


def test_a_pointer_is_no_model(analysis: Analysis, tmp_path: Path) -> None:
    (tmp_path / "a/b/c/m.onnx").write_text("version https://git-lfs.github.com/spec/v1\n")
    digest = near(analysis).model("m.onnx")
    assert digest and "Git LFS" in str(digest.error)
