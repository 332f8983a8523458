"""A .tflite or .circle model as recipe text, without its weights.

Circle's schema extends an earlier one of TFLite's, so one package reads both, but for what TFLite has added since.
"""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator, Sequence
from functools import cache
from importlib import import_module
from typing import Any

from shapelens.dialects.recipe.catalog import CUSTOM, OPERATORS
from shapelens.dialects.recipe.operands import LEFT_OUT
from shapelens.dialects.recipe.schema import SCHEMA
from shapelens.shapes.dims import product
from shapelens.shapes.dtypes import unpack
from shapelens.shapes.tensor import MAX_ELEMENTS
from shapelens.syntax.proto.literals import quote
from shapelens.syntax.proto.schema import FieldType

_IDENTIFIERS = (b"TFL3", b"CIR0")
_TYPES = SCHEMA.enum("TensorType").names | {20: "UINT4"}  # which Circle had already numbered -1
_EXTERNAL_BUFFER = 4 + 2 * 10  # the place of a tensor's eleventh field in its vtable
_RANDOM = f'filler {{ tag: "gaussian" arg: "0" arg: "1" }}  {LEFT_OUT}'
# The recipe's operators by their name in the schema, less its underscores.
_BUILTINS = {name.upper(): name for name in OPERATORS if name not in CUSTOM} | {
    "BROADCASTTO": "BroadcastTo",
    "L2NORMALIZATION": "L2Normalize",
}
# The schema's names for options, where they are not the recipe's in camel case.
_ATTRIBUTES = {
    "activation": "fusedActivationFunction",
    "adj_x": "adjointLhs",
    "adj_y": "adjointRhs",
    "adjoint_lhs": "",
    "adjoint_rhs": "",
    "squeeze_dim": "squeezeDims",
}
# Options that change a shape, and that a recipe cannot state.
_UNSPEAKABLE = {"Gather": "batchDims", "StridedSlice": "offset"}


class _Whole(bytes):
    """Refuses a slice past the end, where flatbuffers would give a shortened string."""

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice) and (key.stop or 0) > len(self):
            raise IndexError(key.stop)
        return super().__getitem__(key)


