"""Edits to attributes, shapes and constants, in the file's own spelling."""

from __future__ import annotations

import math
from collections.abc import Sequence

from shapelens.dialects.tensorflow.attributes import Message
from shapelens.dialects.tensorflow.constants import VALUE_FIELDS, content_sizes, read_tensor
from shapelens.dialects.tensorflow.facts import MENTIONS
from shapelens.dialects.tensorflow.functions import output_reference
from shapelens.dialects.tensorflow.marks import attribute_entries, mention_marks, recorded_shapes, text_of
from shapelens.dialects.tensorflow.promises import written_promise
from shapelens.dialects.tensorflow.read import split_port
from shapelens.graph.copies import duplicate, fresh_name
from shapelens.graph.model import Record, Role
from shapelens.graph.proto_marks import strings
from shapelens.graph.site import Site, is_shared, way_to_origin
from shapelens.graph.uses import DimsUse
from shapelens.shapes.dims import Dim
from shapelens.shapes.dtypes import pack
from shapelens.shapes.tensor import Shape, Tensor
from shapelens.shapes.values import dims_of
from shapelens.syntax.proto.literals import quote, quote_bytes, to_int
from shapelens.syntax.proto.writer import Description, Writer
from shapelens.syntax.tree import At, Edit

MAX_HOPS = 16

_TRANSPARENT = ("Identity", "ReadVariableOp", "StopGradient", "Snapshot", "Enter", "RefEnter")


def _way(site: Site, input: int) -> list[Site]:
    return way_to_origin(site, input, _TRANSPARENT, MAX_HOPS)


def _is_shared(way: Sequence[Site]) -> bool:
    """A signature that gives a tensor reads it too."""
    signatures = (fact.at for fact in way[0].declarations(MENTIONS) if fact.at.field.name == "signature_def")
    named = {mark.key for at in signatures for mark in mention_marks(at)}
    return is_shared(*way) or any(step.node.role is not Role.INPUT and step.node.name in named for step in way)


def _writer(site: Site) -> Writer:
    return Writer(site.text(site.node.at.block))


def _value(site: Site, name: str, *path: str) -> At | None:
    entry = attribute_entries(site.node.at).get(name)
    return entry and entry.get("value", *path)


def _replace_attribute(site: Site, name: str, content: Description) -> list[Edit]:
    at, writer = site.node.at, _writer(site)
    entry = attribute_entries(at).get(name)
    if entry is None:
        return writer.insert(at, {"attr": {"key": quote(name), "value": content}})
    value = entry.get("value")
    return writer.replace_message(value, content) if value else writer.insert(entry, {"value": content})


def set_scalar(site: Site, name: str, field: str, text: str) -> list[Edit]:
    at = _value(site, name, field)
    return _writer(site).replace_value(at, text) if at else _replace_attribute(site, name, {field: text})


def set_list(site: Site, name: str, numbers: Sequence[int]) -> list[Edit]:
    at, texts = _value(site, name, "list"), [str(number) for number in numbers]
    return _writer(site).set_values(at, "i", texts) if at else _replace_attribute(site, name, {"list": {"i": texts}})


def _set_shape(writer: Writer, at: At, shape: Shape | None, *, keep_unknown: bool) -> list[Edit]:
    sizes = [dim if isinstance(dim, int) else -1 for dim in shape or ()]
    written = at.all("dim")
    if shape is None:
        return writer.replace_message(at, {"unknown_rank": "true"})
    if len(written) != len(sizes) or at.get("unknown_rank"):
        return writer.replace_message(at, {"dim": [{"size": str(size)} for size in sizes]})
    edits = []
    for dim, size in zip(written, sizes, strict=True):
        old = dim.get("size")
        if size != (to_int(old.field.raw or "") if old else 0) and not (keep_unknown and size == -1):
            edits += writer.set_scalar(dim, "size", str(size))
    return edits


def refresh(record: Record, tensor: Tensor, text: str) -> list[Edit] | None:
    if (written := written_promise(record)) is not None:
        return [edit for at in written for edit in _set_shape(Writer(text), at, tensor.shape, keep_unknown=False)]
    shapes, port = recorded_shapes(record.at), split_port(record.name)[1]
    return _set_shape(Writer(text), shapes[port], tensor.shape, keep_unknown=False) if port < len(shapes) else None


def _proto(site: Site) -> Message:
    proto: Message = site.node.attrs.get("value", {}).get("tensor", {}) if site.node.op == "Const" else {}
    return proto


