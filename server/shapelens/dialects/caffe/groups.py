"""Checks across layers: those that touch one blob, and those that share one weight."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from shapelens.graph.dialect import Member
from shapelens.graph.model import Node
from shapelens.shapes.compare import shapes_differ
from shapelens.shapes.dims import differ, product
from shapelens.shapes.failure import Failure
from shapelens.shapes.tensor import show_shape
from shapelens.syntax.proto.decode import INVALID

Faults = Iterator[tuple[Node, Failure]]


def is_contested(name: str, nodes: Sequence[Node]) -> bool:
    """Whether a blob is written twice, or by layers in two spellings."""
    writes, spelling = 0, nodes[0].at.field.name
    for node in nodes:
        writes += node.outputs.count(name)
        if writes > 1 or node.at.field.name != spelling:
            return True
    return False


def check_blob(name: str, nodes: Sequence[Node]) -> Faults:
    yield from _rewrites(name, nodes)
    yield from _mixed_spellings(nodes)


def _rewrites(name: str, nodes: Sequence[Node]) -> Faults:
    """Only a layer that works in place may write a name again, and only as the blob's one reader.

    Caffe gives each of several readers a renamed copy (insert_splits.cpp), which is then not in place.
    """
    writer: Node | None = None
    readers: list[Node] = []
    for node in nodes:
        readers += [node] * node.inputs.count(name)
        for index, top in enumerate(node.outputs):
            if top != name:
                continue
            in_place = index < len(node.inputs) and node.inputs[index] == name
            if name and writer and not (in_place and len(readers) == 1):
                reason = (
                    _why_not_in_place(name, node, readers) if in_place and readers else _why_taken(name, node, writer)
                )
                taken_input = name if writer.hoisted and not in_place else None
                yield node, Failure("duplicate-name", reason, output=index, subject=taken_input)
            weights = node.data.get("loss_weight", ())
            writer, readers = node, [node] if index < len(weights) and weights[index] else []


def _why_taken(name: str, node: Node, writer: Node) -> str:
    first = "the net's 'input'" if writer.hoisted else f"layer '{writer.label}'"
    message = f"'{name}' is already written by {first}"
    if name in node.inputs:
        return f"{message}; to work in place, a top must stand at the same position as its bottom"
    return f"{message}; a top needs a new name unless it is also the layer's bottom"


def _why_not_in_place(name: str, node: Node, readers: Sequence[Node]) -> str:
    other = "it reads that blob twice" if readers[0] is node else f"layer '{readers[0].label}' also uses that blob"
    return f"{node.op} cannot work in place on '{name}', because {other}; give the top a new name"


def _mixed_spellings(nodes: Sequence[Node]) -> Faults:
    old = [node for node in nodes if node.at.field.name == "layers"]
    if old and any(node.at.field.name == "layer" for node in nodes):
        message = "This is an old 'layers' block beside a 'layer' block, and Caffe refuses a file that has both"
        yield old[0], Failure("invalid-graph", message, once=True)


def check_weight(name: str, members: Sequence[Member]) -> Faults:
    uses = [
        (node, index, spec.get("share_mode"), weights[index].shape if index < len(weights) else None)
        for node, weights in members
        for index, spec in enumerate(node.data["param"])
        if spec.get("name") == name and INVALID not in spec
    ]
    for node, index, mode, shape in uses[1:]:
        owner, _, _, owned = uses[0]
        if owned is None or shape is None:
            continue
        by_count = mode == "PERMISSIVE"
        if differ(product(owned), product(shape)) if by_count else shapes_differ(owned, shape):
            needed = f"The shared weight '{name}' needs one {'count of elements' if by_count else 'shape'}"
            found = f"it is {show_shape(owned)} in '{owner.label}' and {show_shape(shape)} here"
            yield node, Failure("shape-mismatch", f"{needed}, but {found}", attribute=f"param {index}")
