"""Changes to attributes, constants and records, in any form."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.dialects.ge.descs import dims_from, stored_dims
from shapelens.dialects.ge.forms.form import DescChange, End, Form, Value
from shapelens.dialects.ge.marks import node_marks
from shapelens.dialects.ge.nodes import Constant
from shapelens.dialects.ge.operation import Operation
from shapelens.dialects.ge.prototypes import show_value
from shapelens.graph.copies import duplicate, fresh_name
from shapelens.graph.model import Node
from shapelens.graph.rewrite import Rewrite, rewrite_of
from shapelens.graph.site import Site, is_shared
from shapelens.shapes.dtypes import pack
from shapelens.shapes.tensor import Shape, Tensor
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

    def __init__(self, form: Form, site: Site, op: Operation) -> None:
        self._form = form
        self._site = site
        self._op = op

    def _writer(self, node: Node) -> Writer:
        return Writer(self._site.text(node.at.block))

    def attribute(self, name: str, value: Value) -> Rewrite | None:
        node = self._op.node
        if node.attrs.get(name, self._op.prototype.attributes.get(name)) == value:
            return Rewrite([], "")
        edits = self._form.set_attribute(node, self._writer(node), name, value)
        return rewrite_of(edits, f"{name}: {show_value(value)}")

    def setting(self, name: str, value: Value, flat: Sequence[int]) -> Rewrite | None:
        """Writes an attribute, or else the `flat` elements of the Const at the input of that name."""
        if name not in self._op.prototype.inputs:
            return self.attribute(name, value)
        node, constant = self._constant(name)
        data = pack(constant.desc.dtype, flat) if constant else None
        if node is None or constant is None or data is None:
            return None
        dims = constant.desc.dims
        dims = (len(flat),) if len(dims) == 1 else dims
        edits = self._form.set_constant(node, self._writer(node), dims, data)
        if edits and self._is_shared(name):
            edits = self._in_copy(name, node, edits, dims)
        return rewrite_of(edits, f"{name}: {show_value(value)}")

    def _in_copy(self, name: str, source: Node, edits: list[Edit], dims: tuple[int, ...]) -> list[Edit] | None:
        """Makes the edits to a Const in a copy of it, which the op then reads.

        Not where `src_name` or `dst_name` repeat the edges, since those lists would go out of step.
        """
        form, reader, port = self._form, self._op.node, self._op.port(name)
        marks = [mark for mark in node_marks(form, source) if mark.kind in ("output", "mention")]
        if any(form.entry(node.at, key) or node.at.get(key) for node in (source, reader) for key in _EDGE_LISTS):
            return None
        fresh = fresh_name(self._site, name)
        own = [*edits, *(Edit(mark.word, fresh) for mark in marks if mark.word)]
        if source.data.outputs and source.data.outputs[0].dims not in ((), dims):
            own += restate(form, source, self._writer(source), "output", 0, Tensor(None, dims)) or ()
        edge = next(mark.word for mark in node_marks(form, reader) if (mark.kind, mark.key) == ("input", port))
        return [duplicate(source.at, self._site.text(source.at.block), own), Edit(edge, fresh)] if edge else None

    def weights(self, name: str | None, shape: Shape) -> Rewrite | None:
        """Changes the dims of the Const at an input, or of this one. Never of a shared one, or one with elements."""
        node, constant = self._constant(name)
        if node is None or constant is None or (constant.data and constant.data.at_most > _EMPTY_STRING):
            return None
        dims = dims_from(shape)
        if min(dims, default=0) < 0 or self._is_shared(name):
            return None
        edits = self._form.set_constant(node, self._writer(node), dims, None)
        return rewrite_of(edits, f"{name or 'shape'}: {show_value(dims)}")

    def _source(self, name: str | None) -> Site | None:
        return self._site if name is None else self._site.producer(self._op.port(name))

    def _is_shared(self, name: str | None) -> bool:
        source = self._source(name)
        return source is not None and is_shared(source)

    def _constant(self, name: str | None) -> tuple[Node | None, Constant | None]:
        site = self._source(name)
        value = site.node.attrs.get("value") if site and not site.node.data.compiled else None
        return (site.node, value) if site and isinstance(value, Constant) else (None, None)

    def own_shape(self, shape: Shape) -> Rewrite | None:
        """Gives a Data op another shape, in each desc that it has."""
        node, tensor = self._op.node, Tensor(None, shape)
        ends: list[End] = ["input"] if node.data.inputs else []
        ends += ["output"] if node.data.outputs else []
        changes = [restate(self._form, node, self._writer(node), end, 0, tensor) for end in ends]
        if not changes or None in changes:
            return None
        return Rewrite([edit for edits in changes for edit in edits or ()], f"shape: {show_value(dims_from(shape))}")

    def layout(self, end: End, port: int, layout: str) -> Rewrite | None:
        node = self._op.node
        edits = self._form.set_desc(node, self._writer(node), end, port, DescChange(layout=layout))
        return rewrite_of(edits, f"layout: {layout}" if end == "input" else "")
