"""Graphs of any size, in every dialect and form, one node a line."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

_SUFFIXES = (".prototxt", ".pbtxt", ".textproto", ".txt", ".onnxtxt", ".recipe", ".migraphx", ".cfg", ".yaml")


class Form(NamedTuple):
    head: str
    source: Callable  # of a name and dims
    node: Callable  # of an operator, a name and the names of its inputs
    tail: str
    relu: str
    add: str

    def write(self, nodes, **sources):
        """Each node is (operator, name, inputs...), with "relu" and "add" for the dialect's own. `x` is an input."""
        known = {"relu": self.relu, "add": self.add}
        lines = [self.source(name, dims) for name, dims in ({"x": (2, 3)} | sources).items()]
        nodes = [self.node(known.get(op, op), name, inputs) for op, name, *inputs in nodes]
        if self is FORMS["onnx syntax"]:
            lines = [f"main ({', '.join(lines)}) => () {{"]
        return "\n".join([self.head, *lines, *nodes, self.tail, ""])


def each(template, values):
    return "".join(map(template.format, values))


def inputs(names, port=""):
    return each(' input: "{}' + port + '"', names)


def listed(dims):
    return ", ".join(map(str, dims))


def _caffe_source(name, dims):
    return f'layer {{ name: "{name}" type: "Input" top: "{name}" input_param {{ shape {{ dim: [{listed(dims)}] }} }} }}'


def _caffe_node(op, name, names):
    bottoms = each(' bottom: "{}"', names)
    return f'layer {{ name: "{name}" type: "{op}"{bottoms} top: "{name}" }}'


def _tensorflow_source(name, dims):
    shape = f'attr {{ key: "shape" value {{ shape {{{each(" dim {{ size: {} }}", dims)} }} }} }}'
    return f'node {{ name: "{name}" op: "Placeholder" attr {{ key: "dtype" value {{ type: DT_FLOAT }} }} {shape} }}'


def _tensorflow_node(op, name, names):
    return f'node {{ name: "{name}" op: "{op}"{inputs(names)} attr {{ key: "T" value {{ type: DT_FLOAT }} }} }}'


def _onnx_source(name, dims):
    shape = f"shape {{{each(' dim {{ dim_value: {} }}', dims)} }}"
    return f'input {{ name: "{name}" type {{ tensor_type {{ elem_type: 1 {shape} }} }} }}'


def _onnx_node(op, name, names):
    return f'node {{ op_type: "{op}"{inputs(names)} output: "{name}" }}'


def _ge_source(name, dims):
    return f'op {{ name: "{name}" type: "Data" output_desc {{ dtype: DT_FLOAT shape {{ dim: [{listed(dims)}] }} }} }}'


def _ge_node(op, name, names):
    return f'op {{ name: "{name}" type: "{op}"{inputs(names, ":0")} output_desc {{ dtype: DT_FLOAT }} }}'


def _ge_onnx_source(name, dims):
    shape = f'attribute {{ name: "output_desc_shape:0" ints: [{listed(dims)}] type: INTS }}'
    return f'node {{ name: "{name}" op_type: "ge:Data" output: "{name}:0" {shape} }}'


def _ge_onnx_node(op, name, names):
    return f'node {{ name: "{name}" op_type: "ge:{op}"{inputs(names, ":0")} output: "{name}:0" }}'


def _torchair_source(name, dims):
    desc = f"dtype: DT_FLOAT\\nshape {{\\n{each('dim: {} ', dims)}}}\\n"
    return f'node {{ name: "{name}" op: "Data" attr {{ key: "[o]y" value {{ s: "{desc}" }} }} }}'


def _torchair_node(op, name, names):
    desc = 'attr { key: "[o]y" value { s: "dtype: DT_FLOAT\\n" } }'
    return f'node {{ name: "{name}" op: "{op}"{inputs(names, ":0")} {desc} }}'


def _recipe_source(name, dims):
    return f'operand {{ name: "{name}" type: FLOAT32 shape {{ dim: [{listed(dims)}] }} }} input: "{name}"'


def _recipe_node(op, name, names):
    options = " add_options { activation: NONE }" * (op == "Add")
    operation = f'operation {{ type: "{op}"{options}{inputs(names)} output: "{name}" }}'
    return f'operand {{ name: "{name}" type: FLOAT32 }} {operation}'


def _migraphx_source(name, dims):
    return f"{name} = @param:{name} -> float_type, {{{listed(dims)}}}, {{{listed([*dims[1:], 1])}}}"


_ONNX_SYNTAX = (
    lambda name, dims: f"float[{listed(dims)}] {name}",
    lambda op, name, names: f"{name} = {op}({listed(names)})",
)
_MIGRAPHX = (_migraphx_source, lambda op, name, names: f"{name} = {op}({','.join(names)})")

FORMS = {
    "caffe": Form('name: "net"', _caffe_source, _caffe_node, "", "ReLU", "Eltwise"),
    "tensorflow": Form("", _tensorflow_source, _tensorflow_node, "", "Relu", "AddV2"),
    "onnx": Form(
        'ir_version: 10 opset_import { version: 21 } graph { name: "g"', _onnx_source, _onnx_node, "}", "Relu", "Add"
    ),
    "onnx syntax": Form('<ir_version: 10, opset_import: ["": 21]>', *_ONNX_SYNTAX, "}", "Relu", "Add"),
    "ge": Form('graph { name: "g"', _ge_source, _ge_node, "}", "Relu", "Add"),
    "ge onnx": Form('producer_name: "GE" graph {', _ge_onnx_source, _ge_onnx_node, "}", "Relu", "Add"),
    "ge torchair": Form("", _torchair_source, _torchair_node, "", "Relu", "Add"),
    "recipe": Form("", _recipe_source, _recipe_node, "", "ReLU", "Add"),
    "migraphx": Form('module: "main"', *_MIGRAPHX, "", "relu", "add"),
}


def chain(count, first="x"):
    return [("relu", f"n{i}", f"n{i - 1}" if i else first) for i in range(count)]


def samples():
    """The examples, and a small graph with one error in every form."""
    paths = sorted(path for path in (Path(__file__).parents[2] / "examples").glob("*/*") if path.suffix in _SUFFIXES)
    examples = {f"{path.parent.name}-{path.name}": path.read_text(encoding="utf-8") for path in paths}
    nodes = [*chain(2), ("add", "sum", "n1", "y")]
    return examples | {name: form.write(nodes, y=(2, 5)) for name, form in FORMS.items()}
