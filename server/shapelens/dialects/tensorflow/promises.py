"""The shapes that a function states for its arguments, and a loop or a branch for its results."""

from __future__ import annotations

from shapelens.dialects.tensorflow.attributes import shape_of
from shapelens.dialects.tensorflow.marks import listed_shapes
from shapelens.dialects.tensorflow.read import RECORDS
from shapelens.graph.model import Graph, Node, Record
from shapelens.shapes.tensor import Tensor
from shapelens.syntax.proto.literals import to_int
from shapelens.syntax.tree import At

_ARGUMENTS, _RESULTS = "_input_shapes", "output_shapes"
_SIGN = "^"  # starts no node's name


def promises(holder: Graph | Node) -> dict[int, Record]:
    if isinstance(holder, Graph):
        key, shapes = _ARGUMENTS, [parameter.data.shape for parameter in holder.parameters]
    else:
        key, shapes = _RESULTS, list(map(shape_of, holder.attrs.get(_RESULTS, {}).get("list", {}).get("shape", ())))
    return {
        position: Record(holder.at, f"{_SIGN}{key}:{position}", Tensor(None, shape))
        for position, shape in enumerate(shapes)
        if shape is not None
    }


def written_promise(record: Record) -> list[At] | None:
    """Each text that states it: a function has two for an argument. None for any other record."""
    if not record.name.startswith(_SIGN):
        return None
    key, _, number = record.name.removeprefix(_SIGN).partition(":")
    position = int(number)
    found = listed_shapes(record.at, key)[position : position + 1]
    for entry in record.at.all("arg_attr"):
        index, value = entry.get("key"), entry.get("value")
        if value and (to_int(index.field.raw or "") if index else 0) == position:
            found += listed_shapes(value, RECORDS)[:1]
    return found
