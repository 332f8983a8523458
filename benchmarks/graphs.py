"""One residual network of any length, written in every dialect."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

CHANNELS = 16
SIZE = 56
KERNEL = (3, 3)


class Spelling(NamedTuple):
    """How a dialect writes the network. Each function is given the name of the tensor that its text defines."""

    filename: str
    head: str  # with the input, named t0
    conv: Callable[[str, str, int, int], str]  # its input, and the channels in and out
    relu: Callable[[str, str], str]
    add: Callable[[str, str, str], str]
    tail: Callable[[str], str]
    slip: tuple[str, str]  # an edit to a convolution that makes an error
    size: str  # the input's height, as it first stands in `head`


def network(spelling: Spelling, nodes: int) -> str:
    """Blocks of convolution, ReLU, convolution and sum, in 16 inner widths. Weights do not count as nodes."""
    parts, blocks = [spelling.head], nodes // 4
    for i in range(blocks):
        width = 8 * (1 + i % 16)
        parts += [
            spelling.conv(f"a{i}", f"t{i}", CHANNELS, width),
            spelling.relu(f"r{i}", f"a{i}"),
            spelling.conv(f"b{i}", f"r{i}", width, CHANNELS),
            spelling.add(f"t{i + 1}", f"t{i}", f"b{i}"),
        ]
    return "".join([*parts, spelling.tail(f"t{blocks}")])


def _message(name: str, *lines: str, depth: int = 0) -> str:
    """In the layout that protobuf's printer gives."""
    inner = "".join(f"  {row}\n" for line in lines for row in line.splitlines())
    return "".join(f"{'  ' * depth}{row}\n" for row in f"{name} {{\n{inner}}}".splitlines())


def _each(name: str, values: Iterable[object]) -> list[str]:
    return [f'{name}: "{value}"' if isinstance(value, str) else f"{name}: {value}" for value in values]


def _onnx_node(op: str, name: str, inputs: list[str], *attributes: str) -> str:
    fields = [*_each("input", inputs), f'output: "{name}"', f'name: "{op}_{name}"', f'op_type: "{op}"']
    return _message("node", *fields, *attributes, depth=1)


def _onnx_conv(name: str, x: str, before: int, after: int) -> str:
    lists = {"kernel_shape": KERNEL, "pads": [1] * 4, "strides": [1, 1]}
    attributes = [_message("attribute", f'name: "{key}"', *_each("ints", v), "type: INTS") for key, v in lists.items()]
    weights = [*_each("dims", [after, before, *KERNEL]), "data_type: 1", f'name: "w{name}"']
    return _message("initializer", *weights, depth=1) + _onnx_node("Conv", name, [x, f"w{name}"], *attributes)


_ONNX_SHAPE = _message("shape", *(_message("dim", f"dim_value: {dim}") for dim in (1, CHANNELS, SIZE, SIZE)))
_ONNX_INPUT = _message("type", _message("tensor_type", "elem_type: 1", _ONNX_SHAPE))
ONNX = Spelling(
    "model.pbtxt",
    'ir_version: 8\ngraph {\n  name: "net"\n' + _message("input", 'name: "t0"', _ONNX_INPUT, depth=1),
    _onnx_conv,
    lambda name, x: _onnx_node("Relu", name, [x]),
    lambda name, x, y: _onnx_node("Add", name, [x, y]),
    lambda last: _message("output", f'name: "{last}"', depth=1) + "}\nopset_import {\n  version: 17\n}\n",
    ('"pads"\n      ints: 1', '"pads"\n      ints: 0'),
    f"dim_value: {SIZE}",
)

