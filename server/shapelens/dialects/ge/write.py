"""Changes to attributes, constants and records, in any form."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from shapelens.dialects.ge.descs import dims_from, stored_dims
from shapelens.dialects.ge.forms.form import DescChange, End, Form, Value
from shapelens.dialects.ge.marks import node_marks
from shapelens.dialects.ge.nodes import Constant
from shapelens.dialects.ge.prototypes import Prototype, show_value
from shapelens.graph.copies import duplicate, fresh_name
from shapelens.graph.model import Node, Role
from shapelens.graph.rewrite import Rewrite, rewrite_of
from shapelens.graph.site import Site, is_shared
from shapelens.graph.uses import DimsUse, NumberUse, PadUse
from shapelens.shapes.dtypes import pack
from shapelens.shapes.failure import Operand
from shapelens.shapes.lists import whole
from shapelens.shapes.tensor import Shape, Tensor
from shapelens.shapes.values import ints
from shapelens.syntax.proto.writer import Writer
from shapelens.syntax.tree import Edit

_EMPTY_STRING = len('""')
_EDGE_LISTS = ("src_name", "dst_name")


def restate(form: Form, node: Node, writer: Writer, end: End, port: int, tensor: Tensor) -> list[Edit] | None:
    """Edits that make a desc state a tensor. A compiled op keeps the type that the compiler chose."""
    descs = node.data.inputs if end == "input" else node.data.outputs
    dims = stored_dims(descs[port], tensor.shape) if port < len(descs) else None
    if dims is None:
        return None
    dtype = None if node.data.compiled or tensor.dtype == descs[port].dtype else tensor.dtype
    return form.set_desc(node, writer, end, port, DescChange(dims, dims_from(tensor.shape), dtype))


class Editor:
    """Rewrites for one node and the constants that feed it."""

    def __init__(self, form: Form, site: Site, prototype: Prototype) -> None:
        self._form = form
        self.site = site
        self.prototype = prototype

    def write(self, use: DimsUse | NumberUse | PadUse, value: Any) -> Rewrite | None:
        if use.operand is None:
            return self._own_shape(value) if self.site.node.role is Role.INPUT else self.weights(None, value)
        if isinstance(use, NumberUse):
            return self._operand(use.operand, value, [value])
        if isinstance(use, PadUse):
            return self._operand(use.operand, value, [side for pair in value for side in pair])
        dims = whole(value)
        return None if dims is None else self._operand(use.operand, dims, dims)

    def value(self, name: str) -> Any:
        return self.site.node.attrs.get(name, self.prototype.attributes.get(name))

    def _name(self, port: int) -> str:
        """That of an input other than the repeated one."""
        names = self.prototype.inputs
        return names[port - len(self.site.inputs)] if self.prototype.repeated in names[:port] else names[port]

    def _writer(self, node: Node) -> Writer:
        return Writer(self.site.text(node.at.block))

    def attribute(self, name: str, value: Value) -> Rewrite | None:
        node = self.site.node
        if self.value(name) == value:
            return Rewrite([], "")
        edits = self._form.set_attribute(node, self._writer(node), name, value)
        return rewrite_of(edits, f"{name}: {show_value(value)}")

    def _operand(self, source: Operand, value: Value, flat: Sequence[int]) -> Rewrite | None:
        """Writes an attribute, or else the `flat` elements of the Const at an input, if the dump has kept them."""
        if isinstance(source, str):
            return self.attribute(source, value)
        node, constant = self._constant(source)
        data = pack(constant.desc.dtype, flat) if constant else None
        if node is None or constant is None or data is None or ints(self.site.inputs[source]) is None:
            return None
        dims = constant.desc.dims
        dims = (len(flat),) if len(dims) == 1 else dims
        edits = self._form.set_constant(node, self._writer(node), dims, data)
        if edits and self._is_shared(source):
            edits = self._in_copy(source, node, edits, dims)
        return rewrite_of(edits, f"{self._name(source)}: {show_value(value)}")

    def _in_copy(self, port: int, source: Node, edits: list[Edit], dims: tuple[int, ...]) -> list[Edit] | None:
        """Makes the edits to a Const in a copy of it, which the op then reads.

        Not where `src_name` or `dst_name` repeat the edges, since those lists would go out of step.
        """
        form, reader = self._form, self.site.node
        marks = [mark for mark in node_marks(form, source) if mark.kind in ("output", "mention")]
        if any(form.entry(node.at, key) or node.at.get(key) for node in (source, reader) for key in _EDGE_LISTS):
            return None
        fresh = fresh_name(self.site, self._name(port))
        own = [*edits, *(Edit(mark.word, fresh) for mark in marks if mark.word)]
        if source.data.outputs and source.data.outputs[0].dims not in ((), dims):
            own += restate(form, source, self._writer(source), "output", 0, Tensor(None, dims)) or ()
        edge = next(mark.word for mark in node_marks(form, reader) if (mark.kind, mark.key) == ("input", port))
        return [duplicate(source.at, self.site.text(source.at.block), own), Edit(edge, fresh)] if edge else None

    def weights(self, port: int | None, shape: Shape) -> Rewrite | None:
        """Changes the dims of the Const at an input, or of this one. Never of a shared one, or one with elements."""
        node, constant = self._constant(port)
        if node is None or constant is None or (constant.data and constant.data.at_most > _EMPTY_STRING):
            return None
        dims = dims_from(shape)
        if min(dims, default=0) < 0 or self._is_shared(port):
            return None
        edits = self._form.set_constant(node, self._writer(node), dims, None)
        return rewrite_of(edits, f"{'shape' if port is None else self._name(port)}: {show_value(dims)}")

    def _source(self, port: int | None) -> Site | None:
        return self.site if port is None else self.site.producer(port)

    def _is_shared(self, port: int | None) -> bool:
        source = self._source(port)
        return source is not None and is_shared(source)

    def _constant(self, port: int | None) -> tuple[Node | None, Constant | None]:
        site = self._source(port)
        value = site.node.attrs.get("value") if site and not site.node.data.compiled else None
        return (site.node, value) if site and isinstance(value, Constant) else (None, None)

    def _own_shape(self, shape: Shape) -> Rewrite | None:
        """Gives a Data op another shape, in each desc that it has."""
        node, tensor = self.site.node, Tensor(None, shape)
        ends: list[End] = ["input"] if node.data.inputs else []
        ends += ["output"] if node.data.outputs else []
        changes = [restate(self._form, node, self._writer(node), end, 0, tensor) for end in ends]
        if not changes or None in changes:
            return None
        return Rewrite([edit for edits in changes for edit in edits or ()], f"shape: {show_value(dims_from(shape))}")

    def layout(self, end: End, port: int, layout: str) -> Rewrite | None:
        node = self.site.node
        edits = self._form.set_desc(node, self._writer(node), end, port, DescChange(layout=layout))
        return rewrite_of(edits, f"layout: {layout}" if end == "input" else "")