def _shape_text(site: Site) -> At | None:
    """Where an input, a variable or a constant states its shape."""
    if not any(isinstance(use, DimsUse) and use.operand is None for use in site.uses):
        return None
    return _value(site, "value", "tensor", "tensor_shape") if _proto(site) else _value(site, "shape", "shape")


def set_weights(site: Site, input: int, shape: Shape) -> list[Edit] | None:
    """Gives an input another shape, unless others read it: a copy would untie weights that are meant to be one."""
    way = _way(site, input)
    return set_dims(way[-1], shape) if way and not _is_shared(way) else None


def set_dims(site: Site, shape: Shape) -> list[Edit] | None:
    at = _shape_text(site)
    if site.node.role is not Role.INPUT and _is_shared([site]):
        return None
    least = -1 if site.node.role is Role.INPUT else 0  # an input's -1 leaves a dim open
    if at is None or any(isinstance(d, int) and d < least for d in shape) or not _content_fits(_proto(site), shape):
        return None
    return _set_shape(_writer(site), at, shape, keep_unknown=-1 not in shape)


def _content_fits(proto: Message, shape: Shape) -> bool:
    """Whether a constant may take a shape: it lists one element for all, or just as many as the shape has."""
    dtype, content = read_tensor(proto).dtype, proto.get("tensor_content")
    count = math.prod(dim for dim in shape if isinstance(dim, int))
    if content and content.size:
        sizes = content_sizes(proto, Tensor(dtype, (count,)))
        return sizes is not None and sizes[0] == sizes[1]
    each = 2 if dtype in ("complex64", "complex128") else 1
    return all(len(listed) in (0, each, each * count) for field, listed in proto.items() if field.endswith("_val"))


def set_elements(site: Site, input: int, word: str, numbers: Sequence[Dim]) -> list[Edit] | None:
    """Makes an input hold these integers, where it is a constant, or a Pack of them that nothing else reads.

    A constant that others read too is copied, under a name made from `word`.
    """
    way = _way(site, input)
    if not way or way[-1].node.op != "Pack":
        return _set_own(site, input, word, numbers)
    pack = way[-1]
    if len(pack.inputs) != len(numbers) or _is_shared(way):
        return None
    edits: list[Edit] = []
    for index, (x, number) in enumerate(zip(pack.inputs, numbers, strict=True)):
        if dims_of(x) != (number,):
            changes = _set_own(pack, index, str(index), [number])
            if changes is None:
                return None
            edits += changes
    return edits


def _set_own(site: Site, input: int, word: str, numbers: Sequence[Dim]) -> list[Edit] | None:
    way = _way(site, input)
    edits = _set_constant(way[-1], numbers) if way else None
    if not edits or not _is_shared(way):
        return edits
    # The copy is read directly, which would take it out of a loop's frame, or drop what the way waits for.
    if any(step.node.controls or step.node.op.endswith("Enter") for step in way[:-1]):
        return None
    source, name = way[-1], fresh_name(site, word)
    at = source.node.at
    text = source.text(at.block)
    edits += Writer(text).set_scalar(at, "name", quote(name))
    if source.outputs[0].rank == 1 and (record := source.record(0)):
        edits += refresh(record, Tensor(None, (len(numbers),)), text) or ()
    port = output_reference(source.node, 0) if at.field.name == "node_def" else ""
    written = [value for value in strings(site.node.at, "input") if not text_of(value).startswith("^")][input]
    return [duplicate(at, text, edits), *_writer(site).replace_value(written, quote(name + port))]


def _set_constant(site: Site, numbers: Sequence[Dim]) -> list[Edit] | None:
    proto, at, writer = _proto(site), _value(site, "value", "tensor"), _writer(site)
    tensor = read_tensor(proto)
    data = pack(tensor.dtype, numbers)
    if at is None or data is None or tensor.dtype not in ("int32", "int64"):
        return None
    edits = []
    if tensor.size != len(numbers):
        dims = at.get("tensor_shape")
        if dims is None or tensor.rank != 1:
            return None
        edits = _set_shape(writer, dims, (len(numbers),), keep_unknown=False)
    if (content := proto.get("tensor_content")) and content.data:
        return edits + writer.set_scalar(at, "tensor_content", quote_bytes(data))
    field, texts = VALUE_FIELDS[tensor.dtype], [str(number) for number in numbers]
    while len(texts) > max(len(proto.get(field, ())), 1) and texts[-1] == texts[-2]:
        texts.pop()  # the last value repeats by itself
    return edits + writer.set_values(at, field, texts)
