import json
from pathlib import Path

import pytest

from shapelens.engine.analysis import Analysis
from shapelens.ide.index import Index
from shapelens.ide.overview.data import Overview
from shapelens.repair.diagnose import diagnose
from shapelens.repair.trial import finish
from tests.commands import BAD

EXAMPLES = sorted(Path(__file__).parents[3].glob("examples/*/*-broken.*"))
HEADS = """
    <ir_version: 10, opset_import: ["" : 21]>
    g (float[batch, seq, 384] x) => (float[?, ?, ?, ?] y, int64[3] size) {
        dims = Shape<end = 2>(x)
        heads = Constant<value_ints = [12, 32]>()
        target = Concat<axis = 0>(dims, heads)
        split = Reshape(x, target)
        y = Transpose<perm = [0, 2, 1, 3]>(split)
        size = Shape(x)
    }
"""


def overview(text, filename="net"):
    analysis = Analysis(text, filename).settle()
    index = Index(analysis)
    return finish(Overview(index, index.net(None), analysis.buffer.position).steps(diagnose(analysis)))


def operators(found):
    return {node["name"]: node for node in found["nodes"] if node["kind"] != "output"}


def test_shape_arithmetic_folds_into_its_consumer():
    found = overview(HEADS)
    nodes = operators(found)
    hosts = {name: found["nodes"][node["host"]]["name"] for name, node in nodes.items() if node.get("folded")}
    assert hosts == {"dims": "split", "heads": "split", "target": "split"}
    assert nodes["split"]["note"] == "to [batch, seq, 12, 32]"
    assert nodes["target"]["outputs"][0]["value"] == "[batch, seq, 12, 32]"


@pytest.mark.parametrize("dtype", ["float", "int64"])
def test_data_joined_to_a_constant_is_drawn(dtype):
    found = overview(f"""
        <ir_version: 10, opset_import: ["" : 21]>
        g ({dtype}[4] x, float[?, 2] z) => ({dtype}[?] y, float[?, ?] w) <{dtype}[1] token = {{1}}> {{
            joined = Concat<axis = 0>(token, x)
            y = Neg(joined)
            dims = Shape(z)
            w = ConstantOfShape(dims)
        }}
    """)
    assert {name for name, node in operators(found).items() if node.get("folded")} == {"token", "dims"}


def test_arithmetic_with_an_error_is_drawn():
    found = overview(HEADS.replace("axis = 0", "axis = 3"))
    assert found["nodes"][found["problems"][0]["node"]]["name"] == "target"
    assert "folded" not in operators(found)["target"]


def test_a_node_has_its_attributes_and_sources():
    found = overview(HEADS)
    turn = operators(found)["y"]
    assert (turn["attributes"], turn["note"]) == ([("perm", "[0, 2, 1, 3]")], "[0, 2, 1, 3]")
    [given] = turn["inputs"]
    assert (found["nodes"][given["node"]]["name"], given["shape"]) == ("split", "float32[batch, seq, 12, 32]")


def test_an_error_leads_to_its_cause_and_no_guess_is_shown():
    found = overview(BAD)
    [error] = found["problems"]
    assert [found["nodes"][one["node"]]["name"] for one in (error, error["related"][0])] == ["join", "conv"]
    assert "?" in operators(found)["join"]["outputs"][0]["shape"]
    assert operators(found)["conv"]["note"] == "3\N{MULTIPLICATION SIGN}3"


def test_a_cycle_keeps_its_nodes():
    found = overview(
        '<ir_version: 10, opset_import: ["" : 21]> g (float[2] x) => (float[2] b) { a = Add(x, b) b = Relu(a) }'
    )
    assert {name for name, node in operators(found).items() if "group" in node} == {"x", "a", "b"}


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.parent.name)
def test_every_dialect_gives_json_with_its_error_on_a_drawn_node(path):
    found = json.loads(json.dumps(overview(path.read_text(), path.name)))
    error = next(problem for problem in found["problems"] if problem["severity"] == "error")
    assert "folded" not in found["nodes"][error["node"]]
    assert len({node["id"] for node in found["nodes"]}) == len(found["nodes"])
