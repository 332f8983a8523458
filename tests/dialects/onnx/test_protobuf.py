from pathlib import Path

import pytest

from shapelens.dialects.detect import load
from tests.dialects.onnx.support import declare, graph, inferred, model, node, said, single, weights
from tests.drawn import analyse, check, shapes
from tests.incremental import assert_incremental

EXAMPLES = Path(__file__).parents[3] / "examples" / "onnx"


def test_faults_are_marked_where_they_are_written():
    check("""
        ir_version: 8
        graph {
          input { name: "x" type { tensor_type { elem_type: 1 shape { dim { dim_value: 2 } } } } }
          node { input: "x" output: "a" op_type: "Softmax" attribute { name: "axis" i: 3 type: INT } }
                                                         # ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ error: invalid-attribute
          node { input: "x" output: "b" op_type: "Softmax" attribute { name: "axis" i: 0 } }
                                                         # ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ error: invalid-attribute
          node { input: "d" output: "c" op_type: "Relu" }
               # ^^^^^^^^^^ error: used-before-definition
          node { input: "x" output: "d" op_type: "Relu" }
          output { name: "d" type { tensor_type { shape { } } } }
                                  # ^^^^^^^^^^^^^^^^^^^^^^^^^ error: recorded-shape
          initializer { name: "k" dims: 2 data_type: 7 int64_data: 1 }
                                # ^^^^^^^ error: invalid-attribute
        }
        opset_import { version: 17 }
    """)  # noqa: E501


@pytest.mark.parametrize(
    ("payload", "shape"),
    [
        (r'raw_data: "@\000\000\000\000\000\000\000\xff\xff\xff\xff\xff\xff\xff\377"', "[64, 2]"),
        ("int64_data: 64 int64_data: -1", "[64, 2]"),
        ('data_location: EXTERNAL external_data { key: "location" value: "absent.bin" }', "[?, ?]"),
    ],
)
def test_small_constants_are_read_in_every_spelling(payload, shape):
    target = f'initializer {{ name: "s" dims: 2 data_type: 7 {payload} }}'
    assert str(inferred(model(target, node("Reshape", "x s"), x="[128]"))["y"]) == f"float32{shape}"


def test_a_bare_graph_takes_the_version_that_each_node_fits():
    parts = declare("input", "x", "[3]"), node("Unsqueeze", "x", "a", axes=[0]), node("Gelu", "a")
    assert str(inferred("\n".join(parts))["y"]) == "float32[1, 3]"


def test_a_missing_opset_is_one_error_and_costs_no_shapes():
    text = model(node("Relu", "x", "a"), node("Relu", "a"), x="[3]").replace('domain: ""', 'domain: "other"')
    assert [d.message for d in said(text)] == ["The model needs an opset_import for the default domain"]
    assert shapes(text)["y"] == "float32[3]"


def test_an_old_model_must_declare_its_initializers_as_inputs():
    text = model(weights("a", 2), weights("b", 2), a="[2]").replace("ir_version: 10", "ir_version: 3")
    assert [(d.code, d.node) for d in said(text)] == [("invalid-graph", "b")]


def test_an_element_type_by_name_is_given_its_number():
    (fault,) = said(single("Relu", ["[2]"]).replace("elem_type: 1", "elem_type: FLOAT"))
    assert fault.replacement == "1"


def test_a_name_in_a_record_contradicts_nothing():
    parts = node("Pad", "x pads"), declare("output", "y", "[length]")
    assert str(inferred(model(*parts, x="[length]", pads=[1, 0]))["y"]) == "float32[length + 1]"


def test_a_record_fills_in_what_no_rule_knows():
    parts = node("local.Mystery", "x", "a"), declare("value_info", "a", "[n, 2]"), node("Transpose", "a")
    assert shapes(model(*parts, x="[3]"))["y"] == "float32[2, n]"


def test_a_node_like_an_earlier_one_is_still_checked_for_its_own_faults():
    again = node("Relu", "x", "b").replace("node {", 'node { name: "p" name: "q"')
    assert [d.code for d in said(model(node("Relu", "x", "a"), again, x="[2]"))] == ["duplicate-field"]


def test_documentation():
    dialect, analysis = load("onnx", "model"), analyse(single("Conv", ["[1, 3, 8]", "[4, 3, 3]"], opset=13))
    assert dialect.document("Conv", analysis.environment).detail == "Conv(X, W, B?) -> Y, since opset 11"
    assert "hyperbolic" in dialect.document("Tanh", analysis.environment).doc
    conv = next(node for node in analysis.scope.cells if node.op == "Conv")
    assert ("group", "int = 1") in [word[:2] for word in dialect.attributes(conv, analysis.environment)]


def test_examples():
    assert said((EXAMPLES / "encoder.textproto").read_text()) == []
    assert [d.code for d in said((EXAMPLES / "residual-broken.textproto").read_text())] == ["shape-mismatch"]


@pytest.mark.parametrize("bare", [False, True])
def test_incremental(bare):
    inner = graph(node("Add", "c p", "e"), declare("output", "e"))
    twice = node("Concat", "x x", axis=1)
    text = model(
        weights("w", 4, 3, 3, 3),
        node("Conv", "x w", "c", pads=[1, 1, 1, 1]),
        node("MaxPool", "c", "p", kernel_shape=[1, 1]),
        node("If", "k", "i", then_branch=inner, else_branch=inner),
        node("local.F", "i", "f"),
        node("Reshape", "f s"),
        declare("value_info", "p", "[n, 4, 8, 8]"),
        declare("output", "y"),
        after=f'functions {{ name: "F" domain: "local" input: "x" output: "y" {twice} }}\n',
        **{"x": "[n, 3, 8, 8]", "k": "bool[]", "s": [0, -1]},
    )
    assert shapes(text)["y"] == "float32[n, 512]"
    assert_incremental(text.partition("graph {\n")[2].partition("\n}\n")[0] if bare else text)


@pytest.mark.parametrize(
    ("parts", "code"),
    [
        ([declare("input", "x", "")], "invalid-graph"),
        ([declare("input", "x", "[3]"), weights("x", 2)], "shape-mismatch"),
        ([declare("input", "x", "int64[n]"), weights("x", 2)], "type-mismatch"),
        (['initializer { name: "x" data_type: 1 int64_data: 1 }'], "invalid-attribute"),
        (['initializer { name: "x" float_data: 1 }'], "invalid-attribute"),
        ([weights("x", 2), *(node("Relu", "x", y).replace("{", '{ name: "n"') for y in "ab")], "duplicate-name"),
    ],
)
def test_faulty_declarations(parts, code):
    assert [d.code for d in said(model(*parts, node("Relu", "x")))] == [code]
