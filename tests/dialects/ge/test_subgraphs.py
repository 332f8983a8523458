import pytest

from shapelens.engine.listing import tensors
from tests.dialects.ge.graphs import FORMS, Desc, conv, data, ints, op, outcome, write
from tests.drawn import analyse
from tests.incremental import assert_incremental


def body(port, *ops, results=(("r", 0),)):
    descs = [Desc(parent=parent) for _, parent in results]
    output = op("out", "NetOutput", *(name for name, _ in results), ins=descs, outs=[])
    return [data("a", _parent_node_index=port), *ops, output]


def doubled(port):
    return body(port, op("r", "ConcatD", "a", "a", concat_dim=0))


SOURCES = [data("c", 1, dtype="DT_BOOL"), data("x", 2, 3)]
CALL = [*SOURCES, op("y", "PartitionedCall", "c", "x", subgraphs=["f"])]
BRANCH = [*SOURCES, op("y", "If", "c", "x", subgraphs=["f", "g"])]


def test_a_call_takes_its_parents_inputs():
    assert outcome(CALL, f=doubled(1)) == "float32[4, 3]"
    assert outcome(CALL, f=doubled(1), inputs=["x=5,7"]) == "float32[10, 7]"


def test_results_go_to_the_ports_that_they_name():
    crossed = body(1, op("r", "Shape", "a"), results=[("r", 1), ("a", 0)])
    assert outcome(CALL, f=crossed) == "float32[2, 3]"
    assert outcome(CALL, name="y:1", f=crossed) == "int32[2]"


def test_a_fault_inside_is_reported_once():
    assert outcome(CALL, f=body(1, op("r", "MatMul", "a", "a"))) == "error: shape-mismatch"


def test_branches_are_merged():
    assert outcome(BRANCH, f=doubled(1), g=body(1, op("r", "Relu", "a"))) == "float32[?, 3]"
    assert outcome(BRANCH, f=doubled(1), g=body(1, op("r", "Unsqueeze", "a", axes=[0]))) == "float32[...]"
    assert outcome(BRANCH, f=doubled(1), g=body(1, op("r", "Shape", "a"))) == "error: type-mismatch"


def test_a_loop_widens_what_its_body_changes():
    ops = [data("x", 2, 3), op("y", "While", "x", subgraphs=["cond", "step"])]
    assert outcome(ops, cond=body(0, ints("r", 1)), step=doubled(0)) == "float32[?, 3]"


def test_a_graph_that_calls_itself():
    assert "error: cycle" in outcome(CALL, f=body(1, op("r", "PartitionedCall", "a", "a", subgraphs=["f"])))


@pytest.mark.parametrize("form", ["model", "onnx"])
def test_a_parent_without_its_subgraph_keeps_its_record(form):
    ops = [*SOURCES, op("y", "PartitionedCall", "x", subgraphs=["lost"], outs=[Desc((7,))])]
    assert outcome(ops, form) == "float32[7]"


def test_an_onnx_subgraph_stands_alone():
    text = write(SOURCES, "onnx", f=[data("a", 5, _parent_node_index=0), op("r", "Relu", "a")])
    assert [(t.id, str(t.tensor)) for t in tensors(analyse(text)) if t.graph == "f"][-1] == ("r:0", "float32[5]")


@pytest.mark.parametrize("form", FORMS)
def test_incremental(form):
    ops = [*conv((1, 4, 9, -1), (6, 4, 3, 3), out=(1, 6, 7, -1)), ints("s", [6, -1]), op("z", "Reshape", "y", "s")]
    ops += [op("p", "PartitionedCall", "z", subgraphs=["f"]), op("q", "Add", "p", "p")]
    assert_incremental(write(ops, form, f=doubled(0)))
