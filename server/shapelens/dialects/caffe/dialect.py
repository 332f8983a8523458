"""Caffe's NetParameter."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from shapelens.dialects.caffe import foreign, forks, groups, phases, trained
from shapelens.dialects.caffe.catalog import TYPES
from shapelens.dialects.caffe.infer import infer
from shapelens.dialects.caffe.layer import FLOAT, blob
from shapelens.dialects.caffe.marks import marks
from shapelens.dialects.caffe.ops import rule
from shapelens.dialects.caffe.read import read
from shapelens.dialects.caffe.schema import NET
from shapelens.graph.context import Context, FileFacts
from shapelens.graph.diagnostic import Diagnostic
from shapelens.graph.dialect import Binding, Dialect, Member
from shapelens.graph.model import Fact, Item, Mark, Node, Record
from shapelens.graph.proto_dialect import ProtoDialect
from shapelens.graph.rewrite import Rewrite
from shapelens.graph.site import Site
from shapelens.graph.spot import Word
from shapelens.graph.uses import Adjustable
from shapelens.shapes.failure import Failure
from shapelens.shapes.tensor import Shape, Tensor
from shapelens.syntax.proto.parser import ProtoSyntax
from shapelens.syntax.proto.untyped import setting
from shapelens.syntax.tree import Block

if TYPE_CHECKING:
    from shapelens.graph.flows import Flows


class Caffe(ProtoDialect):
    name = "caffe"
    syntax = ProtoSyntax(NET, starts=("layer", "layers"))
    binding = Binding.LATEST
    has_phases = True
    structural_facts = frozenset({"state"})
    resizes_inputs = True  # Net::Reshape
    tensor_word = "blob"
    node_word = "layer"
    unknown_field = "warning"
    tensor_fields = frozenset((layer, field) for layer in ("layer", "layers") for field in ("bottom", "top"))
    operator_fields = frozenset({("layer", "type")})

    def read(self, block: Block) -> Sequence[Item]:
        return read(block)

    def marks(self, item: Node | Record | Fact) -> Iterable[Mark]:
        return marks(item) if isinstance(item, Node) else ()

    def enabled(self, node: Node, facts: FileFacts, phase: str) -> bool:
        return phases.runs(node.data, facts, phase)

    def infer(self, node: Node, inputs: tuple[Tensor | None, ...], context: Context) -> Sequence[Tensor]:
        return infer(node, inputs, context)

    def may_clash(self, key: Hashable, nodes: Sequence[Node]) -> bool:
        return isinstance(key, tuple) or groups.is_contested(str(key), nodes)

    def check_group(self, key: Hashable, members: Sequence[Member]) -> Iterable[tuple[Node, Failure]]:
        """A key is a blob's name, or ("weight", name)."""
        if isinstance(key, tuple):
            return groups.check_weight(key[1], members)
        return groups.check_blob(str(key), [member.node for member in members])

    def override(self, declared: Tensor, shape: Shape, dtype: str | None) -> Tensor:
        return blob(*shape).with_dtype(dtype or FLOAT)

    def review(self, diagnostic: Diagnostic, facts: FileFacts) -> Diagnostic | None:
        if diagnostic.code in foreign.CODES:
            return foreign.first_only(diagnostic, facts)
        if diagnostic.code in (trained.MISMATCH, trained.UNREADABLE):
            return trained.graded(diagnostic, facts)
        if diagnostic.code == "undefined-name":
            return phases.explain_missing(diagnostic, facts)
        if diagnostic.code == "duplicate-name" and diagnostic.subject in facts.facts("input"):
            # An `input` without a shape makes no blob, so its name is free.
            return diagnostic if facts.facts("input_dim") or facts.facts("input_shape") else None
        return diagnostic

    def operator_names(self, node: Node) -> Sequence[str]:
        """A Python layer also goes by its class."""
        python = node.data.get("python_param", {}).get("layer") if node.op == "Python" else None
        return () if node.hoisted else (python, node.op) if python else (node.op,)

    def attribute(self, node: Node, name: str) -> object:
        return setting(node.at, "_param", name)

    def read_as(self, node: Node, op: str) -> bool:
        return forks.read_as(node, op)

    def made(self, dtype: str | None, shape: Shape | None) -> Tensor:
        return Tensor(FLOAT) if shape is None else blob(*shape)

    def tensor_id(self, node: Node, output: int) -> str:
        return f"{node.label}:{output}"

    def flows(self) -> Flows:
        from shapelens.dialects.caffe.flows import TELLERS
        from shapelens.graph.flow_table import FlowTable

        return FlowTable(self, TELLERS)

    def write(self, site: Site, use: Adjustable, value: Any) -> Rewrite | None:
        from shapelens.dialects.caffe.writer import write

        return write(site, use, value)

    def operators(self) -> Iterable[str]:
        return TYPES

    def has_rule(self, op: str) -> bool:
        return rule.get(op) is not None

    def document(self, op: str, facts: FileFacts) -> Word | None:
        kind = TYPES.get(op)
        return kind and Word(op, "layer" if kind.stock else "layer of a fork", kind.doc)


def load(form: str) -> Dialect:
    return Caffe()
