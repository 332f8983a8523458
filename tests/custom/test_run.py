"""Custom operators, from the text of a configuration to shapes, diagnostics and fixes."""

import re
from pathlib import Path
from textwrap import dedent

import pytest

from shapelens.config.layers import options_from_json
from shapelens.config.options import Options
from shapelens.custom.reader import read_operators
from shapelens.syntax.yaml_nodes import compose, entries
from tests.drawn import analyse, check, edited, errors, shapes, total_cost


def rules(text):
    return options_from_json({"operators": read_operators(compose(dedent(text)))}).operators


PAGE = Path(__file__).parents[2].joinpath("docs", "custom-operators.md").read_text()
EXAMPLE = entries(compose(re.search(r"```yaml\n(.*?)```", PAGE, re.S)[1]), "settings")["operators"]
DOCUMENTED = options_from_json({"operators": read_operators(EXAMPLE)}).operators
DATA = 'layer { name: "in" type: "Input" top: "x" input_param { shape { dim: [1, 8, 6, 6] } } }\n'


def caffe(op, settings):
    return DATA + f'layer {{ name: "y" type: "{op}" bottom: "x" top: "y" {settings} }}\n'


def onnx(op, attributes):
    dims = " ".join(f"dim {{ dim_value: {dim} }}" for dim in (1, 8, 6, 6))
    return f"""ir_version: 8 opset_import {{ domain: "com.acme" version: 1 }}
    graph {{ input {{ name: "x" type {{ tensor_type {{ elem_type: 1 shape {{ {dims} }} }} }} }}
      node {{ input: "x" output: "y" op_type: "{op}" domain: "com.acme" {attributes} }} }}"""


def onnx_ints(**lists):
    return " ".join(f'attribute {{ name: "{name}" ints: {values} type: INTS }}' for name, values in lists.items())


def tensorflow(op, attributes):
    dims = " ".join(f"dim {{ size: {dim} }}" for dim in (1, 8, 6, 6))
    return f"""node {{ name: "x" op: "Placeholder" attr {{ key: "dtype" value {{ type: DT_FLOAT }} }}
      attr {{ key: "shape" value {{ shape {{ {dims} }} }} }} }}
    node {{ name: "y" op: "{op}" input: "x" {attributes} }}"""


def ge(op, attributes):
    desc = 'dtype: DT_FLOAT shape { dim: [1, 8, 6, 6] } layout: "NCHW"'
    return f"""graph {{ op {{ name: "x" type: "Data" output_desc {{ {desc} }} }}
      op {{ name: "y" type: "{op}" input: "x:0" {attributes} }} }}"""


def lists(**values):
    return " ".join(f'attr {{ key: "{name}" value {{ list {{ i: {value} }} }} }}' for name, value in values.items())


def recipe(op, options):
    return f"""operand {{ name: "x" type: FLOAT32 shape {{ dim: [1, 8, 6, 6] }} }}
    operand {{ name: "y" type: FLOAT32 }}
    operation {{ type: "Custom" custom_code: "{op}" input: "x" output: "y" {options} }}
    input: "x" output: "y" """


def migraphx(op, attributes):
    return f"x = @param:x -> float_type, {{1, 8, 6, 6}}, {{288, 36, 6, 1}}\ny = {op}[{attributes}](x)\n"


@pytest.mark.parametrize(
    "text",
    [
        caffe("Zoom", "zoom_param { new_shape: 4 new_shape: 5 }"),
        caffe("Zoom", "zoom_param { new_shape { dim: [4, 5] } }"),
        'input: "x" input_dim: [1, 8, 6, 6] '
        'layers { name: "y" type: Zoom bottom: "x" top: "y" zoom_param { new_shape: [4, 5] } }',
        onnx("Zoom", onnx_ints(new_shape=[4, 5])),
        tensorflow("Zoom", lists(new_shape=[4, 5])),
        ge("Zoom", lists(new_shape=[4, 5])),
        recipe("Zoom", "reshape_options { new_shape: 4 new_shape: 5 }"),
        migraphx("Zoom", "new_shape={4, 5}"),
    ],
)
def test_a_rule_reads_attributes_in_every_dialect(text):
    operators = rules("Zoom: {inputs: [[n, c, ...]], attributes: {new_shape: null}, outputs: [[n, c, new_shape...]]}")
    assert "unknown-operator" in [finding.diagnostic.code for finding in analyse(text).findings()]
    check(text, operators=operators)
    assert shapes(text, operators=operators)["y"] == "float32[1, 8, 4, 5]"


