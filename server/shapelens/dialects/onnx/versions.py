"""Moves a value between an attribute and an input, where the model's opset has it in the other place."""

from __future__ import annotations

from collections.abc import Container, Sequence
from typing import Any, cast

from shapelens.dialects.onnx import signatures
from shapelens.dialects.onnx.constants import is_constant
from shapelens.dialects.onnx.converter import Literal, NewNode, Typed, new_constant
from shapelens.dialects.onnx.model import Attribute, Reference
from shapelens.dialects.onnx.resolve import opset_of, signature_at
from shapelens.dialects.onnx.signatures import Parameter, Signature
from shapelens.dialects.onnx.types import NUMBER_BY_DTYPE
from shapelens.dialects.onnx.writer import FormWriter
from shapelens.graph.conversions import Migration
from shapelens.graph.rewrite import Rewrite
from shapelens.graph.site import Site
from shapelens.shapes.dtypes import is_float
from shapelens.shapes.encoding import encoded

# All others keep their name as they become an input.
_RENAMED = {("TopK", "k"): "K", ("Pad", "value"): "constant_value"}
_VECTORS = (("TopK", "k"),)  # one number as an attribute, but a list of one as an input
_KINDS = ("int", "ints", "float", "floats")
_FIRST_WITH_INTEGERS = 9  # before it, a Constant holds only floats
_FIRST_WITH_CAST_LIKE = 15


def migration(site: Site, writer: FormWriter, taken: Container[str]) -> Migration | None:
    node = site.node
    signature = signature_at(site)
    if signature is None or not node.inputs or node.at.block.parse_errors:
        return None
    if len(node.inputs) > len(signature.inputs):
        return _to_attributes(site, signature, writer)
    return _to_inputs(site, signature, writer, taken)


def _positions(op: str, names: Container[str], signature: Signature) -> dict[int, str]:
    """Which inputs of a signature stand for attributes of these names."""
    old = {new: name for (owner, name), new in _RENAMED.items() if owner == op and name in names}
    found = ((index, old.get(parameter.name, parameter.name)) for index, parameter in enumerate(signature.inputs))
    return {index: name for index, name in found if index and name in names}


def _to_inputs(site: Site, signature: Signature, writer: FormWriter, taken: Container[str]) -> Migration | None:
    node = site.node
    moved = _positions(node.op, node.attrs.keys() - signature.attributes.keys(), signature)
    if not moved or any(node.inputs[index] for index in moved if index < len(node.inputs)):
        return None
    names = [*node.inputs, *[""] * (max(moved) + 1 - len(node.inputs))]
    attributes = {index: node.data.attributes[name] for index, name in moved.items()}
    if node.op == "Resize" and not signature.inputs[1].option and len(names) > 2:
        # In opsets 11 and 12, those that go unused must be empty tensors.
        attributes |= {index: Attribute("floats", ()) for index in (1, 2) if not names[index] and index not in moved}
    added: list[NewNode] = []
    opset = opset_of(node.data, site) or signature.version
    for index, attribute in sorted(attributes.items()):
        parameter = signature.inputs[index]
        names[index] = _fresh(f"{next(filter(None, node.outputs), node.op)}_{parameter.name}", taken)
        value = _constant(site, signature, parameter, attribute, (node.op, moved.get(index)) in _VECTORS)
        if opset < _FIRST_WITH_INTEGERS and (doubles := _as_doubles(attribute)):
            plain = _fresh(f"{names[index]}_float", taken)
            added.append(new_constant(plain, doubles))
            added.append(NewNode("Cast", (plain,), names[index], {"to": Typed("int", NUMBER_BY_DTYPE["int64"])}))
        elif value:
            added.append(NewNode("Constant", (), names[index], value))
        elif _follows_data(signature, parameter) and opset >= _FIRST_WITH_CAST_LIKE:
            plain = _fresh(f"{names[index]}_float", taken)
            added.append(NewNode("Constant", (), plain, {f"value_{attribute.kind}": Typed(*attribute[:2])}))
            added.append(NewNode("CastLike", (plain, names[0]), names[index], {}))
        else:
            return None
    removal = writer.set_attributes(node, dict.fromkeys(moved.values()))
    if removal is None:
        return None
    kept = min(*attributes, len(node.inputs))
    edits = [*writer.insert_before(node, added), *writer.set_inputs(node, kept, names[kept:]), *removal]
    history = signatures.history(node.data.full_name)
    exact = node.op == "Resize" or all(any(name in old.attributes for old in history) for name in moved.values())
    title = f"Give {_quoted(moved)} as {'inputs' if len(moved) > 1 else 'an input'}"
    return Migration(title, Rewrite(edits, ""), exact, tuple(new.output for new in added))


