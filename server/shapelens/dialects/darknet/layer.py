"""A section as its rule sees it."""

from collections.abc import Hashable

from shapelens.dialects.darknet.catalog import KINDS
from shapelens.dialects.darknet.read import atoi
from shapelens.graph.arguments import Arguments, Undecided
from shapelens.graph.model import Node
from shapelens.graph.uses import WeightUse
from shapelens.shapes.dims import Dim
from shapelens.shapes.failure import OP, Failure, Side, operand
from shapelens.shapes.requirements import below
from shapelens.shapes.tensor import Shape, Tensor, show_shape

FLOAT = "float32"


def image(*dims: Dim) -> Tensor:
    return Tensor(FLOAT, dims, "NCHW" if len(dims) == 4 else None)


def value_of(node: Node, name: str) -> int | str | None:
    """A key as Darknet reads it, or else its default. One that this section does not have is not read."""
    kind, text = KINDS[node.op], node.attrs.get(name)
    if name in kind.numbers:
        return kind.numbers[name] if text is None else atoi(text)
    return text if name in kind.keys else None


def entries(node: Node, key: str) -> int:
    """These lists, unlike those of layers, stop at a `#`."""
    text = value_of(node, key)
    return 0 if text is None else str(text).partition("#")[0].count(",") + 1


def head_channels(node: Node) -> tuple[int, str]:
    """What a head needs, with the sum that gives it."""
    classes, num, coords = (int(value_of(node, key) or 0) for key in ("classes", "num", "coords"))
    masks, extra = entries(node, "mask"), {"yolo": 5, "Gaussian_yolo": 9}.get(node.op, coords + 1)
    return (masks or num) * (classes + extra), f"{masks or num} anchors * ({classes} classes + {extra})"


class Layer(Arguments):
    def value(self, name: str) -> int | str | None:
        return value_of(self.node, name)

    def missing(self, name: str) -> Exception:
        return Failure("missing-attribute", f"{OP} needs the key '{name}'")

    def strides(self) -> tuple[int, int]:
        down, across = (max(self.integer(key, 0), 0) or self.integer("stride") for key in ("stride_y", "stride_x"))
        return down, across

    def image(self) -> Tensor:
        x = self[0]
        if x.rank not in (None, 4):
            message = f"{OP} needs an image, but {operand(0)} gives a vector: {show_shape(x.shape)}"
            raise Failure("rank-mismatch", message, input=0, sides=[Side(0)])
        return image(*map(x.dim, range(4)))

    def named(self, key: str) -> list[Tensor]:
        """The layers that a key lists, each as it is before any blur."""
        if not self.has(key):
            raise self.missing(key)
        tensors = self.tensors[key == "from" :]
        if any(x.rank not in (None, 4) for x in tensors):
            raise Undecided  # Darknet joins vectors, but gives the result no size
        return [image(*(x.extra if isinstance(x.extra, tuple) else map(x.dim, range(4)))) for x in tensors]

    def nonempty(self, y: Tensor) -> Tensor:
        for axis in (1, 2, 3):
            if below(y.dim(axis), 1):
                message = f"{OP} leaves nothing of {operand(0)}: it gives {show_shape(y.shape)}"
                raise Failure("shape-mismatch", message, input=0, sides=[Side(0, axis)])
        return y

    def learn(self, weights: Shape, outputs: Dim, owner: Hashable = None) -> None:
        """All that a .weights file holds for a layer."""
        normalised = self.integer("batch_normalize", 0) or self.integer("cbn", 0)
        self.note(WeightUse("weights", weights, owner and (owner, "weights")))
        for name in ("biases", "scales", "means", "variances")[: 4 if normalised else 1]:
            self.note(WeightUse(name, (outputs,), owner and (owner, name)))
