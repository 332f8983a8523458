"""Short files that describe much: functions that call functions, huge numbers and growing expressions."""

from tests.dialects.ge import graphs as ge
from tests.dialects.tensorflow import graphs as tf
from tests.robustness.capped import verdicts
from tests.robustness.forms import FORMS

BIG = 2_000_000_000
LIMIT = {"error: limit-exceeded"}
OPSETS = 'opset_import: ["": 21, "local": 1]'


def onnx(body, inputs="float[2, 3] x", functions=""):
    return f"<ir_version: 10, {OPSETS}>\nmain ({inputs}) => () {{\n{body}\n}}\n{functions}"


def onnx_calls(bodies):
    functions = [f'<domain: "local", {OPSETS}> f{i} (a) => (b) {{ {body} }}\n' for i, body in enumerate(bodies)]
    return onnx("y = local.f0(x)", functions="".join(functions))


def onnx_ints(**lists):
    return "".join(f"{name} = Constant <value_ints = {values}> ()\n" for name, values in lists.items())


def onnx_scalars(**numbers):
    return "".join(f"{name} = Constant <value_int = {value}> ()\n" for name, value in numbers.items())


def tensorflow_calls(callees):
    functions = [
        tf.function(f"f{i}", {"a": "DT_FLOAT"}, [("DT_FLOAT", "b:out0:0")], tf.node("b", f"f{callee}", "a"))
        for i, callee in enumerate(callees)
    ]
    return tf.placeholder("x", 2) + tf.node("y", "f0", "x") + tf.library(*functions)


def ge_calls(callees):
    def call(name, source, callee):
        return ge.op(name, "PartitionedCall", source, subgraphs=[f"f{callee}"])

    output = ge.op("out", "NetOutput", "b", ins=[ge.Desc(parent=0)], outs=[])
    bodies = {f"f{i}": [ge.data("a", _parent_node_index=0), call("b", "a", f), output] for i, f in enumerate(callees)}
    return ge.write([ge.data("x", 2), call("y", "x", 0)], **bodies)


def migraphx_calls(callees):
    text = FORMS["migraphx"].write([]) + "y = pointwise(x), [f0]\n"
    for i, callee in enumerate(callees):
        text += f'module: "f{i}"\nf{i}:a = @param:a -> float_type, {{1}}, {{0}}\n'
        text += f"f{i}:b = pointwise(f{i}:a), [f{callee}]\nf{i}:r = @return(f{i}:b)\n"
    return text


def calls(callees):
    """Function `i` calls function `callees[i]`."""
    return {
        "onnx": onnx_calls([f"b = local.f{callee}(a)" for callee in callees]),
        "tensorflow": tensorflow_calls(callees),
        "ge": ge_calls(callees),
        "migraphx": migraphx_calls(callees),
    }


def test_recursion(tmp_path):
    said = verdicts(tmp_path, calls([1, 2, 0]))
    assert said == {
        "onnx": {"error: cycle"},
        "tensorflow": {"information: cycle"},  # it allows recursion
        "ge": {"error: cycle"},
        "migraphx": {"error: cycle"},
    }


def test_deep_calls(tmp_path):
    said = verdicts(tmp_path, calls([*range(1, 60), 0]))
    assert all(found == LIMIT for found in said.values()), said


def test_exponential_calls(tmp_path):
    """Equal calls are inferred once. Calls with ever new shapes meet the limit."""
    same = [f"t = local.f{i + 1}(a) b = local.f{i + 1}(t)" for i in range(40)]
    grown = "b = Concat <axis = 0> (a, k)"
    pad = "k = Constant <value = float[1, 3] {0, 0, 0}> ()"
    texts = {"same": onnx_calls([*same, "b = Relu(a)"]), "growing": onnx_calls([*same, f"{pad} {grown}"])}
    assert verdicts(tmp_path, texts) == {"same": set(), "growing": LIMIT}