def _as_doubles(attribute: Attribute) -> Literal | None:
    data = (
        encoded("float64", attribute.value) if attribute.kind == "ints" and isinstance(attribute.value, tuple) else None
    )
    return Literal("float64", (len(attribute.value),), data) if data else None


def _follows_data(signature: Signature, parameter: Parameter) -> bool:
    return len(parameter.types) > 1 and parameter.variable == signature.inputs[0].variable


def _constant(
    site: Site, signature: Signature, parameter: Parameter, attribute: Attribute, vector: bool
) -> dict[str, Typed] | None:
    """The attribute of a Constant that gives this value to a parameter."""
    kind, value, fault = attribute
    if kind not in _KINDS or fault:
        return None
    natural = "int64" if kind.startswith("int") else "float32"
    dtype: str | None = natural if natural in parameter.types else min(parameter.types)
    if _follows_data(signature, parameter):
        # Each call of a function may bring another type.
        data, is_shared = site.inputs[0], site.node.data.opsets is not None
        adapts = is_shared and (opset_of(site.node.data, site) or 0) >= _FIRST_WITH_CAST_LIKE
        dtype = data.dtype if data and not adapts else None
    if isinstance(value, Reference):
        return {f"value_{kind}": Typed(kind, value)} if dtype == natural and not vector else None
    numbers = value if isinstance(value, tuple) else (value,)
    payload = encoded(dtype, numbers) if dtype else None
    if dtype is None or payload is None:
        return None
    dims = (len(numbers),) if vector or isinstance(value, tuple) else ()
    return {"value": Typed("tensor", Literal(dtype, dims, payload))}


def _to_attributes(site: Site, signature: Signature, writer: FormWriter) -> Migration | None:
    node, kept = site.node, len(signature.inputs)
    later = (new for new in signatures.history(node.data.full_name) if new.version > signature.version)
    newer = next((new for new in later if len(new.inputs) >= len(node.inputs)), None)
    if newer is None or not kept:
        return None
    positions = _positions(node.op, signature.attributes.keys() - node.attrs.keys(), newer)
    moved = {index: positions.get(index, "") for index in range(kept, len(node.inputs)) if node.inputs[index]}
    attributes: dict[str, Typed] = {}
    for index, name in moved.items():
        source, tensor = site.producer(index), site.inputs[index]
        numbers = tensor.value if tensor and source and is_constant(source.node) else None
        if numbers is None or tensor is None or not all(isinstance(number, int | float) for number in numbers):
            return None
        if not name and newer.inputs[index].name == "steps" and set(numbers) <= {1}:
            continue
        kind = signature.attributes[name].kind if name else ""
        if kind not in _KINDS or (is_float(tensor.dtype) and "int" in kind) or (kind[-1] != "s" and len(numbers) != 1):
            return None
        values: Any = tuple(map(int if "int" in kind else float, cast("Sequence[float]", numbers)))
        attributes[name] = Typed(kind, values if kind[-1] == "s" else values[0])
    if not attributes:
        return None
    edits = [*writer.set_inputs(node, kept, ()), *writer.put_attributes(node, attributes)]
    title = f"Give {_quoted(moved)} as {'attributes' if len(attributes) > 1 else 'an attribute'}"
    return Migration(title, Rewrite(edits, ""), exact=True)


def _quoted(moved: dict[int, str]) -> str:
    return ", ".join(f"'{name}'" for name in moved.values() if name)


def _fresh(name: str, taken: Container[str]) -> str:
    while name in taken:
        name += "_"
    return name
