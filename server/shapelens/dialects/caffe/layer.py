"""What a rule sees of its layer."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from shapelens.dialects.caffe.catalog import TYPES
from shapelens.dialects.caffe.schema import LAYER
from shapelens.graph.arguments import Arguments
from shapelens.graph.context import Context
from shapelens.graph.model import Node
from shapelens.graph.trained import Blob, caffemodel
from shapelens.graph.uses import DimsKind, DimsUse, WeightUse
from shapelens.shapes.checks import limit_rank, normalise_axis, require_rank
from shapelens.shapes.convolution import Convolution
from shapelens.shapes.dims import Dim, product
from shapelens.shapes.failure import OP, Failure, Side, bad_operand, operand
from shapelens.shapes.requirements import below, unstated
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
    axes = [axis for axis in range(x.rank or 0)[start:stop] if below(x.dim(axis), 1)]
    if axes:
        message = f"{OP} needs a bottom with elements, but {operand(0)} is empty: {show_shape(x.shape)}"
        raise Failure("invalid-input", message, input=0, sides=[Side(0, axis) for axis in axes])


def block_name(node: Node) -> str:
    """The field that holds the parameters of a layer's type."""
    return TYPES[node.op].block if node.op in TYPES else ""


def field_value(node: Node, name: str) -> Any:
    """A field of the type's own block, or else Caffe's default."""
    if name in node.attrs:
        value = node.attrs[name]
        return tuple(value) if isinstance(value, list) else value
    field = LAYER.inner(block_name(node)).fields[name]
    if field.default is not None:
        return field.default
    return () if field.repeated else {} if field.message else 0


def missing_field(node: Node, name: str) -> Failure:
    return Failure("missing-attribute", f"{OP} needs {name} in {block_name(node)}", attribute=block_name(node))


def _at_rank_of(shape: Shape | None, trained: Blob) -> Shape | None:
    """An old blob has four dims, and fits a shape of fewer if it starts with 1s (Blob::ShapeEquals)."""
    if trained.dims is None:
        return None
    dims = tuple(trained.dims)
    while trained.is_legacy and len(dims) > len(shape or ()) and dims[0] == 1:
        dims = dims[1:]
    return dims


class Layer(Arguments):
    """Its inputs are the bottoms, and its attributes the fields of its type's own block."""

    def __init__(self, node: Node, inputs: Sequence[Tensor | None], context: Context) -> None:
        super().__init__(node, inputs, context)
        self.tops = len(node.outputs)
        self.learned: list[WeightUse] = []
        self.trained = caffemodel(context)
        self.blobs = self.trained.blobs(context.own_name()) if self.trained else None

    def value(self, name: str) -> Any:
        return field_value(self.node, name)

    def missing(self, name: str) -> Failure:
        return missing_field(self.node, name)

    def axis(self, rank: int | None, name: str = "axis") -> int:
        self.number(name, "axis")
        return self.fixed_axis(rank, name)

    def fixed_axis(self, rank: int | None, name: str = "axis") -> int:
        """An axis that no fix should move. Where it is not written, a bottom without it is the one at fault."""
        axis = self.integer(name)
        if not self.has(name):
            self.ranked(0, min=axis + 1 if axis >= 0 else -axis)
        return normalise_axis(axis, rank, source=name)

    def axis_field(self, old_name: str) -> str:
        """Which of its two names the axis is given by."""
        if self.has(old_name) and self.has("axis"):
            raise bad_operand(old_name, f"either axis or {old_name}, but has both")
        return old_name if self.has(old_name) else "axis"

    def note_shapes(self, kind: DimsKind, shapes: Sequence[Mapping[str, Any] | None]) -> None:
        for output, shape in enumerate(shapes):
            if (dims := written_dims(shape)) is not None:
                self.note(DimsUse(kind, dims, "shape", output))

    def note_fields(self, kind: DimsKind, *names: str) -> None:
        """Dims that each have a field. Their operand is the names, with spaces between."""
        if all(map(self.has, names)):
            self.note(DimsUse(kind, tuple(map(self.integer, names)), " ".join(names)))

    def note_window(self, c: Convolution) -> None:
        if c.axes:  # Caffe also convolves a bottom with no spatial axis
            super().note_window(c)

    def learn(self, name: str, shape: Shape | None) -> None:
        """The next weight blob, which is shared by the name in its `param`."""
        specs, index = self.node.data.get("param", ()), len(self.learned)
        key = specs[index].get("name") if index < len(specs) else None
        if key:
            unstated(*shape or ())  # the layers that share it are compared only after all have run
        trained = _at_rank_of(shape, self.blobs[index]) if self.blobs and index < len(self.blobs) else None
        self.learned.append(WeightUse(name, shape, key or None, trained))
        self.note(self.learned[-1])

    def learn_with_bias(self, weights: Shape | None, outputs: Dim) -> None:
        self.learn("weights", weights)
        if self.flag("bias_term"):
            self.learn("bias", (outputs,))

    def another_forks(self) -> Failure:
        """For a layer that has the type of one fork's, but not its fields or bottoms."""
        message = f"This is another fork's '{self.name}' than the one with a rule, so its tops are unknown"
        tops = [UNRANKED] * self.tops
        return Failure("unknown-operator", message, likely=tops, certain=tops, severity="information", once=True)

    def refuse_in_place(self, likely: Sequence[Tensor]) -> None:
        bottom, tops = self.node.inputs[0], self.node.outputs
        if bottom in tops:
            message = f"{OP} cannot work in place; its top needs another name than {operand(0)}"
            raise Failure("invalid-graph", message, output=tops.index(bottom), likely=likely, certain=likely)
