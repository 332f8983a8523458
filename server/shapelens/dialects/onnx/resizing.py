"""How ONNX spells the changes of a resize: as other constants, or as nodes that work sizes out from shapes."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count

from shapelens.dialects.onnx.constants import Writers, set_values, writer_at
from shapelens.dialects.onnx.converter import Literal, NewNode, Typed, new_constant
from shapelens.dialects.onnx.flows import flow_of
from shapelens.dialects.onnx.model import opset_key
from shapelens.graph.copies import fresh_name
from shapelens.graph.flows import Change, Entry, Flow, Flows, NewList, Offset, Repeat, Swap
from shapelens.graph.site import Site, inputs_of
from shapelens.shapes.encoding import encoded
from shapelens.shapes.lists import whole
from shapelens.shapes.values import ints
from shapelens.syntax.tree import Edit

_SINCE = {"Reshape": 5, "Tile": 6, "Add": 7, "Mul": 7, "Div": 7, "Expand": 8, "Constant": 9, "Mod": 10, "Range": 11}


class _Nodes:
    """The nodes to put before one that changes."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self.made: list[NewNode] = []
        self._numbers = count(1)

    def _name(self, op: str) -> str:
        return fresh_name(self.site, f"{op.lower()}{next(self._numbers)}")

    def add(self, op: str, *inputs: str, **attributes: Typed) -> str:
        self.made.append(NewNode(op, inputs, self._name(op), attributes))
        return self.made[-1].output

    def constant(self, values: Sequence[int], dims: tuple[int, ...] | None = None, dtype: str = "int64") -> str:
        literal = Literal(dtype, (len(values),) if dims is None else dims, encoded(dtype, values) or b"")
        self.made.append(new_constant(self._name("constant"), literal))
        return self.made[-1].output

    def entry(self, entry: Entry, dims: tuple[int, ...] = (1,)) -> str:
        if isinstance(entry, int):
            return self.constant([entry], dims)
        factors = [] if entry.times == 1 else [self.constant([entry.times], dims)]
        for tensor, axis, divisor in entry.measures:
            size = self.add("Gather", self.add("Shape", tensor), self.constant([axis], dims))
            factors.append(size if divisor == 1 else self.add("Div", size, self.constant([divisor], dims)))
        result, *rest = factors
        for factor in rest:
            result = self.add("Mul", result, factor)
        return result

    def vector(self, entries: Sequence[Entry]) -> str:
        parts: list[str] = []
        numbers: list[int] = []
        for entry in entries:
            if isinstance(entry, int):
                numbers.append(entry)
                continue
            parts += [*([self.constant(numbers)] if numbers else []), self.entry(entry)]
            numbers = []
        parts += [self.constant(numbers)] if numbers else []
        return parts[0] if len(parts) == 1 else self.add("Concat", *parts, axis=Typed("int", 0))


class OnnxFlows(Flows):
    def __init__(self, writers: Writers) -> None:
        self._writers = writers

    def flow(self, site: Site) -> Flow | None:
        return flow_of(site)

    def write(self, site: Site, changes: Sequence[tuple[Change, Sequence[Entry]]]) -> Sequence[Edit] | None:
        node, writer, nodes = site.node, writer_at(site, self._writers), _Nodes(site)
        edits: list[Edit] = []
        for change, entries in changes:
            numbers = whole(change.dims)
            if isinstance(change, NewList):
                if node.attrs.get("allowzero") and 0 in change.dims:
                    edits += writer.set_attributes(node, {"allowzero": 0}) or ()
                if isinstance(change.operand, str):
                    return writer.set_attributes(node, {change.operand: numbers}) if numbers else None
                if numbers and (written := set_values(site, change.operand, "shape", numbers, self._writers)):
                    edits += written
                    continue
            index, name = _new_input(nodes, change, entries)
            edits += writer.set_input(node, index, name)
        opset = site.fact(opset_key(""))
        if opset and any(opset < _SINCE.get(new.op, 1) for new in nodes.made if new.op != "Constant"):
            return None
        return [*(writer.insert_before(node, nodes.made) if nodes.made else ()), *edits]


def _new_input(nodes: _Nodes, change: Change, entries: Sequence[Entry]) -> tuple[int, str]:
    names = nodes.site.node.inputs
    if isinstance(change, Repeat):
        old = inputs_of(nodes.site, change.input + 1)[change.input]
        single = all(old.dim(axis) == 1 for axis, times in enumerate(entries) if times != 1)
        return change.input, nodes.add("Expand" if single else "Tile", names[change.input], nodes.vector(entries))
    if isinstance(change, Swap):
        view = nodes.add("Reshape", names[0], nodes.vector(entries))
        return 0, nodes.add("Transpose", view, perm=Typed("ints", (0, 2, 1, 3)))
    if isinstance(change, Offset):
        return 1, _offset(nodes, change, entries[0])
    return int(change.operand), nodes.vector(entries)


def _offset(nodes: _Nodes, change: Offset, samples: Entry) -> str:
    name, indices = nodes.site.node.inputs[1], inputs_of(nodes.site, 2)[1]
    if indices.dtype != "int64":
        name = nodes.add("Cast", name, to=Typed("int", 7))
    if min(ints(indices) or [-1]) < 0:  # from the end of one sample, not of the batch
        name = nodes.add("Mod", name, nodes.constant(change.sizes))
    rows = nodes.add("Range", nodes.entry(0, ()), nodes.entry(samples, ()), nodes.entry(1, ()))
    column = nodes.add("Reshape", rows, nodes.constant([-1, *[1] * ((indices.rank or 1) - 1)]))
    return nodes.add("Add", name, nodes.add("Mul", column, nodes.constant(change.steps)))
