import json

import pytest
from click.testing import CliRunner

import shapelens
from shapelens.cli.sizes import sizes as command
from shapelens.engine.snapshot import Snapshot
from shapelens.repair.sizing.spelling import Spelling
from shapelens.repair.trial import finish
from shapelens.sizes.inputs import inputs_of, shapes_of
from shapelens.sizes.proof import prove
from tests.drawn import analyse


def graph(inputs, body, constants=""):
    head = '<ir_version: 8, opset_import: ["" : 17, "own" : 1]>\n'
    return f"{head}g ({inputs}) => (float y) {constants and f'<{constants}>'} {{\n{body}\n}}\n".replace(
        "(float y)", "(y)"
    )


POSITIONS = graph("float[batch, steps] x, float[1, 77] table", "y = Add(x, table)")
IMAGE = graph("float[1, 3, 32, 32] x", "y = MaxPool<kernel_shape = [5, 5], strides = [1, 1]>(x)")
FOLDED = graph(
    "float[h, w] x",
    "t = Unsqueeze(x, axes)\nsmall = SpaceToDepth<blocksize = 4>(t)\ny = DepthToSpace<blocksize = 4>(small)",
    "int64[2] axes = {0, 1}",
)


@pytest.fixture
def sizes(tmp_path):
    def run(text, *arguments):
        (path := tmp_path / "model.onnxtxt").write_text(text)
        output = CliRunner().invoke(command, [str(path), *arguments], catch_exceptions=False).stdout
        return json.loads(output)["files"][0] if "json" in arguments else output

    return run


def test_the_sensible_size_comes_before_the_lucky_one(sizes):
    said = sizes(POSITIONS)
    assert "steps must be 77 (or 1) ('y', line 3)" in said
    assert "Verified examples:\n  x [1, 77], table [1, 77]" in said


def test_conditions_name_only_the_symbols_of_a_file_that_has_some(sizes):
    file = sizes(POSITIONS, "--format", "json")
    assert [one["condition"] for one in file["requirements"]] == ["steps in (1, 77)"]
    assert file["complete"]
    assert file["inputs"][0]["axes"][1]["sizes"] == [1, 77]


def test_the_first_window_names_static_dims(sizes):
    file = sizes(IMAGE, "--format", "json", "--max", "40")
    assert file["inputs"][0]["symbols"] == ["batch", "channels", "height", "width"]
    assert {name for one in file["requirements"] for name in one["condition"].split()} >= {"height", "width"}
    assert file["inputs"][0]["axes"][1]["tried"] == {"first": 1, "last": 40}


def test_a_window_in_a_function_names_them_too(sizes):
    function = '<domain: "own", opset_import: ["" : 17]>\nstem (a) => (b) { b = MaxPool<kernel_shape = [5, 5]>(a) }'
    assert "as [batch, channels, height, width]" in sizes(graph("float[1, 3, 9, 9] x", "y = own.stem(x)") + function)


def test_many_inputs_that_broadcast_share_one_budget(sizes):
    inputs = ", ".join(f"float[1, 3, 8, 8] x{i}" for i in range(30))
    said = sizes(graph(inputs, f"y = Sum({', '.join(f'x{i}' for i in range(30))})"))
    assert "grew too many" in said


def test_what_was_not_followed_is_said(sizes):
    said = sizes(graph("float[n] x", "y = own.Mystery(x)"))
    assert "Every size works" not in said
    assert "Verified" not in said
    assert "Mystery at 'y'" in said


def test_no_size_works(sizes):
    assert "No size works ('y'" in sizes(graph("float[n, 3] x, float[n, 4] z", "y = Add(x, z)"))


def test_a_spent_budget_is_a_gap_and_keeps_what_was_found():
    inputs = ", ".join(f"float[n{i}, m{i}] x{i}" for i in range(9))
    body = "\n".join(f"s{i} = Concat<axis = 0>(x{i}, x{i + 1})" for i in range(8)) + "\ny = Relu(s7)"
    snapshot = Snapshot(analyse(graph(inputs, body)))
    whole, cut = (finish(prove(snapshot, shapes_of(inputs_of(snapshot)), budget)) for budget in (10**6, 3))
    assert whole.complete
    assert "too many" in cut.gaps[0].message
    assert 0 < len(cut.conditions) < len(whole.conditions) == 8


def test_python_gives_requirements_inputs_and_outputs():
    result = shapelens.analyze(text=FOLDED)
    assert [(one.condition, one.node) for one in result.requirements] == [
        ("h % 4 == 0", "small"),
        ("w % 4 == 0", "small"),
    ]
    assert result.complete
    assert [(one.name, one.shape) for one in result.inputs] == [("x", ("h", "w"))]
    assert [(one.name, one.shape) for one in result.outputs] == [("y", (1, 1, "h", "w"))]


def test_a_spelling_never_proves_unasked():
    snapshot = Snapshot(analyse(FOLDED))
    spelling, y = Spelling(snapshot), snapshot.main.resolve("y").output(0)
    assert spelling.tensor(y) == "float32[1, 1, 4 * (h // 4), 4 * (w // 4)]"
    assert spelling.behind
    finish(spelling.prepare())
    assert spelling.tensor(y) == "float32[1, 1, h, w]"
