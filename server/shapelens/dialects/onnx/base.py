"""What both forms of ONNX share: everything but reading, marking and writing text."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from shapelens.dialects.onnx import custom, signatures
from shapelens.dialects.onnx.functions import ABSENT
from shapelens.dialects.onnx.infer import infer_operator
from shapelens.dialects.onnx.model import DOMAIN_PREFIXES, Operation
from shapelens.dialects.onnx.ops import rule
from shapelens.dialects.onnx.sources import graph_input, initializer
from shapelens.dialects.onnx.types import members_of, show_type
from shapelens.dialects.onnx.writer import FormWriter
from shapelens.graph.context import Context, FileFacts
from shapelens.graph.conversions import Conversions
from shapelens.graph.dialect import Binding, Dialect, Member
from shapelens.graph.files import Neighbours
from shapelens.graph.model import Node, Record, Role
from shapelens.graph.rewrite import Rewrite
from shapelens.graph.site import Site
from shapelens.graph.spot import Word
from shapelens.graph.uses import Adjustable
from shapelens.shapes.compare import contradicts, merge_tensors
from shapelens.shapes.failure import Failure, Severity
from shapelens.shapes.tensor import Tensor
from shapelens.syntax.tree import Edit

if TYPE_CHECKING:
    from shapelens.graph.flows import Flows


class OnnxDialect(Dialect):
    name: str | None = "onnx"
    binding = Binding.ORDERED
    may_shadow = False
    bare = False  # a graph without a model around it

    @abstractmethod
    def writer(self, text: str) -> FormWriter:
        """For the items of the block with this text."""

    def infer(self, node: Node, inputs: tuple[Tensor | None, ...], context: Context) -> Sequence[Tensor]:
        if node.role is Role.OPERATOR:
            given = [None if x == ABSENT else x for x in inputs] if ABSENT in inputs else inputs
            return infer_operator(node, given, context, bare=self.bare)
        if node.role is Role.CONSTANT:
            return (initializer(node, context),)
        return (graph_input(node, context),) if node.role is Role.INPUT else ()

    def check_group(self, key: Hashable, members: Sequence[Member]) -> Iterable[tuple[Node, Failure]]:
        """The members are the nodes, inputs and initializers that have one name."""
        nodes = {role: [member.node for member in members if member.node.role is role] for role in Role}
        # onnxruntime turns each Constant into an initializer before it looks at the names of nodes (graph.cc).
        for node in [node for node in nodes[Role.OPERATOR] if node.data.full_name != "Constant"][1:]:
            yield node, Failure("duplicate-name", f"onnxruntime needs distinct node names, but '{key}' is taken")
        for node, default in zip(nodes[Role.INPUT], nodes[Role.CONSTANT], strict=False):
            if _contradicts(tensor := default.data[0].tensor, node.data):
                message = f"The input '{key}' is declared as {node.data}, but its initializer is {tensor}"
                code = "shape-mismatch" if tensor.dtype == node.data.dtype else "type-mismatch"
                yield node, Failure(code, message, attribute="shape")

    def needs_reader(self, node: Node) -> bool:
        """An operator of another domain may act by an effect, and so may one in a body."""
        return node.data.full_name == node.op and self.has_rule(node.op) and not (node.bodies or node.calls)

    def record_severity(self, record: Record, inferred: Tensor, facts: FileFacts) -> Severity:
        """In a Triton repository the runtime is ONNX Runtime, which loads a wrong shape, but no wrong type."""
        files = Neighbours(facts)
        is_served = (files.name(".") or "").isdecimal() and files.kind("../config.pbtxt") == "file"
        return "warning" if is_served and record.tensor.dtype == inferred.dtype else record.severity

    def reconcile(self, inferred: Tensor, recorded: Tensor) -> Tensor | None:
        return None if _contradicts(inferred, recorded) else merge_tensors(inferred, recorded)

    def operator_names(self, node: Node) -> Sequence[str]:
        return (node.data.full_name, node.op) if node.role is Role.OPERATOR else ()

    def read_as(self, node: Node, op: str) -> bool:
        return custom.read_as(node, op)

    def show(self, tensor: Tensor) -> str:
        return show_type(tensor)

    def describe(self, tensor: Tensor) -> Sequence[str]:
        members = members_of(tensor)
        length = "" if members is None else f", of length {len(members)}"
        return [show_type(tensor) + length] if tensor.inner else []

    def write(self, site: Site, use: Adjustable, value: Any) -> Rewrite | None:
        from shapelens.dialects.onnx.rewrites import write

        return write(site, use, value, self.writer)

    def conversions(self) -> Conversions:
        from shapelens.dialects.onnx.conversions import OnnxConversions

        return OnnxConversions(self.writer)

    def flows(self) -> Flows:
        from shapelens.dialects.onnx.resizing import OnnxFlows

        return OnnxFlows(self.writer)

    def refresh(self, record: Record, tensor: Tensor, text: str) -> Sequence[Edit] | None:
        return self.writer(text).set_type(record, tensor)

    def operators(self) -> Iterable[str]:
        return sorted({name.rpartition(".")[2] for name in (*signatures.names(), *rule.names())})

    def has_rule(self, op: str) -> bool:
        return any(rule.get(prefix + op) for prefix in DOMAIN_PREFIXES)

    def document(self, op: str, facts: FileFacts) -> Word | None:
        from shapelens.dialects.onnx.manual import operator_word

        return operator_word(op, facts)

    def attributes(self, node: Node, facts: FileFacts) -> Sequence[Word]:
        """The attributes that a node's operator takes. Each word's detail starts with its kind."""
        from shapelens.dialects.onnx.manual import attribute_words

        return attribute_words(node.data, facts) if isinstance(node.data, Operation) else ()


def _contradicts(inferred: Tensor, recorded: Tensor) -> bool:
    """A name in a record proves nothing: exporters call an output's dim "sequence" when it is `sequence + 1`."""
    sizes = recorded.shape and tuple([dim if isinstance(dim, int) else None for dim in recorded.shape])
    if contradicts(inferred, Tensor(recorded.dtype, sizes)):
        return True
    return any(map(_contradicts, inferred.inner or (), recorded.inner or ()))