def dump(data: bytes) -> str:
    """Raises ValueError if the data is no whole model, or if the `tflite` extra is not installed."""
    if data[4:8] not in _IDENTIFIERS:
        raise ValueError("this is no .tflite or .circle model: it lacks their identifier, TFL3 or CIR0")
    reader = _schema("Model").ModelT
    try:
        model = reader.InitFromPackedBuf(_Whole(data))
        if any(buffer.offset > 1 and buffer.offset + buffer.size > len(data) for buffer in model.buffers or ()):
            raise IndexError("a buffer")
        lines = list(_graph(model, 0, data))
        for number in range(1, len(model.subgraphs)):
            lines += _message("graph", list(_graph(model, number, data)))
    except (struct.error, ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise ValueError(f"this model of {len(data):,} bytes is truncated or damaged") from error
    return "\n".join(lines) + "\n"


def _schema(name: str) -> Any:
    try:
        return import_module(f"circle_schema.v0_10.circle.{name}")
    except ImportError:
        raise ValueError("reading a .tflite or .circle model needs a package: pip install circle-schema") from None


@cache
def _builtin_names() -> dict[int, str]:
    members = vars(_schema("BuiltinOperator").BuiltinOperator)
    return {number: name for name, number in members.items() if not name.startswith("_")}


def _text(raw: bytes | None) -> str:
    return (raw or b"").decode(errors="replace")


def _numbers(vector: Any) -> list[int]:
    return [] if vector is None else list(map(int, vector))


def _graph(model: Any, number: int, data: bytes) -> Iterator[str]:
    subgraph, external = model.subgraphs[number], _external(number, data)
    tensors = subgraph.tensors or []
    names = {-1: '""', **dict(enumerate(map(quote, _unique([_text(tensor.name) for tensor in tensors]))))}
    # Converters that set `has_rank` tell a scalar from an unknown rank by it.
    ranks_told = any(tensor.hasRank for tensor in tensors)
    if subgraph.name:
        yield f"name: {quote(_text(subgraph.name))}"
    for index, tensor in enumerate(tensors):
        fields = _operand(tensor, None if index in external else _payload(model, tensor, data), ranks_told)
        yield from _message("operand", [f"name: {names[index]}", *fields])
    for operator in subgraph.operators or ():
        code = model.operatorCodes[operator.opcodeIndex]
        yield from _message("operation", [*_operator(code, operator.builtinOptions), *_terminals(operator, names)])
    yield from _terminals(subgraph, names)


def _external(number: int, data: bytes) -> set[int]:
    """The tensors of a subgraph whose bytes are in another file.

    TFLite's four bytes of `external_buffer` lie where Circle has one of `compression_type`, so they are read by hand.
    """
    if data[4:8] != b"TFL3":
        return set()
    subgraph = _schema("Model").Model.GetRootAs(data).Subgraphs(number)
    tables = (subgraph.Tensors(index)._tab for index in range(subgraph.TensorsLength()))
    return {
        index
        for index, table in enumerate(tables)
        if (offset := table.Offset(_EXTERNAL_BUFFER)) and struct.unpack_from("<I", data, table.Pos + offset)[0]
    }


def _message(name: str, lines: Sequence[str]) -> list[str]:
    return [f"{name} {{", *(f"  {line}" for line in lines), "}"]


def _unique(names: Sequence[str]) -> Iterator[str]:
    """A repeated or missing name gets the tensor's index."""
    written, taken = set(names), set()
    for index, name in enumerate(names):
        if not name or name in taken:
            name = f"{name or 'tensor'}_{index}"
            while name in written or name in taken:
                name += "_"
        taken.add(name)
        yield name


def _terminals(holder: Any, names: dict[int, str]) -> Iterator[str]:
    yield from (f"input: {names[index]}" for index in _numbers(holder.inputs))
    yield from (f"output: {names[index]}" for index in _numbers(holder.outputs))


def _payload(model: Any, tensor: Any, data: bytes) -> memoryview:
    """A constant's bytes. A large model keeps them after the flatbuffer."""
    if not tensor.buffer:
        return memoryview(b"")
    buffer = model.buffers[tensor.buffer]
    if buffer.offset > 1:
        return memoryview(data)[buffer.offset : buffer.offset + buffer.size]
    return memoryview(b"" if buffer.data is None else buffer.data)


def _operand(tensor: Any, payload: memoryview | None, ranks_told: bool) -> Iterator[str]:
    """The payload is None for a constant whose bytes are not in this file."""
    constant = payload is None or len(payload) > 0
    kind = _TYPES.get(tensor.type)
    dims, signature = _numbers(tensor.shape), _numbers(tensor.shapeSignature)
    if min(dims, default=0) < 0:
        dims, signature = [1 if dim < 0 else dim for dim in dims], [max(dim, -1) for dim in dims]
    if kind:
        yield f"type: {kind}"
    if dims or (tensor.shape is not None and (tensor.hasRank or constant or not ranks_told)):
        yield _dims("shape", dims)
    if signature:
        yield _dims("shape_signature", signature)
    if payload is None:
        yield f"{_RANDOM}: they are in an external buffer"
    elif payload:
        dense = tensor.sparsity is None and not tensor.compressionType
        yield _filler(kind and kind.lower(), dims, payload, dense=dense)
    if tensor.isVariable:
        yield "is_variable: true"


def _dims(name: str, dims: Sequence[int]) -> str:
    return " ".join([name, "{", *(f"dim: {dim}" for dim in dims), "}"])


def _filler(dtype: str | None, dims: Sequence[int], payload: memoryview, *, dense: bool) -> str:
    """Small constants of the types that shapes are made of keep their elements. Random ones stand for the rest."""
    kept = dense and dtype in ("int32", "int64", "bool") and len(payload) <= 8 * MAX_ELEMENTS
    elements = unpack(dtype, bytes(payload)) if kept else None
    if elements is None or len(elements) > MAX_ELEMENTS or len(elements) != product(dims):
        return _RANDOM
    return " ".join(['filler { tag: "explicit"', *(f'arg: "{int(element)}"' for element in elements), "}"])


def _operator(code: Any, options: Any) -> Iterator[str]:
    # Old models have only the one-byte code, which stops at 127. Circle's own codes are negative.
    builtin = _builtin_names().get(number := code.builtinCode or code.deprecatedBuiltinCode, f"BUILTIN_{number}")
    op = _BUILTINS.get(builtin.replace("_", ""))
    if op is None or getattr(options, _UNSPEAKABLE.get(op, ""), None):
        yield 'type: "Custom"'
        if builtin == "CUSTOM":
            yield f"custom_code: {quote(_text(code.customCode))}"
        else:
            yield f'custom_code: "{builtin}"  # a builtin that a recipe cannot state'
    else:
        yield f'type: "{op}"'
        if OPERATORS[op].options and options is not None:
            lines = [line for field in OPERATORS[op].fields.values() for line in _option(field, options)]
            yield from _message(OPERATORS[op].options or "", lines)
    if code.version != 1:
        yield f"version: {code.version}"


def _option(field: FieldType, options: Any) -> list[str]:
    camel = re.sub("_(.)", lambda match: match[1].upper(), field.name)
    value = getattr(options, _ATTRIBUTES.get(field.name, camel), None)
    if field.repeated:
        return [f"{field.name}: {number}" for number in _numbers(value)]
    if field.enum:
        value = field.enum.names.get(value) if isinstance(value, int) else None
    elif isinstance(value, float):
        value = f"{value:.7g}"
    elif isinstance(value, bool):
        value = str(value).lower()
    return [] if value is None else [f"{field.name}: {value}"]