@pytest.mark.parametrize(
    ("text", "like", "shape"),
    [
        (caffe("Mine", "convolution_param { num_output: 4 kernel_size: 3 bits: 1 }"), "Convolution", "1, 4, 4, 4"),
        (caffe("Mine", "mine_param { num_output: 4 kernel_size: 3 bits: 1 }"), "Convolution", "1, 4, 4, 4"),
        (onnx("Mine", onnx_ints(kernel_shape=[3, 3], bits=[1])), "MaxPool", "1, 8, 4, 4"),
        (onnx("Mine", ""), "Gelu", "1, 8, 6, 6"),
        (tensorflow("Mine", lists(squeeze_dims=[0], bits=[1])), "Squeeze", "8, 6, 6"),
        (ge("Mine", lists(perm=[0, 2, 3, 1], bits=[1])), "TransposeD", "1, 6, 6, 8"),
        (recipe("Mine", "squeeze_options { squeeze_dim: 0 }"), "Squeeze", "8, 6, 6"),
        (migraphx("Mine", "axes={0},bits=1"), "squeeze", "8, 6, 6"),
    ],
)
def test_like_in_every_dialect(text, like, shape):
    operators = rules(f"Mine: {{like: {like}}}")
    check(text, operators=operators)
    assert shapes(text, operators=operators)["y"] == f"float32[{shape}]"


@pytest.mark.parametrize("block", ["convolution_param", "binary_param"])
def test_like_brings_blame_fixes_and_costs(block):
    text = caffe("BinaryConvolution", f"{block} {{ num_output: 4 kernel_size: 3 pad: 0 }}")
    text += 'layer { name: "join" type: "Concat" bottom: "x" bottom: "y" top: "join" }'
    analysis = analyse(text, operators=DOCUMENTED)
    [error] = errors(analysis)
    assert "height goes 6 -> 4" in error.related[0].message
    mended = edited(analysis, error.fixes[0].edits)
    assert mended == text.replace("pad: 0", "pad: 1")
    assert total_cost(analyse(mended, operators=DOCUMENTED))[:2] == (4 * 8 * 9 + 4, 4 * 8 * 9 * 36)


def test_like_an_operator_of_another_dialect_is_only_a_warning():
    [finding] = analyse(caffe("Mine", ""), operators=rules("Mine: {like: MaxPool}")).findings()
    assert (finding.diagnostic.severity, finding.diagnostic.code) == ("warning", "unknown-operator")


def test_symbols_flow_and_an_open_requirement_is_no_error():
    text, inputs = caffe("PixelShuffle", "shuffle_param { factor: 3 }"), ["b,ch,h,?"]
    check(text, operators=DOCUMENTED, inputs=inputs)
    assert shapes(text, operators=DOCUMENTED, inputs=inputs)["y"] == "float32[b, ch // 9, 3 * h, ?]"


def test_a_failed_requirement_is_blamed_upstream():
    text = caffe("Convolution", "convolution_param { num_output: 15 kernel_size: 1 }")
    text += 'layer { name: "up" type: "PixelShuffle" bottom: "y" top: "up" }'
    analysis = analyse(text, operators=DOCUMENTED)
    [error] = errors(analysis)
    assert error.message == "PixelShuffle needs c % (factor * factor) == 0, but c is 15 and factor is 2"
    assert any("15" in related.message for related in error.related)


def test_a_fix_is_found_through_a_custom_operator():
    text = caffe("Convolution", "convolution_param { num_output: 16 kernel_size: 3 stride: 2 pad: 0 }")
    text += """layer { name: "up" type: "PixelShuffle" bottom: "y" top: "up" }
    layer { name: "join" type: "Concat" bottom: "x" bottom: "up" top: "join" }"""
    analysis = analyse(text, operators=DOCUMENTED)
    [error] = errors(analysis)
    assert "pad: 1" in edited(analysis, error.fixes[0].edits)


def nearest(x, y, k='attribute { name: "k" i: 3 type: INT }'):
    typed = "type { tensor_type { elem_type: 1 shape { } } }"
    text = f"""ir_version: 8 graph {{ input {{ name: "a" {typed} }} input {{ name: "b" {typed} }}
      node {{ input: ["a", "b"] output: ["d", "i"] op_type: "Nearest" domain: "com.acme" {k} }} }}"""
    options = {"operators": DOCUMENTED, "inputs": [f"a={x}", f"b={y}"]}
    return shapes(text, **options), [finding.diagnostic.message for finding in analyse(text, **options).findings()]


