"""Ascend GE, in each of its forms."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Any

from shapelens.dialects.ge import descs, prototypes
from shapelens.dialects.ge.forms.form import Form
from shapelens.dialects.ge.forms.ir import IrForm
from shapelens.dialects.ge.forms.onnx import OnnxForm
from shapelens.dialects.ge.forms.torchair import TorchairForm
from shapelens.dialects.ge.infer import infer
from shapelens.dialects.ge.marks import node_marks, record_marks
from shapelens.dialects.ge.nodes import split_edge
from shapelens.dialects.ge.write import Editor, restate
from shapelens.graph.context import Context, FileFacts
from shapelens.graph.dialect import Dialect
from shapelens.graph.model import Fact, Item, Mark, Node, Record
from shapelens.graph.naming import PortNaming
from shapelens.graph.proto_dialect import ProtoDialect
from shapelens.graph.rewrite import Rewrite
from shapelens.graph.site import Site
from shapelens.graph.spot import Word
from shapelens.graph.uses import Adjustable, LayoutUse, WindowUse
from shapelens.shapes.tensor import Tensor
from shapelens.syntax.proto.decode import decode_message
from shapelens.syntax.proto.writer import Writer
from shapelens.syntax.tree import At, Block, Edit

# Parts of the names of operators that change a variable, talk to other devices or steer the flow.
_EFFECTS = re.compile(
    "Assign|Apply|Scatter|Inplace|Update|Var|Ref|Hcom|Hvd|Send|Recv|Stream|Label|Switch|Merge|Enter|Exit|Next|Loop|"
    "Assert|Print|NoOp|Identity|Data|Const|Queue|Stack|TensorArray|NPU|Memcpy|Atomic|Clean"
)


class Ge(ProtoDialect):
    name = "ge"
    naming = PortNaming()
    node_word = "op"
    unknown_field = "warning"  # each release adds some

    def __init__(self, form: Form) -> None:
        self._form = form
        self.syntax = form.syntax
        self.tensor_fields = frozenset({(form.node_field, "input")})
        self.operator_fields = frozenset({(form.node_field, form.op_field)})
        self.attribute_fields = frozenset({(form.node_field, form.entry_field, form.key_field)})

    def read(self, block: Block) -> Sequence[Item]:
        if block.field is None:
            return ()
        value, said = self.decode(block)
        return [*self._form.read(At(block, block.field, block.field_start), value), *said]

    def marks(self, item: Node | Record | Fact) -> Iterable[Mark]:
        if isinstance(item, Record):
            return record_marks(item)
        return node_marks(self._form, item) if isinstance(item, Node) and item.data else ()

    def infer(self, node: Node, inputs: tuple[Tensor | None, ...], context: Context) -> Sequence[Tensor]:
        return infer(node, inputs, context)

    def needs_reader(self, node: Node) -> bool:
        op = node.op.removeprefix(self._form.op_prefix)
        return self.has_rule(op) and not (node.bodies or node.calls or _EFFECTS.search(op))

    def reconcile(self, inferred: Tensor, recorded: Tensor) -> Tensor | None:
        return descs.reconcile(inferred, recorded)

    def attribute(self, node: Node, name: str) -> object:
        return None if node.data.bare else self._form.entry_value(self._entries(node)[name])

    def read_as(self, node: Node, op: str) -> bool:
        if known := prototypes.prototype(op):
            entries = self._entries(node)
            node.op = op
            node.attrs = {name: self._form.entry_value(entries[name]) for name in known.attributes if name in entries}
        return known is not None

    def _entries(self, node: Node) -> dict[str, Any]:
        entries = self._decoded(node.at).get(self._form.entry_field, ())
        return {entry.get(self._form.key_field, ""): entry for entry in entries}

    def _decoded(self, op: At) -> dict[str, Any]:
        return decode_message(op.field, self.syntax.message_at(self._form.graph_path).inner(self._form.node_field))[0]

    def describe(self, tensor: Tensor) -> Sequence[str]:
        return descs.describe(tensor)

    def json_fields(self, tensor: Tensor) -> dict[str, Any]:
        storage = tensor.extra
        if not isinstance(storage, descs.Storage) or not storage.layout:
            return {}
        return {"storage": {"layout": storage.layout, "shape": None if storage.shape is None else list(storage.shape)}}

    def write(self, site: Site, use: Adjustable, value: Any) -> Rewrite | None:
        from shapelens.dialects.ge.window_writer import write_layout, write_window

        known = prototypes.prototype(site.node.op)
        if known is None or site.node.data.bare:
            return None
        editor = Editor(self._form, site, known)
        if isinstance(use, WindowUse):
            return write_window(editor, use, value)
        return write_layout(editor, use.value, value) if isinstance(use, LayoutUse) else editor.write(use, value)

    def refresh(self, record: Record, tensor: Tensor, text: str) -> Sequence[Edit] | None:
        at, form = record.at, self._form
        if at.field.name != form.node_field:
            return None
        # A record stands at its op, whose descs say how the tensor is stored.
        node = form.read(at, self._decoded(at))[0]
        assert isinstance(node, Node)
        return restate(form, node, Writer(text), "output", split_edge(record.name)[1], tensor)

    def operators(self) -> Iterable[str]:
        return [self._form.op_prefix + op for op in prototypes.operators()]

    def has_rule(self, op: str) -> bool:
        return prototypes.prototype(op.removeprefix(self._form.op_prefix)) is not None

    def document(self, op: str, facts: FileFacts) -> Word | None:
        known = prototypes.prototype(op.removeprefix(self._form.op_prefix))
        if known is None:
            return None
        inputs = (name + "?" * (name in known.optional) + "..." * (name == known.repeated) for name in known.inputs)
        return Word(op, f"({', '.join(inputs)})", known.doc)

    def attributes(self, node: Node, facts: FileFacts) -> Sequence[Word]:
        known = prototypes.prototype(node.op)
        if known is None:
            return ()
        return [Word(name, _detail(name in known.required, default)) for name, default in known.attributes.items()]


def _detail(required: bool, default: object) -> str:
    return "required" if required else "optional" if default is None else f"default {prototypes.show_value(default)}"


def load(form: str) -> Dialect:
    if form == "onnx":
        return Ge(OnnxForm())
    return Ge(TorchairForm() if form == "torchair" else IrForm("Graph" if form == "graph" else "Model"))
