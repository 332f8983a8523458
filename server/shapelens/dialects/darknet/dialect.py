"""Darknet's .cfg as a dialect."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from shapelens.dialects.darknet.catalog import KINDS, RESULTS
from shapelens.dialects.darknet.infer import check_sharing, infer
from shapelens.dialects.darknet.layer import FLOAT, image
from shapelens.dialects.darknet.read import marks, read
from shapelens.dialects.darknet.slips import slips
from shapelens.graph.context import Context, FileFacts
from shapelens.graph.dialect import Binding, Dialect, Member
from shapelens.graph.model import Fact, Item, Mark, Node, Record
from shapelens.graph.positions import PositionNaming
from shapelens.graph.rewrite import Rewrite
from shapelens.graph.site import Site
from shapelens.graph.spot import Spot, Word
from shapelens.graph.uses import Adjustable
from shapelens.shapes.failure import Failure
from shapelens.shapes.tensor import Shape, Tensor
from shapelens.syntax.darknet import NET, CfgSyntax, Section
from shapelens.syntax.tree import At, Block


class SectionNaming(PositionNaming):
    def new_layer(self, beside: Node, text: str) -> str | None:
        return "[activation]\nactivation=linear\n"


class Darknet(Dialect):
    name = "darknet"
    syntax = CfgSyntax()
    binding = Binding.ORDERED
    naming = SectionNaming()
    resizes_inputs = True  # resize_network
    tensor_word = node_word = "layer"

    def read(self, block: Block) -> Sequence[Item]:
        section = block.field
        assert isinstance(section, Section)
        node = read(At(block, section, block.field_start), section)
        return [node, *(slips(node, section.line_end) if node.op in KINDS else ())]

    def marks(self, item: Node | Record | Fact) -> Iterable[Mark]:
        return marks(item) if isinstance(item, Node) else ()

    def infer(self, node: Node, inputs: tuple[Tensor | None, ...], context: Context) -> Sequence[Tensor]:
        return infer(node, inputs, context)

    def check_group(self, key: Hashable, members: Sequence[Member]) -> Iterator[tuple[Node, Failure]]:
        return check_sharing(str(key), members)

    def needs_reader(self, node: Node) -> bool:
        """A fork's section may be a head."""
        return node.op in KINDS and node.op not in RESULTS

    def attribute(self, node: Node, name: str) -> object:
        values = [_typed(piece) for piece in node.attrs[name].partition("#")[0].partition(";")[0].split(",")]
        return values if len(values) > 1 else values[0]

    def read_as(self, node: Node, op: str) -> bool:
        if op not in KINDS or op in NET:
            return False
        node.op, node.attrs = op, {key: text for key, text in node.attrs.items() if key in KINDS[op].keys}
        return True

    def made(self, dtype: str | None, shape: Shape | None) -> Tensor:
        return Tensor(FLOAT) if shape is None else image(*shape)

    def write(self, site: Site, use: Adjustable, value: Any) -> Rewrite | None:
        from shapelens.dialects.darknet.write import write

        return write(site, use, value)

    def operators(self) -> Iterable[str]:
        return KINDS.keys()

    def has_rule(self, op: str) -> bool:
        return op in KINDS

    def document(self, op: str, facts: FileFacts) -> Word | None:
        return Word(op, "section", KINDS[op].doc) if op in KINDS else None

    def spot(self, block: Block, text: str, offset: int, facts: FileFacts) -> Spot | None:
        from shapelens.dialects.darknet.spot import spot

        return spot(block, text, offset)


def _typed(text: str) -> int | float | str:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return text


def load(form: str) -> Dialect:
    return Darknet()