def test_splats_are_valid(tmp_path):
    filler = 'filler { tag: "constant" arg: "1" }'
    texts = {
        "onnx": onnx(onnx_ints(s=[BIG]) + "y = ConstantOfShape <value = int64[1] {7}> (s) z = Add(y, y)"),
        "tensorflow": tf.const("y", (BIG,), "int_val: 7", "DT_INT32") + tf.op("z", "AddV2", "y", "y", T="DT_INT32"),
        "fill": tf.ints("s", [BIG]) + tf.ints("v", 7) + tf.op("y", "Fill", "s", "v", T="DT_INT32"),
        "ge": ge.write([ge.ints("s", [BIG]), ge.ints("v", 7), ge.op("y", "Fill", "s", "v")]),
        "recipe": f'operand {{ name: "y" type: INT32 shape {{ dim: {BIG} }} {filler} }}',
        "caffe": f'layer {{ type: "DummyData" top: "y" dummy_data_param {{ shape {{ dim: {BIG} }} }} }}',
        "migraphx": f"k = @literal{{7}} -> int32_type, {{1}}, {{0}}\ny = multibroadcast[out_lens={{{BIG}}}](k)\n",
    }
    assert verdicts(tmp_path, texts) == {name: set() for name in texts}


def test_huge_numbers(tmp_path):
    x, i32 = tf.placeholder("x", BIG), {"T": "DT_INT32"}
    squares = "".join(f"n{i + 1} = Mul(n{i}, n{i})\n" for i in range(200))
    valid = {
        "range": onnx(onnx_scalars(a=0, b=BIG, c=1) + "y = Range(a, b, c)"),
        "tile": onnx(onnx_ints(a=[1, 2], b=[BIG]) + "y = Tile(a, b)"),
        "expand": onnx(onnx_ints(a=[1], b=[BIG]) + "y = Expand(a, b)"),
        "pad": onnx(onnx_ints(a=[1], b=[BIG, BIG]) + "y = Pad(a, b)"),
        "power": onnx(onnx_scalars(a=BIG) + "y = Pow(a, a)"),
        "squares": onnx(onnx_scalars(n0=BIG) + squares),
        "sequence": onnx("y = SplitToSequence(x)", f"float[{BIG}] x"),
        "unknown target": onnx("y = Reshape(x, s) z = ConstantOfShape(s)", f"float[2] x, int64[{BIG}] s"),
        "tf range": tf.ints("a", 0) + tf.ints("b", BIG) + tf.ints("c", 1) + tf.node("y", "Range", "a", "b", "c"),
        "tf tile": tf.ints("a", [1]) + tf.ints("b", [BIG]) + tf.op("y", "Tile", "a", "b", **i32),
        "tf power": tf.ints("a", BIG) + tf.op("y", "Pow", "a", "a", **i32),
    }
    refused = {
        "split": onnx(f"y = Split <num_outputs = {BIG}> (x)", f"float[{BIG}] x"),
        "tf split": x + tf.ints("axis", 0) + tf.op("y", "Split", "axis", "x", num_split=BIG),
        "tf unpack": x + tf.op("y", "Unpack", "x", num=BIG),
        "tf inputs": x + tf.op("y", "AddN", "x", N=BIG),
        "ge split": ge.write([ge.data("x", BIG), ge.op("y", "SplitD", "x", split_dim=0, num_split=BIG)]),
    }
    said = verdicts(tmp_path, valid | refused)
    assert {name: said[name] for name in valid if any(one.startswith("error") for one in said[name])} == {}
    assert [name for name in refused if not any(one.startswith("error") for one in said[name])] == []
    assert not any("information: internal-error" in found for found in said.values())


def test_growing_expressions_become_unknown(tmp_path):
    start = "s = Shape(x) n0 = ReduceSum(s)\n" + onnx_ints(k=[3])
    steps = {
        "squares": "n{1} = Mul(n{0}, n{0})",
        "quotients": "a{0} = Div(n{0}, k) b{0} = Mul(a{0}, n{0}) n{1} = Add(b{0}, k)",
        "extremes": "a{0} = Add(n{0}, k) b{0} = Mul(n{0}, k) c{0} = Max(a{0}, b{0}) n{1} = Mod(c{0}, n{0})",
    }
    texts = {
        name: onnx(
            start + "".join(step.format(i, i + 1) + f" y{i} = ConstantOfShape(n{i})\n" for i in range(200)),
            "float[a, b, c, d] x",
        )
        for name, step in steps.items()
    }
    texts["written"] = onnx("y = Add(x, x)", f'float["{"(a+b)*" * 50_000}a", "{"(" * 900}a{")" * 900}"] x')
    assert verdicts(tmp_path, texts) == {name: set() for name in texts}
