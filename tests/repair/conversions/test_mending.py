"""Types that a conversion left behind, and nodes in the form of another opset."""

import numpy as np
import onnx
import pytest
from google.protobuf import text_format
from onnx.reference import ReferenceEvaluator

from tests.drawn import analyse, edited, errors

IMAGE = "float[1, 2, 4, 4] x"
HALF = "float16[3] x"
X = np.arange(32, dtype=np.float32).reshape(1, 2, 4, 4)
H = np.array([1, 2, 3], np.float16)


@pytest.fixture(params=["m.onnxtxt", "m.pbtxt"])
def form(request):
    return request.param


def model(form, inputs, nodes, opset=18, result="float[]", declared="", functions=""):
    body = "\n  ".join(nodes.split("; "))
    head = f'<ir_version: 8, opset_import: ["" : {opset}, "own" : 1]>\ng ({inputs}) => ({result} y)'
    text = f"{head} {declared and f'<{declared}>'} {{\n  {body}\n}}\n{functions}"
    return text if form == "m.onnxtxt" else text_format.MessageToString(onnx.parser.parse_model(text))


def half(form, nodes, declared="", inputs=HALF):
    return model(form, inputs, nodes, result="float16[3]", declared=declared)


def mended(text, form):
    """The text after the safe fixes of all its errors, which must leave none."""
    analysis = analyse(text, form)
    fixes = [error.fixes[0] for error in errors(analysis)]
    assert fixes
    assert all(fix.safe for fix in fixes)
    text = edited(analysis, [edit for fix in fixes for edit in fix.edits])
    assert errors(analyse(text, form)) == []
    return text


def run(text, form, **feeds):
    proto = onnx.parser.parse_model(text) if form == "m.onnxtxt" else text_format.Parse(text, onnx.ModelProto())
    onnx.shape_inference.infer_shapes(proto, check_type=True, strict_mode=True)
    return ReferenceEvaluator(proto).run(None, feeds)[0]


@pytest.mark.parametrize(
    ("nodes", "declared", "expected"),
    [
        ("i = Cast<to = 7>(x); c = Cast<to = 1>(i); y = Mul(x, c)", "", [1, 4, 9]),
        ("i = Cast<to = 7>(x); c = Cast<to = 1>(i); y = Mul(c, x)", "float[3] c", [1, 4, 9]),
        ("i = Cast<to = 7>(x); c = Cast<to = 1>(i); r = Relu(c); y = Mul(x, r)", "float16[3] c", [1, 4, 9]),
        ("c = Constant<value = float {0.5}>(); y = Mul(c, x)", "", [0.5, 1, 1.5]),
        ("c = Constant<value_floats = [1.0, -2.0, 0.25]>(); y = Mul(x, c)", "", [1, -4, 0.75]),
        ("s = Shape(x); c = ConstantOfShape(s); y = Add(x, c)", "", [1, 2, 3]),
        ("s = Shape(x); c = ConstantOfShape<value = float[1] {2}>(s); y = Add(x, c)", "", [3, 4, 5]),
        ("a = Mul(x, v); y = Add(a, w)", "float[1] v = {2}, float[3] w = {1, 2, -3.5}", [3, 6, 2.5]),
        ("s = Shape(x); t = Mul(k, s); y = Reshape(x, t)", "int32[1] k = {1}", [1, 2, 3]),
        (
            "a = Mul(x, v); i = Cast<to = 7>(a); c = Cast<to = 1>(i); y = Abs(c)",
            "float[1] v = {2}, float16[3] c",
            [2, 4, 6],
        ),
    ],
)
def test_the_odd_type_is_changed(form, nodes, declared, expected):
    assert run(mended(half(form, nodes, declared), form), form, x=H).tolist() == expected


def test_the_cause_is_the_cast_far_upstream():
    nodes = "c = Cast<to = 1>(k); a = Relu(c); b = Neg(a); y = Mul(b, x)"
    analysis = analyse(half("m.onnxtxt", nodes, inputs=f"{HALF}, int64[3] k"), "m.onnxtxt")
    [error] = errors(analysis)
    assert analysis.buffer.slice(*analysis.document.span(error.related[0].place)) == "to = 1"
    assert [fix.title for fix in error.fixes] == ["Make 'c' float16"]