ONNX_SYNTAX = Spelling(
    "model.onnxtxt",
    f'<ir_version: 8, opset_import: ["" : 17]>\nnet (float[1,{CHANNELS},{SIZE},{SIZE}] t0) => (float[?,?,?,?] y) {{\n',
    lambda name, x, before, after: (
        f"   s{name} = Constant <value_ints: ints = [{after}, {before}, 3, 3]> ()\n"
        f"   w{name} = ConstantOfShape (s{name})\n"
        f"   {name} = Conv <kernel_shape: ints = [3, 3], pads: ints = [1, 1, 1, 1]> ({x}, w{name})\n"
    ),
    lambda name, x: f"   {name} = Relu ({x})\n",
    lambda name, x, y: f"   {name} = Add ({x}, {y})\n",
    lambda last: f"   y = Identity ({last})\n}}\n",
    ("pads: ints = [1", "pads: ints = [0"),
    f",{SIZE}",
)


def _layer(kind: str, name: str, inputs: list[str], *params: str) -> str:
    return _message(
        "layer", f'name: "{kind}_{name}"', f'type: "{kind}"', *_each("bottom", inputs), f'top: "{name}"', *params
    )


CAFFE = Spelling(
    "deploy.prototxt",
    _layer("Input", "t0", [], _message("input_param", _message("shape", *_each("dim", (1, CHANNELS, SIZE, SIZE))))),
    lambda name, x, _, after: _layer(
        "Convolution", name, [x], _message("convolution_param", f"num_output: {after}", "kernel_size: 3", "pad: 1")
    ),
    lambda name, x: _layer("ReLU", name, [x]),
    lambda name, x, y: _layer("Eltwise", name, [x, y]),
    lambda _: "",
    ("pad: 1", "pad: 0"),
    f"dim: {SIZE}",
)


def _attr(key: str, value: str) -> str:
    return _message("attr", f'key: "{key}"', _message("value", value))


def _tf_node(op: str, name: str, inputs: list[str], *attributes: str) -> str:
    typed = _attr("T" if inputs else "dtype", "type: DT_FLOAT")
    return _message("node", f'name: "{name}"', f'op: "{op}"', *_each("input", inputs), typed, *attributes)


def _tf_shape(name: str, *dims: int) -> str:
    return _message(name, *(_message("dim", f"size: {dim}") for dim in dims))


def _tf_conv(name: str, x: str, before: int, after: int) -> str:
    tensor = _message("tensor", "dtype: DT_FLOAT", _tf_shape("tensor_shape", *KERNEL, before, after))
    attributes = _attr("padding", 's: "SAME"'), _attr("strides", _message("list", *_each("i", [1] * 4)))
    return _tf_node("Const", f"w{name}", [], _attr("value", tensor)) + _tf_node(
        "Conv2D", name, [x, f"w{name}"], *attributes
    )


TENSORFLOW = Spelling(
    "graph.pbtxt",
    _tf_node("Placeholder", "t0", [], _attr("shape", _tf_shape("shape", 1, SIZE, SIZE, CHANNELS))),
    _tf_conv,
    lambda name, x: _tf_node("Relu", name, [x]),
    lambda name, x, y: _tf_node("AddV2", name, [x, y]),
    lambda _: "versions {\n  producer: 1882\n}\n",
    ('"SAME"', '"VALID"'),
    f"size: {SIZE}",
)


def _desc(kind: str, *dims: int) -> str:
    return _message(kind, "dtype: DT_FLOAT", _message("shape", *_each("dim", dims)), 'layout: "NCHW"')


def _ge_op(kind: str, name: str, inputs: list[str], *more: str, dims: tuple[int, ...] = ()) -> str:
    head = [f'name: "{name}"', f'type: "{kind}"', *_each("input", [f"{x}:0" for x in inputs])]
    return _message("op", *head, *more, *[_desc("input_desc")] * len(inputs), _desc("output_desc", *dims), depth=1)


def _ge_conv(name: str, x: str, before: int, after: int) -> str:
    ones = _message("list", *_each("i", [1] * 4), "val_type: VT_LIST_INT")
    weights = _ge_op("Const", f"w{name}", [], dims=(after, before, *KERNEL))
    return weights + _ge_op("Conv2D", name, [x, f"w{name}"], _attr("strides", ones), _attr("pads", ones))


