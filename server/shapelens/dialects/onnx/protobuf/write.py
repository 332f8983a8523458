"""Edits to protobuf text."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from shapelens.dialects.onnx.protobuf.convert import ProtobufConverter
from shapelens.dialects.onnx.protobuf.marks import attributes_of
from shapelens.dialects.onnx.protobuf.values import DATA_FIELDS, VALUE_FIELDS
from shapelens.dialects.onnx.types import NUMBER_BY_DTYPE
from shapelens.dialects.onnx.writer import Value, constant_list, kind_of
from shapelens.graph.model import Node, Record, Role
from shapelens.shapes.dims import Dim, is_known, show
from shapelens.shapes.dtypes import is_float, pack
from shapelens.shapes.tensor import Shape, Tensor
from shapelens.syntax.proto.literals import quote, quote_bytes
from shapelens.syntax.proto.writer import Description
from shapelens.syntax.tree import At, Edit

_CONTAINERS = {"sequence": "sequence_type", "optional": "optional_type"}


class ProtobufWriter(ProtobufConverter):
    """Implements writer.FormWriter."""

    def words(self, name: str, value: Value) -> str:
        texts = _texts(value)
        return f"{name}: [{', '.join(texts)}]" if isinstance(value, tuple) else f"{name}: {texts[0]}"

    def set_attributes(self, node: Node, changes: Mapping[str, Value | None]) -> Sequence[Edit] | None:
        writer, written = self._writer, attributes_of(node.at)
        edits: list[Edit] = []
        added: list[Description] = []
        for name, value in changes.items():
            at = written.get(name)
            if value is None:
                edits += writer.remove(at) if at else []
                continue
            kind = kind_of(value)
            content = {"name": quote(name), VALUE_FIELDS[kind]: _texts(value), "type": kind.upper()}
            if at is None:
                added.append(content)
            elif node.data.attributes[name].kind != kind or node.data.attributes[name].fault:
                edits += writer.replace_message(at, content)
            else:
                edits += writer.set_values(at, VALUE_FIELDS[kind], _texts(value))
        last = max(written.values(), key=lambda at: at.start, default=None)
        return edits + writer.insert(node.at, {"attribute": added}, after=last)

    def set_constant(self, node: Node, dims: Sequence[int], values: Sequence[float] | None) -> Sequence[Edit] | None:
        if node.role is Role.CONSTANT:
            return self._set_tensor(node.at, node.data[0].tensor.dtype, dims, values)
        attribute = attributes_of(node.at).get("value")
        if attribute and node.data.attributes["value"].kind == "tensor" and (at := attribute.get("t")):
            return self._set_tensor(at, node.attrs["value"].tensor.dtype, dims, values)
        changes = constant_list(node, dims, values)
        return self.set_attributes(node, changes) if changes else None

    def _set_tensor(
        self, at: At, dtype: str | None, dims: Sequence[int], values: Sequence[float] | None
    ) -> list[Edit] | None:
        edits = self._writer.set_values(at, "dims", [str(dim) for dim in dims])
        if values is None:
            return edits
        numbers = [float(value) if is_float(dtype) else int(value) for value in values]
        data = pack(dtype, numbers)
        if data is None or dtype is None:
            return None
        if raw := at.get("raw_data"):
            return edits + self._writer.replace_value(raw, quote_bytes(data))
        texts = [str(number).removesuffix(".0") for number in numbers]
        return None if dtype == "float16" else edits + self._writer.set_values(at, DATA_FIELDS[dtype], texts)

    def set_type(self, item: Node | Record, tensor: Tensor) -> Sequence[Edit] | None:
        if item.at.field.raw is not None or tensor.dtype == "map":
            return None
        at = item.at.get("type")
        if at is None:
            return self._writer.insert(item.at, {"type": _type(tensor)})
        return self._set_type(at, item.tensor if isinstance(item, Record) else item.data, tensor)

    def _set_type(self, at: At, old: Tensor, new: Tensor) -> list[Edit]:
        writer = self._writer
        if new.inner and old.inner and (inner := at.get(_CONTAINERS.get(new.dtype or "", ""), "elem_type")):
            return self._set_type(inner, old.inner[0], new.inner[0])
        tensor = at.get("tensor_type")
        if tensor is None or new.inner:
            return writer.replace_message(at, _type(new))
        edits = writer.set_scalar(tensor, "elem_type", str(NUMBER_BY_DTYPE[new.dtype])) if new.dtype else []
        if new.shape is None:
            return edits
        shape = tensor.get("shape")
        if shape is None:
            return edits + writer.insert(tensor, {"shape": _shape(new.shape)})
        dims = shape.all("dim")
        if not len(dims) == len(old.shape or ()) == len(new.shape):
            return edits + writer.replace_message(shape, _shape(new.shape))
        for dim, before, after in zip(dims, old.shape or (), new.shape, strict=True):
            if is_known(after) and before != after:
                value = dim.get("dim_value") if isinstance(after, int) else None
                edits += writer.replace_value(value, str(after)) if value else writer.replace_message(dim, _dim(after))
        return edits


def _texts(value: Value) -> list[str]:
    return [quote(value)] if isinstance(value, str) else list(map(str, value if isinstance(value, tuple) else [value]))


def _dim(dim: Dim) -> Description:
    if isinstance(dim, int):
        return {"dim_value": str(dim)}
    return {"dim_param": quote(show(dim))} if is_known(dim) else {}


def _shape(shape: Shape) -> Description:
    return {"dim": [_dim(dim) for dim in shape]}


def _type(tensor: Tensor) -> Description:
    if tensor.inner and tensor.dtype in _CONTAINERS:
        return {_CONTAINERS[tensor.dtype]: {"elem_type": _type(tensor.inner[0])}}
    element = {"elem_type": str(NUMBER_BY_DTYPE[tensor.dtype])} if tensor.dtype in NUMBER_BY_DTYPE else {}
    return {"tensor_type": {**element, **({} if tensor.shape is None else {"shape": _shape(tensor.shape)})}}
