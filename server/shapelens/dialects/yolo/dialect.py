"""YOLO's model files as a dialect."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from shapelens.dialects.yolo import custom, explain, read, scaling
from shapelens.dialects.yolo.catalog import ULTRALYTICS, YOLOV5
from shapelens.dialects.yolo.form import BACKBONE_ROWS
from shapelens.dialects.yolo.infer import infer
from shapelens.dialects.yolo.naming import RowNaming
from shapelens.dialects.yolo.row import LAYOUT, Booked
from shapelens.graph.context import Context, FileFacts
from shapelens.graph.diagnostic import Diagnostic
from shapelens.graph.dialect import Binding, Dialect
from shapelens.graph.model import Fact, Item, Mark, Node, Record
from shapelens.graph.rewrite import Rewrite
from shapelens.graph.site import Site
from shapelens.graph.spot import Spot, Word
from shapelens.graph.uses import Adjustable
from shapelens.shapes.tensor import Shape, Tensor
from shapelens.syntax.tree import Block
from shapelens.syntax.yolo.parser import ModelSyntax
from shapelens.syntax.yolo.values import OPAQUE, Table
from shapelens.text.wording import alternatives

_WIRING = ("undefined-name", "used-before-definition", "cycle", "shape-mismatch", "unused-node")


class Yolo(Dialect):
    name = "yolo"
    binding = Binding.ORDERED
    naming = RowNaming()
    resizes_inputs = True
    tensor_word = node_word = "row"

    def __init__(self, *, yolov5: bool, whole_backbone: bool) -> None:
        self._yolov5 = yolov5
        self._modules = YOLOV5 if yolov5 else ULTRALYTICS
        self._first_row = BACKBONE_ROWS if whole_backbone else 1
        self.syntax = ModelSyntax(self._first_row)

    def read(self, block: Block) -> Sequence[Item]:
        return read.read(block, block.field, self._modules, self._first_row) if block.field else ()

    def marks(self, item: Node | Record | Fact) -> Iterable[Mark]:
        return read.marks(item) if isinstance(item, Node) else ()

    def variants(self, facts: FileFacts) -> Mapping[str, Sequence[str]]:
        names = [name for name, entry in scaling.scales(facts).items() if scaling.is_entry(entry)]
        return {"scale": names[: scaling.MAX_SCALES]} if len(names) > 1 else {}

    def unchosen(self, facts: FileFacts) -> Mapping[str, Sequence[str]]:
        names = () if scaling.chosen(facts) else self.variants(facts).get("scale", ())
        return {"scale": [name for name in names if name != scaling.present(facts)]}

    def choices(self, facts: FileFacts) -> Mapping[str, str]:
        scale = scaling.present(facts) if scaling.scales(facts) else None
        return {"scale": scale} if scale else {}

    def infer(self, node: Node, inputs: tuple[Tensor | None, ...], context: Context) -> Sequence[Tensor]:
        return infer(node, inputs, context, yolov5=self._yolov5)

    def needs_reader(self, node: Node) -> bool:
        return node.data is not None and not custom.is_head(node)

    def review(self, diagnostic: Diagnostic, facts: FileFacts) -> Diagnostic | None:
        subject, scale = diagnostic.subject or "", scaling.present(facts)
        if subject == read.ABSENT_SCALE:
            names = list(scaling.scales(facts))
            message = f"The scale is {scale}, but 'scales' has only {alternatives(names[: scaling.MAX_SCALES])}"
            return diagnostic._replace(message=message) if names and scale not in names else None
        if subject.startswith("scale ") and subject != f"scale {scale}":
            return diagnostic._replace(severity="warning")
        is_in_doubt = facts.fact(read.DISORDERED) or facts.fact(read.OTHER_ROWS)
        return None if is_in_doubt and diagnostic.code in _WIRING else diagnostic

    def operator_names(self, node: Node) -> Sequence[str]:
        return (node.op,) if node.data else ()

    def attribute(self, node: Node, name: str) -> object:
        value = node.attrs[name]
        if value is OPAQUE or isinstance(value, Table):
            return None
        return list(value) if type(value) is tuple else value

    def read_as(self, node: Node, op: str) -> bool:
        module = self._modules.get(op) or ULTRALYTICS.get(op)
        if module:
            node.op, node.data = op, node.data._replace(module=module)
        return module is not None

    def likenesses(self, node: Node) -> Sequence[str]:
        if custom.is_head(node):
            return ("Detect",) if node.data.is_list else ()
        return ("Concat",) if node.data.is_list else ("Conv", "C2f") * custom.takes_channels(node)

    def made(self, dtype: str | None, shape: Shape | None) -> Tensor:
        return Tensor(dtype, shape, LAYOUT if shape and len(shape) == len(LAYOUT) else None)

    def describe(self, tensor: Tensor) -> Sequence[str]:
        if not isinstance(tensor.extra, Booked):
            return ()
        return [f"The parser counts {tensor.extra.channels} channels, and builds the rows that read it for those"]

    def write(self, site: Site, use: Adjustable, value: Any) -> Rewrite | None:
        from shapelens.dialects.yolo.write import write

        return write(site, use, value, yolov5=self._yolov5)

    def operators(self) -> Iterable[str]:
        return self._modules.keys()

    def has_rule(self, op: str) -> bool:
        return op in self._modules

    def document(self, op: str, facts: FileFacts) -> Word | None:
        module = self._modules.get(op)
        return Word(op, module.signature, module.doc) if module else None

    def argument(self, node: Node, name: str, facts: FileFacts) -> Word | None:
        return explain.argument(node, name, facts, yolov5=self._yolov5)

    def spot(self, block: Block, text: str, offset: int, facts: FileFacts) -> Spot | None:
        return explain.spot(text, block.field_start, offset) if block.path and block.field else None


def load(form: str) -> Dialect:
    parser, _, layout = form.partition("+")
    return Yolo(yolov5=parser == "yolov5", whole_backbone=bool(layout))