GE = Spelling(
    "ge_proto_net.txt",
    'graph {\n  name: "net"\n' + _ge_op("Data", "t0", [], dims=(1, CHANNELS, SIZE, SIZE)),
    _ge_conv,
    lambda name, x: _ge_op("Relu", name, [x]),
    lambda name, x, y: _ge_op("Add", name, [x, y]),
    lambda _: "}\n",
    ('"pads"\n      value {\n        list {\n          i: 1', '"pads"\n      value {\n        list {\n          i: 0'),
    f"dim: {SIZE}",
)


def _operand(name: str, *dims: int, filler: str = "") -> str:
    shape = [f"shape {{ {' '.join(_each('dim', dims))} }}"] if dims else []
    return _message("operand", f'name: "{name}"', "type: FLOAT32", *shape, filler)


def _operation(kind: str, name: str, inputs: list[str], options: str = "") -> str:
    return _operand(name) + _message(
        "operation", f'type: "{kind}"', options, *_each("input", inputs), f'output: "{name}"'
    )


RECIPE = Spelling(
    "test.recipe",
    _operand("t0", 1, SIZE, SIZE, CHANNELS),
    lambda name, x, before, after: (
        _operand(f"w{name}", after, *KERNEL, before, filler='filler { tag: "gaussian" arg: "0.0" arg: "1.0" }')
        + _operation("Conv2D", name, [x, f"w{name}", ""], "conv2d_options { padding: SAME stride_w: 1 stride_h: 1 }")
    ),
    lambda name, x: _operation("ReLU", name, [x]),
    lambda name, x, y: _operation("Add", name, [x, y], "add_options { activation: NONE }"),
    lambda last: f'input: "t0"\noutput: "{last}"\n',
    ("SAME", "VALID"),
    f"dim: {SIZE}",
)


def _standard(*lens: int) -> str:
    strides = [lens[1] * lens[2] * lens[3], lens[2] * lens[3], lens[3], 1]
    return f" -> float_type, {{{', '.join(map(str, lens))}}}, {{{', '.join(map(str, strides))}}}\n"


def _migraphx_shape(name: str) -> str:
    inner = name[0] in "ar" and name[1:].isdigit()
    return _standard(1, 8 * (1 + int(name[1:]) % 16) if inner else CHANNELS, SIZE, SIZE)


MIGRAPHX = Spelling(
    "model.migraphx",
    f'module: "main"\nt0 = @param:t0{_migraphx_shape("t0")}',
    lambda name, x, before, after: (
        f"w{name} = @literal{{ ... }}{_standard(after, before, *KERNEL)}"
        f"{name} = convolution[padding={{1, 1, 1, 1}},stride={{1, 1}},dilation={{1, 1}},group=1,padding_mode=0]"
        f"({x},w{name}){_migraphx_shape(name)}"
    ),
    lambda name, x: f"{name} = relu({x}){_migraphx_shape(name)}",
    lambda name, x, y: f"{name} = add({x},{y}){_migraphx_shape(name)}",
    lambda last: f"end = @return({last})\n",
    ("padding={1", "padding={0"),
    f", {SIZE}",
)

SPELLINGS = {
    "onnx": ONNX,
    "onnx-syntax": ONNX_SYNTAX,
    "caffe": CAFFE,
    "tensorflow": TENSORFLOW,
    "ge": GE,
    "recipe": RECIPE,
    "migraphx": MIGRAPHX,
}


def with_weights(size: int) -> str:
    """A small ONNX model with about so many bytes of escaped weights."""
    floats = size // 10
    weights = [f"dims: {floats}", "data_type: 1", 'name: "weights"', 'raw_data: "' + r"\000\201?a" * floats + '"']
    return network(ONNX._replace(head=ONNX.head + _message("initializer", *weights, depth=1)), 8)