def test_a_constant_is_traced_out_of_a_branch(form):
    branches = "then_branch = t () => (float16[3] a) { a = Add(x, w) }, "
    branches += "else_branch = e () => (float16[3] b) { b = Mul(x, w) }"
    text = half(form, f"y = If<{branches}>(c)", "float[1] w = {2}", f"{HALF}, bool c")
    assert run(mended(text, form), form, x=H, c=np.array(False)).tolist() == [2, 4, 6]


@pytest.mark.parametrize("value", ["-3e38", "1e-12"])
def test_a_value_that_does_not_fit_is_blamed_but_left(form, value):
    [error] = errors(analyse(half(form, "y = Add(x, w)", f"float[1] w = {{{value}}}"), form))
    assert "'w' gets the type float32" in error.related[0].message
    assert error.fixes == ()


def test_raw_data_is_converted_and_absent_data_is_not():
    proto = onnx.parser.parse_model(half("m.onnxtxt", "y = Add(x, w)"))
    proto.graph.initializer.append(onnx.numpy_helper.from_array(np.array([0.5, 1, 2], np.float32), "w"))
    assert run(mended(text_format.MessageToString(proto), "m.pbtxt"), "m.pbtxt", x=H).tolist() == [1.5, 3, 5]
    proto.graph.initializer[0].ClearField("raw_data")
    assert errors(analyse(text_format.MessageToString(proto), "m.pbtxt"))[0].fixes == ()


def test_bfloat16_is_rounded_to_the_nearest():
    text = model("m.onnxtxt", "bfloat16[3] x", "y = Add(x, w)", 18, "bfloat16[3]", "float[1] w = {0.1}")
    assert "bfloat16[1] w = {15821}" in mended(text, "m.onnxtxt")


@pytest.mark.parametrize(
    ("nodes", "inputs"),
    [
        ("a = Cast<to = 1>(x); b = Mul(a, a); y = Add(x, b)", HALF),  # the cast back may be what is missing
        ("y = Add(x, z)", f"{HALF}, float[3] z"),
        ("c = Constant<value_float = 1.0>(); u = own.Thing(c); y = Add(x, c)", HALF),
    ],
)
def test_a_doubtful_change_is_not_safe(form, nodes, inputs):
    [error] = errors(analyse(half(form, nodes, inputs=inputs), form))
    assert error.fixes
    assert not any(fix.safe for fix in error.fixes)


def test_a_constant_that_is_needed_in_both_types_is_left(form):
    text = half(form, "r = Resize(x, , w); y = Mul(r, w)", "float[1] w = {1}")
    assert not any(fix.safe or "'w'" in fix.title for fix in errors(analyse(text, form))[0].fixes)


def test_a_type_given_for_an_input_changes_no_constant(form):
    text = model(form, "float[3] x", "y = Mul(x, w)", declared="float[1] w = {2}")
    assert errors(analyse(text, form, inputs=["x=3:float16"]))[0].fixes == ()


@pytest.mark.parametrize(
    ("opset", "nodes", "expected"),
    [
        (18, "a = ReduceMax<axes = [1]>(x); b = Clip<max = 20.0>(a); y = Squeeze<axes = [0]>(b)", X[:, 1].clip(max=20)),
        (13, "y = Unsqueeze<axes = [0]>(x)", X[None]),
        (13, "y = Slice<starts = [1], ends = [3], axes = [2]>(x)", X[:, :, 1:3]),
        (13, "y = Pad<pads = [1, 1, 1, 1, 1, 1, 1, 1], value = 1.5>(x)", np.pad(X, 1, constant_values=1.5)),
        (13, "y, i = TopK<k = 1>(x)", X[..., 3:]),
        (13, "y = Dropout<ratio = 0.5>(x)", X),
        (18, "y, z = Split<axis = 3, split = [1, 3]>(x)", X[..., :1]),
        (13, "y_shape = Neg(x); y = Reshape<shape = [-1]>(y_shape)", -X.ravel()),
        (7, "y = Reshape<shape = [-1]>(x)", X.ravel()),
        (11, "y = Resize<scales = [1.0, 1.0, 1.0, 2.0]>(x)", X.repeat(2, 3)),
        (11, "k = Constant<value = int64[1] {1}>(); a = ReduceSum(x, k); y = Squeeze(a, k)", X.sum(1)),
        (9, "k = Constant<value = float {2.5}>(); y = Clip(x, , k)", X.clip(max=2.5)),
    ],
)
def test_a_value_moves_to_where_the_opset_has_it(form, opset, nodes, expected):
    assert run(mended(model(form, IMAGE, nodes, opset), form), form, x=X).tolist() == expected.tolist()


