"""Small graphs, described once and written in each of GE's forms."""

import struct
from typing import NamedTuple

from shapelens.engine.listing import tensors
from shapelens.syntax.proto.literals import quote_bytes
from tests.drawn import analyse

FORMS = ("model", "graph", "onnx", "torchair")


class Desc(NamedTuple):
    dims: tuple = ()
    layout: str = "ND"
    dtype: str = "DT_FLOAT"
    origin: tuple | None = None  # dims and layout
    parent: int | None = None


EMPTY = Desc()


class Value(NamedTuple):
    desc: Desc
    data: bytes


class Op(NamedTuple):
    name: str
    type: str
    inputs: tuple
    attrs: dict
    ins: tuple
    outs: tuple
    subgraphs: tuple


def op(name, type, *inputs, ins=(), outs=(EMPTY,), subgraphs=(), **attrs):
    edges = tuple(edge if ":" in edge or not edge else f"{edge}:0" for edge in inputs)
    return Op(name, type, edges, attrs, tuple(ins), tuple(outs), subgraphs)


def data(name, *dims, layout="ND", dtype="DT_FLOAT", **attrs):
    desc = Desc(dims, layout, dtype)
    return op(name, "Data", "", ins=[desc], outs=[desc], **attrs)


def weights(name, *dims, layout="ND", dtype="DT_FLOAT"):
    desc = Desc(dims, layout, dtype)
    return op(name, "Const", outs=[desc], value=Value(desc, b""))


def ints(name, values, dims=None):
    elements = values if isinstance(values, list) else [values]
    desc = Desc(dims or ((len(values),) if isinstance(values, list) else ()), "ND", "DT_INT32")
    return op(name, "Const", outs=[desc], value=Value(desc, struct.pack(f"<{len(elements)}i", *elements)))


def conv(x, w, layout="NCHW", filter="NCHW", type="Conv2D", out=(), **attrs):
    """`y`, the convolution of `x` and `w`. An attribute of None is left out."""
    attrs = {"strides": [1, 1, 1, 1], "pads": [0, 0, 0, 0], "data_format": layout} | attrs
    attrs = {key: value for key, value in attrs.items() if value is not None}
    descs = {"ins": [Desc((), layout), Desc((), filter)], "outs": [Desc(out, layout)]}
    return [data("x", *x), weights("w", *w), op("y", type, "x", "w", **descs, **attrs)]


def _repeat(name, values):
    return "".join(f"{name}: {value} " for value in values)


def _value(value):
    if isinstance(value, Value):
        return f"t {{ desc {{ {_desc(value.desc)} }} data: {quote_bytes(value.data)} }}"
    if isinstance(value, list) and value and isinstance(value[0], list):
        return "list_list_int { " + "".join(f"list_list_i {{ {_repeat('list_i', row)}}} " for row in value) + "}"
    if isinstance(value, list) and value and isinstance(value[0], str):
        return "list { " + "".join(f's: "{text}" ' for text in value) + "}"
    if isinstance(value, list):
        return f"list {{ {_repeat('i', value)}val_type: VT_LIST_INT }}"
    return f's: "{value}"' if isinstance(value, str) else f"b: {value}" if isinstance(value, bool) else f"i: {value}"


def _attr(key, value):
    return f'attr {{ key: "{key}" value {{ {_value(value)} }} }}'


def _desc(desc):
    parts = [f'dtype: {desc.dtype} shape {{ {_repeat("dim", desc.dims)}}} layout: "{desc.layout}"']
    if desc.origin:
        parts += [_attr("origin_shape", list(desc.origin[0])), _attr("origin_format", desc.origin[1])]
    if desc.parent is not None:
        parts.append(_attr("_parent_node_index", desc.parent))
    return " ".join(parts)


def _block(field, head, op, lines):
    edges = "".join(f' input: "{edge}"' for edge in op.inputs)
    return f'{field} {{\n  name: "{op.name}" {head}{edges}\n' + "".join(f"  {line}\n" for line in lines) + "}\n"