def test_runs_of_axes_and_types():
    found, said = nearest("2,n,7:float16", "9,7:float16")
    assert (found["d"], found["i"], said) == ("float16[2, n, 3]", "int64[2, n, 3]", [])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("2,7", "9,8"), "Nearest needs 'b' to be [count, d], where d is 7 from 'a', but it is [9, 8]"),
        (("2,7", "9"), "Nearest needs rank 2, but 'b' has rank 1: [9]"),
        (("2,7", "2,7"), "Nearest needs k <= count, but k is 3 and count is 2"),
        (("7:int8", "9,7:bool"), "Nearest needs int8 to match 'a', but 'b' is bool"),
        (("7", "9,7", ""), "Nearest lacks 'k', for which its rule has no default"),
    ],
)
def test_each_refusal_gives_its_numbers(arguments, message):
    assert nearest(*arguments)[1] == [message]


@pytest.mark.parametrize(
    ("expression", "size"),
    [
        ("floor(h * scale)", "1"),
        ("ceil(h / 4)", "2"),
        ("h * 2.5", "15"),
        ("h / -2 + 4", "1"),
        ("min(h, c, 7) + max(1, 2)", "8"),
        ("product(rest) + len(rest) + rest[-1]", "13"),
        ("1 if mode == 'SAME' and flag else 2", "1"),
        ("1 if mode != 'SAME' or not flag or flag == false else 2", "2"),
        ("h if scale > 0.25 else w", "6"),
        ("h // 0", "?"),
        ("rest[5]", "?"),
        ("kind + 1", "?"),
        ("1 if kind == 3 else 2", "?"),
        ("*".join(["9000000000000000000"] * 20), "?"),
    ],
)
def test_expressions(expression, size):
    rule = "inputs: [[n, c, h, rest...]], attributes: {scale: 1, mode: VALID, flag: false, w: 0, kind: 0}"
    text = caffe("F", "f_param { scale: 0.3 mode: SAME flag: true kind: MAX }")
    assert shapes(text, operators=rules(f'F: {{{rule}, outputs: [["{expression}"]]}}'))["y"] == f"float32[{size}]"


@pytest.mark.parametrize(("expression", "found"), [("h - 7", "-1"), ("h / 4", "3/2")])
def test_an_output_must_be_a_size(expression, found):
    [error] = errors(analyse(caffe("F", ""), operators=rules(f"F: {{inputs: [[..., h]], outputs: [[{expression}]]}}")))
    assert error.message == f"F needs {expression} to be a size, not {found}, but h is 6"


def test_exact_names_win():
    operators = rules("{F: {outputs: [[1]]}, com.acme.F: {outputs: [[2]]}, Python: {outputs: [[3]]}}")
    assert shapes(onnx("F", ""), operators=operators)["y"] == "float32[2]"
    assert shapes(caffe("Python", 'python_param { layer: "F" }'), operators=operators)["y"] == "float32[1]"


def test_a_rule_reaches_into_a_function_and_need_not_list_every_output():
    text = (
        onnx("Outer", "")
        + """functions { name: "Outer" domain: "com.acme" input: "a" output: "b"
      node { input: "a" output: "b" op_type: "PixelShuffle" domain: "com.acme" } }"""
    )
    assert shapes(text, operators=DOCUMENTED)["y"] == "float32[1, 2, 12, 12]"
    check(tensorflow("PixelShuffle", "") + 'node { name: "z" op: "PixelShuffle" input: "y:1" }', operators=DOCUMENTED)


def test_other_rules_and_edits_take_effect():
    analysis = analyse(caffe("PixelShuffle", "p_param { factor: 2 }"))
    assert [finding.diagnostic.code for finding in analysis.findings()] == ["unknown-operator"]
    analysis.configure(Options(operators=DOCUMENTED))
    assert analysis.settle().findings() == []
    analysis.replace(analysis.buffer.text.replace("factor: 2", "factor: 3"))
    assert [finding.diagnostic.code for finding in analysis.settle().findings()] == ["shape-mismatch"]
    analysis.configure(Options())
    assert [finding.diagnostic.code for finding in analysis.settle().findings()] == ["unknown-operator"]


def test_a_name_that_two_inputs_dispute_is_mended_upstream():
    text = caffe("Convolution", "convolution_param { num_output: 2 kernel_size: 3 pad: 0 }")
    text += 'layer { name: "warp" type: "Warp" bottom: "x" bottom: "y" top: "warp" }'
    operators = rules("Warp: {inputs: [[n, c, h, w], [n, 2, h, w]], outputs: [[n, c, h, w]]}")
    analysis = analyse(text, operators=operators)
    assert edited(analysis, errors(analysis)[0].fixes[0].edits) == text.replace("pad: 0", "pad: 1")
