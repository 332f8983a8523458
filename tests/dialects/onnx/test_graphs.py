import pytest

from shapelens.dialects.onnx.types import show_type
from tests.dialects.onnx.support import Raw, declare, graph, inferred, model, node, said


def branch(op, inputs, **attributes):
    return graph(node(op, inputs, "out", **attributes), declare("output", "out", ""))


def body(inputs, outputs, *nodes):
    sides = (("input", inputs), ("output", outputs))
    return graph(*nodes, *(declare(field, name, "") for field, names in sides for name in names.split()))


def function(name, inputs, *nodes, extra=""):
    names = "".join(f'input: "{each}" ' for each in inputs.split())
    opset = "opset_import { version: 11 } opset_import { domain: 'local' version: 1 }"
    return f'functions {{ name: "{name}" domain: "local" {names}output: "y" {" ".join(nodes)} {opset} {extra} }}\n'


def test_a_dim_on_which_branches_differ_is_unknown():
    choice = node("If", "c", then_branch=branch("Relu", "x"), else_branch=branch("Concat", "x x", axis=1))
    assert str(inferred(model(choice, c="bool[]", x="[2, 3]"))["y"]) == "float32[2, ?]"


def test_a_branch_that_never_runs_may_be_for_other_shapes():
    choice = node("If", "c", then_branch=branch("Squeeze", "x axes"), else_branch=branch("Identity", "x"))
    assert str(inferred(model(choice, c=False, x="[2, 3]", axes=[0]))["y"]) == "float32[2, 3]"
    assert [d.code for d in said(model(choice, c=True, x="[2, 3]", axes=[0]))] == ["shape-mismatch"]


@pytest.mark.parametrize(
    ("dead", "code"),
    [
        (branch("Rleu", "x"), "unknown-operator"),
        (branch("Relu", "lost"), "undefined-name"),
        (branch("Relu", "x", axis=1), "unknown-attribute"),
        (branch("Add", "x c"), "type-mismatch"),
        (branch("Shape", "x"), "type-mismatch"),
    ],
)
def test_a_branch_that_never_runs_must_still_load(dead, code):
    choice = node("If", "c", then_branch=branch("Relu", "x"), else_branch=dead)
    assert [d.code for d in said(model(choice, c=True, x="[2, 3]"))] == [code]


def test_a_subgraph_may_not_define_an_earlier_outer_name_again():
    inner = node("If", "c", "picked", then_branch=branch("Relu", "x"), else_branch=body("", "z", node("Abs", "x", "z")))
    choice = node("If", "c", then_branch=body("", "picked", inner), else_branch=body("", "y", node("Neg", "x")))
    outer, inputs = node("Relu", "x", "out"), {"c": "bool[]", "x": "[2]"}
    found = said(model(outer, choice, **inputs))
    assert [d.message for d in found] == ["'out' is already defined in a graph around this one"]
    assert said(model(choice, outer, **inputs)) == []


def test_a_body_s_input_may_have_an_outer_name():
    loop = node("Loop", "n _ x", body=body("i go x", "go next", node("Relu", "x", "next")))
    assert str(inferred(model(loop, n=5, x="[3]"))["y"]) == "float32[3]"


def test_branches_need_equal_types():
    choice = node("If", "c", then_branch=branch("Relu", "x"), else_branch=branch("Shape", "x"))
    assert [d.code for d in said(model(choice, c="bool[]", x="[2]"))] == ["type-mismatch"]


def test_a_loop_forgets_the_dim_that_grows_and_counts_its_passes():
    steps = body("i go v", "go longer row", node("Concat", "v x", "longer", axis=0), node("Relu", "x", "row"))
    found = inferred(model(node("Loop", "n _ x", "last rows", body=steps), n=5, x="[1, 3]"))
    assert (str(found["last"]), str(found["rows"])) == ("float32[?, 3]", "float32[5, 1, 3]")


def test_a_body_with_too_few_inputs():
    loop = node("Loop", "n _ x", body=body("i go", "go x"))
    assert [d.message for d in said(model(loop, n=5, x="[3]"))] == ["Loop needs a body with 3 inputs, but it has 2"]


def test_scan():
    steps = body("sum row", "next next", node("Add", "sum row", "next"))
    scan = node("Scan", "start x", "total all", body=steps, num_scan_inputs=1, scan_output_axes=[1])
    found = inferred(model(scan, start="[3]", x="[t, 3]"))
    assert (str(found["total"]), str(found["all"])) == ("float32[3]", "float32[3, t]")


def test_a_sequence_tells_its_members_apart():
    found = inferred(
        model(
            node("SplitToSequence", "x sizes", "parts"),
            node("SequenceAt", "parts last", "tail"),
            node("SequenceInsert", "parts x", "more"),
            node("ConcatFromSequence", "more", "joined", axis=0),
            node("Optional", "more", "maybe"),
            x="[5, 2]",
            sizes=[1, 4],
            last=-1,
        )
    )
    assert (str(found["tail"]), str(found["joined"])) == ("float32[4, 2]", "float32[10, 2]")
    assert show_type(found["maybe"]) == "optional(sequence(float32[?, 2]))"


def test_a_function_has_its_own_opset_and_other_shapes_at_each_call():
    widen = function(
        "Widen",
        "x",
        node("Unsqueeze", "x", axes=Raw('ref_attr_name: "at" type: INTS')),
        extra='attribute_proto { name: "at" ints: 0 type: INTS }',
    )
    calls = node("local.Widen", "a", "p"), node("local.Widen", "b", "q", at=[2])
    found = inferred(model(*calls, a="[3]", b="int32[n, 4]", after=widen))
    assert (str(found["p"]), str(found["q"])) == ("float32[1, 3]", "int32[n, 4, 1]")


def test_an_input_that_a_call_leaves_out_is_absent_in_the_function():
    drop = function("Crop", "x axes", node("Constant", "", "c"), node("Slice", "x c c axes"))
    drop = drop.replace('"Constant"', '"Constant" attribute { name: "value" type: TENSOR t { TENSOR } }')
    drop = drop.replace("{ TENSOR }", "{ dims: 1 data_type: 7 int64_data: 1 }")
    assert str(inferred(model(node("local.Crop", "a"), a="[3, 4]", after=drop))["y"]) == "float32[0, 4]"


@pytest.mark.parametrize(
    ("inner", "code"), [(node("local.F", "x"), "cycle"), (node("MatMul", "x x"), "shape-mismatch")]
)
def test_faults_in_a_function(inner, code):
    assert [d.code for d in said(model(node("local.F", "a"), a="[2, 3]", after=function("F", "x", inner)))] == [code]


def test_a_function_that_is_defined_twice():
    text = model(node("local.F", "x"), x="[2]", after=function("F", "p", node("Relu", "p")) * 2)
    assert [d.message for d in said(text)] == ["The model needs one function local.F, but has 2"]


@pytest.mark.parametrize(("first", "second"), [("Constant", "Constant"), ("Constant", "Relu"), ("Relu", "Constant")])
def test_a_constant_may_repeat_a_node_name(first, second):
    def named(op, output):
        text = node(op, "", output, value_int=1) if op == "Constant" else node(op, "x", output)
        return text.replace("{", '{ name: "n"', 1)

    assert said(model(named(first, "a"), named(second, "b"), x="[2]")) == []