def test_a_bound_takes_the_type_of_the_data(form):
    assert run(mended(half(form, "y = Clip<min = 1.5>(x)"), form), form, x=H).tolist() == [1.5, 2, 3]


def test_a_bound_is_not_safe_under_a_given_type(form):
    [error] = errors(analyse(model(form, "float[3] x", "y = Clip<min = 1.5>(x)"), form, inputs=["x=3:float16"]))
    assert not error.fixes[0].safe


def test_an_old_attribute_hides_no_wrong_type(form):
    text = half(form, "a = ReduceMax<axes = [0]>(x); b = Mul(a, w); y = Add(x, b)", "float[1] w = {2}")
    assert run(mended(text, form), form, x=H).tolist() == [7, 8, 9]


def test_attributes_move_inside_a_function(form):
    body = "r = ReduceSum<axes: ints = @over>(p)\n q = Clip<min = 20.0>(r)"
    function = f'<domain: "own", opset_import: ["" : 18]>\nF <over> (p) => (q) {{\n {body}\n}}'
    text = mended(model(form, IMAGE, "y = own.F<over = [1]>(x)", functions=function), form)
    assert run(text, form, x=X).tolist() == X.sum(1, keepdims=True).clip(20).tolist()


def test_new_lines_end_as_the_others_do(form):
    text = mended(model(form, IMAGE, "y = ReduceMean<axes = [1]>(x)").replace("\n", "\r\n"), form)
    assert text.count("\n") == text.count("\r\n")


@pytest.mark.parametrize("nodes", ["y = ReduceMean<axes = [7]>(x)", "s = Shape(x); y = Reshape<shape = [-1]>(x, s)"])
def test_a_move_that_does_not_mend_is_not_offered(form, nodes):
    assert errors(analyse(model(form, IMAGE, nodes), form))[0].fixes == ()


def tensorflow(source, product="DT_HALF"):
    return f"""
        node {{ name: "x" op: "Placeholder" attr {{ key: "dtype" value {{ type: DT_HALF }} }} }}
        node {{ name: "k" op: "Placeholder" attr {{ key: "dtype" value {{ type: DT_INT32 }} }} }}
        node {{ name: "c" {source} }}
        node {{ name: "y" op: "Mul" input: "x" input: "c" attr {{ key: "T" value {{ type: {product} }} }} }}
    """


CAST = 'op: "Cast" input: "k" attr { key: "SrcT" value { type: DT_INT32 } } attr { key: "DstT" value { type: %s } }'
CONST = (
    'op: "Const" attr { key: "dtype" value { type: %s } } '
    'attr { key: "value" value { tensor { dtype: %s tensor_shape {} %s } } }'
)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (CAST % "DT_FLOAT", CAST % "DT_HALF"),
        (CONST % ("DT_FLOAT", "DT_FLOAT", "float_val: 0.5"), CONST % ("DT_HALF", "DT_HALF", "half_val: [14336]")),
    ],
)
def test_tensorflow_casts_and_constants(before, after):
    assert after in mended(tensorflow(before), "g.pbtxt")


def test_a_tensorflow_node_that_is_itself_the_odd_one_changes_no_cast():
    assert errors(analyse(tensorflow(CAST % "DT_HALF", "DT_FLOAT"), "g.pbtxt"))[0].fixes == ()
