"""TensorFlow as the engine and the editor features see it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from shapelens.dialects.tensorflow import opdefs, opencv
from shapelens.dialects.tensorflow.attributes import untyped
from shapelens.dialects.tensorflow.facts import MENTIONS, OPENCV_OPERATORS, PRODUCER, is_called, is_opencv
from shapelens.dialects.tensorflow.functions import function_name, output_reference, read_function
from shapelens.dialects.tensorflow.infer import infer
from shapelens.dialects.tensorflow.marks import is_in_type, mention_marks, node_marks, text_of
from shapelens.dialects.tensorflow.operation import refined
from shapelens.dialects.tensorflow.ops import rule
from shapelens.dialects.tensorflow.read import is_name, main_node
from shapelens.dialects.tensorflow.schema import SCHEMA
from shapelens.dialects.tensorflow.serialized import renamed
from shapelens.dialects.tensorflow.signature import REFERENCE
from shapelens.graph.context import Context, FileFacts
from shapelens.graph.conversions import Conversions
from shapelens.graph.diagnostic import Diagnostic
from shapelens.graph.model import Fact, Graph, Item, Mark, Node, Record
from shapelens.graph.naming import PortNaming
from shapelens.graph.promises import Promises
from shapelens.graph.proto_dialect import ProtoDialect
from shapelens.graph.rewrite import Rewrite
from shapelens.graph.site import Site
from shapelens.graph.spot import Word
from shapelens.graph.uses import Adjustable
from shapelens.shapes.compare import contradicts
from shapelens.shapes.failure import Failure
from shapelens.shapes.tensor import Shape, Tensor
from shapelens.syntax.proto.literals import is_string, quote_bytes, to_bytes
from shapelens.syntax.proto.parser import ProtoSyntax
from shapelens.syntax.tree import At, Block, Edit

if TYPE_CHECKING:
    from shapelens.graph.flows import Flows

# The root message of each form, and the path to its graph.
_FORMS = {
    "graph": ("GraphDef", ()),
    "meta_graph": ("MetaGraphDef", ("graph_def",)),
    "saved_model": ("SavedModel", ("meta_graphs", "graph_def")),
}
_MENTIONING = ("signature_def", "collection_def", "saver_def", "asset_file_def")
_STARTS = ("node", "function", "versions", "signature_def", "collection_def")
_OF_THE_TEXT = ("syntax-error", "unknown-field", "invalid-value", "duplicate-field", "unknown-enum-value")


class TensorFlow(ProtoDialect, Promises):
    name = "tensorflow"
    naming = PortNaming()
    tensor_fields = frozenset({("node", "input"), ("node_def", "input")})
    operator_fields = frozenset({("node", "op"), ("node_def", "op")})
    attribute_fields = frozenset({("node", "attr", "key"), ("node_def", "attr", "key")})

    def __init__(self, form: str) -> None:
        root, graph = _FORMS[form]
        library = (*graph, "library")
        self._graph, self._library = graph, library
        containers = [library[:depth] for depth in range(1, len(library) + 1)]
        self.syntax = ProtoSyntax(SCHEMA.message(root), containers, _STARTS)

    def read(self, block: Block) -> Sequence[Item]:
        value, faults = self.decode(block)
        if block.field is None or value is None:
            return faults
        at = At(block, block.field, block.field_start)
        if isinstance(value, dict):
            items = self._read_message(at, value)
        elif isinstance(value, list) and block.field.is_list:
            pairs = zip(at.values(), value, strict=False)
            items = [item for pair in pairs if isinstance(pair[1], dict) for item in self._read_message(*pair)]
        else:
            return faults
        if faults and len(nodes := [item for item in items if isinstance(item, Node)]) == 1:
            faults = [fault._replace(node=nodes[0].name or None) for fault in faults]
        return [*items, *faults] if faults else items

    def _read_message(self, at: At, message: dict[str, object]) -> Sequence[Item]:
        name, path = at.field.name, at.block.path
        if path == self._graph and name == "node":
            items = main_node(at, message)
            node = items[0]
            return [*items, *opencv.notice(node)] if isinstance(node, Node) and node.op in OPENCV_OPERATORS else items
        if path == self._graph and name == "versions":
            return [Fact(at, PRODUCER, message.get("producer", 0))]
        if path == self._library and name == "function":
            return read_function(at, message)
        if name == "meta_graphs":
            text = "shapelens infers shapes only in the first graph of a SavedModel"
            return [Diagnostic("limit-exceeded", "information", text, at.name_place)]
        return [Fact(at, MENTIONS, None)] if name in _MENTIONING else ()

    def marks(self, item: Node | Record | Fact) -> Iterable[Mark]:
        if isinstance(item, Node):
            return node_marks(item)
        return mention_marks(item.at) if isinstance(item, Fact) and item.key == MENTIONS else ()

    def infer(self, node: Node, inputs: tuple[Tensor | None, ...], context: Context) -> Sequence[Tensor]:
        return infer(node, inputs, context)

    def recursion(self, graph: Graph) -> Failure:
        message = f"'{graph.name}' calls itself, so the outputs of this call are unknown"
        return Failure("cycle", message, severity="information")

    def reconcile(self, inferred: Tensor, recorded: Tensor) -> Tensor | None:
        return None if contradicts(inferred, recorded) else refined(inferred, recorded.shape)

    def override(self, declared: Tensor, shape: Shape, dtype: str | None) -> Tensor:
        return super().override(declared, shape, dtype)._replace(extra=declared.extra)

    def review(self, diagnostic: Diagnostic, facts: FileFacts) -> Diagnostic | None:
        if diagnostic.node and _may_concern_type(diagnostic):
            # Every node has a type attribute, so a message about one says which node it means.
            diagnostic = diagnostic._replace(message=f"In '{diagnostic.node}', {diagnostic.message}")
        if diagnostic.code in _OF_THE_TEXT:
            return diagnostic
        if diagnostic.code == "opencv-graph":
            return diagnostic if opencv.is_first_notice(diagnostic, facts) else None
        if is_opencv(facts):
            return diagnostic if diagnostic.code == "internal-error" else None
        block = diagnostic.place.block
        if diagnostic.severity == "error" and block.path == self._library and block.field:
            # TensorFlow does not look into a function until something calls it.
            name = text_of(function_name(At(block, block.field, block.field_start)))
            if name and not is_called(name, facts):
                return diagnostic._replace(severity="warning")
        return diagnostic

    def attribute(self, node: Node, name: str) -> object:
        return untyped(node.attrs[name])

    def read_as(self, node: Node, op: str) -> bool:
        if definition := opdefs.lookup(op):
            node.op, node.attrs = op, {name: value for name, value in node.attrs.items() if name in definition.attrs}
        return definition is not None

    def describe(self, tensor: Tensor) -> Sequence[str]:
        lines = ["A reference to a variable"] if tensor.extra == REFERENCE else []
        return lines + [f"Holds {held}" for held in tensor.inner or ()]

    def flows(self) -> Flows:
        from shapelens.dialects.tensorflow.flows import TELLERS
        from shapelens.graph.flow_table import FlowTable

        return FlowTable(self, TELLERS, open_dim=-1)

    def write(self, site: Site, use: Adjustable, value: Any) -> Rewrite | None:
        from shapelens.dialects.tensorflow.write_use import write_use

        return write_use(site, use, value)

    def conversions(self) -> Conversions:
        from shapelens.dialects.tensorflow.conversions import TensorFlowConversions

        return TensorFlowConversions()

    def refresh(self, record: Record, tensor: Tensor, text: str) -> Sequence[Edit] | None:
        from shapelens.dialects.tensorflow.write import refresh

        return refresh(record, tensor, text)

    def promises(self, holder: Graph | Node) -> dict[int, Record]:
        from shapelens.dialects.tensorflow.promises import promises

        return promises(holder)

    def spell(self, name: str, mark: Mark, text: str) -> Edit | None:
        if not (mark.word and is_name(name)):
            return None
        if mark.kind == "mention" and is_string(written := text[mark.word.start : mark.word.end]):
            return Edit(mark.word, quote_bytes(renamed(to_bytes(written), str(mark.key), name)))
        return super().spell(name, mark, text)

    def inner_port(self, node: Node, output: int) -> str | None:
        return output_reference(node, output)

    def operators(self) -> Iterable[str]:
        return opdefs.names()

    def has_rule(self, op: str) -> bool:
        return rule.get(op) is not None

    def document(self, op: str, facts: FileFacts) -> Word | None:
        from shapelens.dialects.tensorflow.manual import operator_word

        return operator_word(op, facts)

    def attributes(self, node: Node, facts: FileFacts) -> Sequence[Word]:
        from shapelens.dialects.tensorflow.manual import attribute_words

        return attribute_words(node.op, facts)


def _may_concern_type(diagnostic: Diagnostic) -> bool:
    block = diagnostic.place.block
    if diagnostic.code == "invalid-attribute" and block.field:
        return is_in_type(At(block, block.field, block.field_start), diagnostic.place.start)
    return diagnostic.code in ("missing-attribute", "unknown-enum-value")


def load(form: str) -> TensorFlow:
    return TensorFlow(form or "graph")
