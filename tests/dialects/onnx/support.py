"""Builds small models as protobuf text, one declaration a line."""

import re

from shapelens.dialects.onnx.types import NUMBER_BY_DTYPE
from shapelens.engine.listing import tensors
from tests.drawn import analyse, diagnostics_of


class Raw(str):
    """An attribute's value and type, already written."""


def type_text(spec):
    """From `int64[2, n, ?]`; the type is float32 unless given, and `[...]` is an unknown rank."""
    dtype, dims = re.fullmatch(r"(\w*)\[(.*)\]", spec).groups()
    words = [word.strip() for word in dims.split(",") if word]
    values = ["" if w == "?" else f"dim_value: {w} " if w.isdigit() else f'dim_param: "{w}" ' for w in words]
    shape = "" if dims == "..." else "shape { " + "".join(f"dim {{ {value}}} " for value in values) + "} "
    return f"type {{ tensor_type {{ elem_type: {NUMBER_BY_DTYPE[dtype or 'float32']} {shape}}} }}"


def declare(field, name, spec="[...]"):
    return f'{field} {{ name: "{name}" {type_text(spec) if spec else ""} }}'


def constant(name, value):
    """An initializer: a scalar or a vector, of int64, float32 or bool."""
    values = value if isinstance(value, list) else [value]
    kind = type(values[0]) if values else int
    number, field = {int: (7, "int64"), float: (1, "float"), bool: (9, "int32")}[kind]
    dims = f"dims: {len(values)} " if isinstance(value, list) else ""
    data = [int(v) if kind is bool else v for v in values]
    return f'initializer {{ name: "{name}" {dims}data_type: {number} {field}_data: {data} }}'


def weights(name, *dims):
    return f'initializer {{ name: "{name}" dims: {list(dims)} data_type: 1 }}'


def graph(*parts):
    return Raw(f"g {{ {' '.join(parts)} }} type: GRAPH")


def _attribute(name, value):
    if not isinstance(value, Raw):
        many = isinstance(value, list)
        kind = {int: "int", float: "float", str: "string"}[type(value[0] if many else value)]
        field = f"{kind}s" if many else kind[0]
        value = f"{field}: {value!r} type: {kind.upper()}{'S' * many}".replace("'", '"')
    return f'attribute {{ name: "{name}" {value} }} '


def node(op, inputs, outputs="y", **attributes):
    """Names are separated by spaces, and `_` is an empty one. The operator may have its domain before it."""
    domain, _, op = op.rpartition(".")
    names = [(field, name) for field, text in (("input", inputs), ("output", outputs)) for name in text.split()]
    text = "".join(f'{field}: "{name.strip("_")}" ' for field, name in names) + f'op_type: "{op}" '
    text += f'domain: "{domain}" ' if domain else ""
    return f"node {{ {text}{''.join(_attribute(*pair) for pair in attributes.items())}}}"


def model(*parts, opset=21, after="", **inputs):
    """Each keyword is a graph input's type, or an initializer's value."""
    given = [declare("input", k, v) if isinstance(v, str) else constant(k, v) for k, v in inputs.items()]
    imports = {"": opset, "ai.onnx.ml": 3, "com.microsoft": 1, "local": 1}
    header = "".join(f'opset_import {{ domain: "{name}" version: {v} }}\n' for name, v in imports.items())
    return "ir_version: 10\ngraph {\n" + "".join(f"  {part}\n" for part in (*given, *parts)) + "}\n" + header + after


def single(op, inputs, attributes=(), opset=21, outputs=1):
    """A model of one node. An input is a type, a value or None."""
    given = {f"x{i}": value for i, value in enumerate(inputs) if value is not None}
    names = " ".join("_" if value is None else f"x{i}" for i, value in enumerate(inputs))
    results = " ".join(f"y{i}" for i in range(outputs))
    return model(node(op, names, results, **dict(attributes)), opset=opset, **given)


def said(text):
    return diagnostics_of(analyse(text), hints=False)


def inferred(text, **options):
    """The main graph's tensors by name, from a model that must be sound."""
    analysis = analyse(text, **options)
    assert [finding.diagnostic.message for finding in analysis.findings()] == []
    return {listed.name: listed.tensor for listed in tensors(analysis) if listed.graph is None}


def assert_gives(op, inputs, attributes, expected, opset=21):
    """`expected` is the outputs' types, separated by semicolons, or else the code of the one error."""
    wanted = expected.split("; ")
    text = single(op, inputs, attributes, opset, len(wanted))
    if "[" not in expected:
        assert [(d.severity, d.code) for d in said(text)] == [("error", wanted[0])]
        return
    found = inferred(text)
    assert [str(found[f"y{i}"]).removeprefix("float32") for i in range(len(wanted))] == wanted