def _ir(op):
    lines = [_attr(key, value) for key, value in op.attrs.items()]
    lines += [f"{end}_desc {{ {_desc(desc)} }}" for end, descs in _ends(op) for desc in descs]
    return _block("op", f'type: "{op.type}"', op, lines + [f'subgraph_name: "{name}"' for name in op.subgraphs])


def _ends(op):
    return ("input", op.ins), ("output", op.outs)


def _onnx_attribute(name, value):
    if isinstance(value, bytes | str):
        text = f"s: {quote_bytes(value if isinstance(value, bytes) else value.encode())} type: STRING"
    elif isinstance(value, int):
        text = f"{_repeat('i', [int(value)] if value else [])}type: INT"
    elif value and isinstance(value[0], str):
        text = "".join(f'strings: "{text}" ' for text in value) + "type: STRINGS"
    else:
        text = f"{_repeat('ints', value)}type: INTS"
    return f'attribute {{ name: "{name}" {text} }}'


def _onnx_desc(prefix, desc, suffix):
    parts = {"dtype": desc.dtype, "shape": desc.dims, "layout": desc.layout}
    if desc.origin:
        parts |= {"origin_shape": desc.origin[0], "origin_layout": desc.origin[1]}
    if desc.parent is not None:
        parts["attr__parent_node_index"] = desc.parent
    return {f"{prefix}_desc_{part}{suffix}": value for part, value in parts.items()}


def _onnx(op):
    attrs = dict(op.attrs)
    if value := attrs.pop("value", None):
        attrs |= _onnx_desc("value", value.desc, "") | {"value_data": value.data}
    for end, descs in _ends(op):
        for port, desc in enumerate(descs):
            attrs |= _onnx_desc(end, desc, f":{port}")
    return _block("node", f'op_type: "ge:{op.type}"', op, [_onnx_attribute(key, attrs[key]) for key in sorted(attrs)])


def _torchair(op):
    texts = [(key, _value(value)) for key, value in op.attrs.items()]
    texts += [(f"[{end[0]}]{port}", _desc(desc)) for end, descs in _ends(op) for port, desc in enumerate(descs)]
    lines = [f'attr {{ key: "{key}" value {{ s: {text + chr(10)!r} }} }}' for key, text in texts]
    return _block("node", f'op: "{op.type}"', op, lines)


def write(ops, form="model", **subgraphs):
    if form == "onnx":
        nodes = "".join(map(_onnx, ops))
        for name, members in subgraphs.items():
            body = "".join(map(_onnx, members))
            nodes += f'node {{ name: "{name}" op_type: "subgraph" attribute {{ name: "graph" g {{\n{body}}} }} }}\n'
        return f'ir_version: 6\nproducer_name: "GE"\ngraph {{\n{nodes}}}\n'
    if form == "model":
        graphs = {"main": ops, **subgraphs}.items()
        return "".join(f'graph {{\nname: "{name}"\n{"".join(map(_ir, members))}}}\n' for name, members in graphs)
    return "".join(map(_torchair if form == "torchair" else _ir, ops))


def findings(analysis):
    return [(finding.diagnostic.severity, finding.diagnostic.code) for finding in analysis.findings()]


def outcome(ops, form="model", name="y", inputs=(), **subgraphs):
    """A tensor as text if the graph is clean, and else its one finding as `severity: code`."""
    return verdict(analyse(write(ops, form, **subgraphs), inputs=inputs), name)


def verdict(analysis, name="y"):
    assert analysis.dialect.name == "ge"
    if said := [": ".join(found) for found in findings(analysis) if found[0] != "hint"]:
        return ", ".join(said)
    return next(str(listed.tensor) for listed in tensors(analysis) if listed.name == name and listed.graph is None)


def site(analysis, name="y"):
    return analysis.site(analysis.scope.wiring.writers[name][0])
