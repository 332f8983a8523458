"""What a rule sees of its layer."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from shapelens.dialects.caffe.catalog import TYPES
from shapelens.dialects.caffe.schema import LAYER
from shapelens.graph.context import Context
from shapelens.graph.model import Node
from shapelens.graph.uses import WeightUse
from shapelens.shapes.checks import limit_rank, normalise_axis, require_rank
from shapelens.shapes.dims import Dim, product
from shapelens.shapes.failure import OP, Failure, Side, bad_operand, operand
from shapelens.shapes.tensor import Shape, Tensor, show_shape
from shapelens.syntax.proto.decode import INVALID

FLOAT = "float32"
UNRANKED = Tensor(FLOAT)
SCALAR = Tensor(FLOAT, ())

_LAYOUTS = {4: "NCHW", 5: "NCDHW"}


def blob(*shape: Dim) -> Tensor:
    """A blob whose axes are in Caffe's usual order."""
    return Tensor(FLOAT, shape, _LAYOUTS.get(len(shape)))


def written_dims(shape: Mapping[str, Any] | None) -> tuple[int, ...] | None:
    """The dims of a BlobShape; None if one is unreadable."""
    if shape is None or INVALID in shape:
        return None
    limit_rank(len(shape.get("dim", ())), source="shape")
    return tuple(shape.get("dim", ()))


def count(x: Tensor, start: int = 0, stop: int | None = None) -> Dim:
    """The number of elements in a run of axes."""
    return None if x.shape is None else product(x.shape[start:stop])


def as_image(x: Tensor, input: int = 0) -> Tensor:
    """`x` as Caffe's num(), channels(), height() and width() see it: filled up to four axes with 1s."""
    require_rank(x, max=4, input=input)
    return blob(*([None] * 4 if x.shape is None else (*x.shape, 1, 1, 1, 1)[:4]))


def require_elements(x: Tensor, start: int = 0, stop: int | None = None) -> None:
    """Caffe gives an empty blob no memory, and stops when a layer's set-up touches it."""
    axes = [axis for axis in range(x.rank or 0)[start:stop] if x.dim(axis) == 0]
    if axes:
        message = f"{OP} needs a bottom with elements, but {operand(0)} is empty: {show_shape(x.shape)}"
        raise Failure("invalid-input", message, input=0, sides=[Side(0, axis) for axis in axes])


class Settings:
    """A layer's own block of settings, with Caffe's defaults."""

    def __init__(self, node: Node) -> None:
        self.node = node
        self.op = node.op
        self.block = TYPES[node.op].block if node.op in TYPES else ""

    def __contains__(self, name: str) -> bool:
        return name in self.node.attrs

    def __getitem__(self, name: str) -> Any:
        if name in self.node.attrs:
            return self.node.attrs[name]
        field = LAYER.inner(self.block).fields[name]
        if field.default is not None:
            return field.default
        return () if field.repeated else {} if field.message else 0

    def missing(self, name: str) -> Failure:
        return Failure("missing-attribute", f"{OP} needs {name} in {self.block}", attribute=self.block)

    def positive(self, name: str) -> int:
        value: int = self[name]
        if value < 1:
            raise (
                bad_operand(name, f"{name} of at least 1, but it is {value}") if name in self else self.missing(name)
            )
        return value

    def axis(self, x: Tensor, name: str = "axis", input: int = 0) -> int:
        """Counted from the start, where the rank is known."""
        axis: int = self[name]
        if name not in self:
            require_rank(x, min=axis + 1 if axis >= 0 else -axis, input=input)
        return normalise_axis(axis, x.rank, source=name)

    def axis_field(self, old_name: str) -> str:
        """Which of its two names the axis is given by."""
        if old_name in self and "axis" in self:
            raise bad_operand(old_name, f"either axis or {old_name}, but has both")
        return old_name if old_name in self else "axis"


class Layer(Settings):
    def __init__(self, node: Node, context: Context) -> None:
        super().__init__(node)
        self.context = context
        self.tops = len(node.outputs)
        self.weights = 0

    def learn(self, name: str, shape: Shape | None) -> None:
        self.weights += 1
        self.context.note(WeightUse(name, shape))

    def warn(self, failure: Failure) -> None:
        self.context.report(failure.as_warning())

    def another_forks(self) -> Failure:
        """For a layer that has the type of one fork's, but not its settings or bottoms."""
        message = f"This is another fork's '{self.op}' than the one with a rule, so its tops are unknown"
        tops = [UNRANKED] * self.tops
        return Failure("unknown-operator", message, likely=tops, certain=tops, severity="information", once=True)

    def refuse_in_place(self, likely: Sequence[Tensor]) -> None:
        bottom, tops = self.node.inputs[0], self.node.outputs
        if bottom in tops:
            message = f"{OP} cannot work in place; its top needs another name than {operand(0)}"
            raise Failure("invalid-graph", message, output=tops.index(bottom), likely=likely, certain=likely)
