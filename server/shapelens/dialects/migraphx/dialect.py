"""MIGraphX's printed programs as a dialect."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from shapelens.dialects.migraphx import marks, notation, read, tensors
from shapelens.dialects.migraphx.catalog import OPERATORS, strangers
from shapelens.dialects.migraphx.infer import infer
from shapelens.dialects.migraphx.write import set_shape, spell
from shapelens.graph.context import Context, FileFacts
from shapelens.graph.dialect import Binding, Dialect
from shapelens.graph.model import Fact, Item, Mark, Node, Record
from shapelens.graph.rewrite import Rewrite
from shapelens.graph.site import Site
from shapelens.graph.spot import Spot, Word
from shapelens.graph.uses import Adjustable
from shapelens.shapes.tensor import UNKNOWN, Shape, Tensor
from shapelens.syntax.migraphx.parser import ProgramSyntax
from shapelens.syntax.tree import Block, Edit

_IN_PLACE = ("fill", "random_uniform", "concat_past_present", "insert_slice", "capture", "identity")


class MIGraphX(Dialect):
    name = "migraphx"
    syntax = ProgramSyntax()
    binding = Binding.ORDERED
    tensor_word = node_word = "instruction"

    def read(self, block: Block) -> Sequence[Item]:
        return read.read(block, block.field) if block.field else ()

    def marks(self, item: Node | Record | Fact) -> Iterable[Mark]:
        if isinstance(item, Node):
            return marks.node_marks(item)
        return marks.fact_marks(item) if isinstance(item, Fact) and item.key != read.MODULE_NAMES else ()

    def infer(self, node: Node, inputs: tuple[Tensor | None, ...], context: Context) -> Sequence[Tensor]:
        return (infer(node, [x or UNKNOWN for x in inputs], context),)

    def needs_reader(self, node: Node) -> bool:
        """A target's own operators, such as `hip::copy`, and a few others write into an argument."""
        is_plain = node.op.isidentifier() and node.op not in _IN_PLACE
        return is_plain and node.op in OPERATORS and not node.calls

    def reconcile(self, inferred: Tensor, recorded: Tensor) -> Tensor | None:
        return tensors.reconcile(inferred, recorded)

    def override(self, declared: Tensor, shape: Shape, dtype: str | None) -> Tensor:
        return tensors.override(declared, shape, dtype)

    def attribute(self, node: Node, name: str) -> object:
        return notation.untyped(node.attrs[name])

    def read_as(self, node: Node, op: str) -> bool:
        if op in OPERATORS:
            node.op = op
            foreign = set(strangers(node))
            node.attrs = {name: value for name, value in node.attrs.items() if name not in foreign}
        return op in OPERATORS

    def show(self, tensor: Tensor) -> str:
        return tensors.show(tensor)

    def describe(self, tensor: Tensor) -> Sequence[str]:
        return tensors.describe(tensor)

    def json_fields(self, tensor: Tensor) -> dict[str, Any]:
        return tensors.json_fields(tensor)

    def write(self, site: Site, use: Adjustable, value: Any) -> Rewrite | None:
        from shapelens.dialects.migraphx.rewrites import write

        return write(site, use, value)

    def refresh(self, record: Record, tensor: Tensor, text: str) -> Sequence[Edit] | None:
        return set_shape(record.at, tensor, text)

    def spell(self, name: str, mark: Mark, text: str) -> Edit | None:
        return spell(name, mark)

    def operators(self) -> Iterable[str]:
        return OPERATORS.keys()

    def has_rule(self, op: str) -> bool:
        return op in OPERATORS

    def document(self, op: str, facts: FileFacts) -> Word | None:
        known = OPERATORS.get(op)
        return Word(op, ", ".join(known.defaults), known.doc) if known else None

    def spot(self, block: Block, text: str, offset: int, facts: FileFacts) -> Spot | None:
        from shapelens.dialects.migraphx.spot import spot

        return spot(text, offset, facts)


def load(form: str) -> Dialect:
    return MIGraphX()
