"""The recipe dialect."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from shapelens.dialects.recipe.catalog import OPERATORS
from shapelens.dialects.recipe.infer import infer
from shapelens.dialects.recipe.marks import marks
from shapelens.dialects.recipe.operands import Stated
from shapelens.dialects.recipe.read import read_field
from shapelens.dialects.recipe.schema import SCHEMA
from shapelens.graph.context import Context, FileFacts
from shapelens.graph.dialect import Dialect
from shapelens.graph.model import Fact, Item, Mark, Node, Record
from shapelens.graph.proto_dialect import ProtoDialect
from shapelens.graph.rewrite import Rewrite
from shapelens.graph.site import Site
from shapelens.graph.spot import Word
from shapelens.graph.uses import Adjustable
from shapelens.shapes.dims import is_known
from shapelens.shapes.tensor import Shape, Tensor
from shapelens.syntax.proto.parser import ProtoSyntax
from shapelens.syntax.proto.untyped import setting
from shapelens.syntax.tree import At, Block, Edit

if TYPE_CHECKING:
    from shapelens.graph.flows import Flows


class Recipe(ProtoDialect):
    name = "recipe"
    syntax = ProtoSyntax(SCHEMA.message("Recipe"), starts=("operand", "operation", "graph", "signature_def"))
    records_define = True
    record_op = "Operand"
    resizes_inputs = True  # Interpreter::ResizeInputTensor
    tensor_word = "operand"
    node_word = "operation"
    tensor_fields = frozenset({("input",), ("output",), ("inputs", "tensor"), ("outputs", "tensor")})
    operator_fields = frozenset({("operation", "type"), ("operation", "custom_code")})

    def read(self, block: Block) -> Sequence[Item]:
        assert block.field is not None
        value, diagnostics = self.decode(block)
        return [*diagnostics, *read_field(At(block, block.field, block.field_start), value)]

    def marks(self, item: Node | Record | Fact) -> Iterable[Mark]:
        return marks(item)

    def infer(self, node: Node, inputs: tuple[Tensor | None, ...], context: Context) -> Sequence[Tensor]:
        return infer(node, inputs, context)

    def needs_reader(self, node: Node) -> bool:
        return node.op in OPERATORS and not (node.bodies or node.calls)

    def reconcile(self, inferred: Tensor, recorded: Tensor) -> Tensor | None:
        if recorded.extra is Stated.SCALAR and inferred.shape is None:
            return inferred  # it may stand for "not stated"
        return super().reconcile(inferred, recorded)

    def override(self, declared: Tensor, shape: Shape, dtype: str | None) -> Tensor:
        return super().override(declared, shape, dtype)._replace(extra=declared.extra)

    def attribute(self, node: Node, name: str) -> object:
        return setting(node.at, "_options", name)

    def read_as(self, node: Node, op: str) -> bool:
        if op in OPERATORS:
            node.op, node.attrs = op, node.data.get(OPERATORS[op].options, {})
        return op in OPERATORS

    def describe(self, tensor: Tensor) -> Sequence[str]:
        if tensor.extra is Stated.NOTHING:
            return ("Its operand states no shape",)
        if tensor.extra is Stated.SCALAR:
            return ("Its operand states a scalar",)
        if tensor.shape is None:
            return ()
        return ("Its operand states a known shape" if all(map(is_known, tensor.shape)) else "Some dims are open",)

    def flows(self) -> Flows:
        from shapelens.dialects.recipe.flows import TELLERS
        from shapelens.graph.flow_table import FlowTable

        return FlowTable(self, TELLERS)

    def write(self, site: Site, use: Adjustable, value: Any) -> Rewrite | None:
        from shapelens.dialects.recipe.rewrites import write

        return write(site, use, value)

    def refresh(self, record: Record, tensor: Tensor, text: str) -> Sequence[Edit] | None:
        from shapelens.dialects.recipe.write import restate

        return None if tensor.shape is None else restate(record.at, tensor.shape, text)

    def operators(self) -> Iterable[str]:
        return OPERATORS.keys()

    def has_rule(self, op: str) -> bool:
        return op in OPERATORS

    def document(self, op: str, facts: FileFacts) -> Word | None:
        return Word(op, OPERATORS[op].options or "", OPERATORS[op].doc) if op in OPERATORS else None


def load(form: str) -> Dialect:
    return Recipe()
