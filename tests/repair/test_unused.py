import pytest

from shapelens.repair.diagnose import diagnose
from tests.commands import GOOD
from tests.drawn import analyse

HEADER = '<ir_version: 8, opset_import: ["" : 17, "my" : 1]>\nnet (float[4] x, float[4] spare, bool c) => (y) {\n'
PROGRAM = "x = @param:x -> float_type, {2}, {1}\n@1 = relu(x) -> float_type, {2}, {1}\n"


def hints(text):
    found = [one for one in diagnose(analyse(text)) if one.code == "unused-node"]
    assert all(one.severity == "hint" for one in found)
    return [one.message for one in found]


def test_a_dead_chain_gets_one_hint():
    assert hints(HEADER + "s = Abs(x)\na = Relu(s)\nb = Add(a, a)\nd = Neg(b)\ny = Neg(s)\n}") == [
        "Nothing reads Neg 'd', so the 2 nodes that only it needs are of no use either"
    ]


@pytest.mark.parametrize(
    "nodes",
    [
        "y = Relu(x)",
        "a, y = Split<axis = 0>(x)",
        "a = my.Log(x)\ny = Relu(x)",
        "a = Relu(x)\ny = Relu(b)",
        "a = Relu(x)\ny = If(c) <then_branch = t () => (p) { p = Neg(a) }, else_branch = e () => (q) { q = Neg(x) }>",
    ],
    ids=["an input", "one output of two", "a custom operator", "beside an error", "read in a branch"],
)
def test_onnx_is_quiet_about(nodes):
    assert hints(f"{HEADER}{nodes}\n}}") == []


def test_caffe_gives_out_its_unread_tops():
    assert hints(GOOD + 'layer { name: "more" type: "ReLU" bottom: "conv" top: "more" }') == []


def test_a_program_is_judged_only_if_it_names_its_results():
    assert hints(PROGRAM) == []
    assert hints(PROGRAM + "@2 = @return(x)\n") == ["Nothing reads relu '@1'"]
