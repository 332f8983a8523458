"""A row as a rule sees it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from shapelens.dialects.yolo.catalog import Module
from shapelens.dialects.yolo.scaling import is_number, scale_of
from shapelens.dialects.yolo.work import Work
from shapelens.graph.arguments import Arguments, Undecided
from shapelens.graph.context import Context
from shapelens.graph.model import Node
from shapelens.graph.uses import NumberUse
from shapelens.shapes.checks import require_rank
from shapelens.shapes.dims import Dim, differ, product, show
from shapelens.shapes.failure import OP, Failure, Side, operand
from shapelens.shapes.requirements import unequal
from shapelens.shapes.tensor import UNKNOWN, Tensor
from shapelens.syntax.yolo.values import OPAQUE

LAYOUT = "NCHW"
SPATIAL = (2, 3)


class Booked(NamedTuple):
    """A tensor's `extra` where the parser has noted other channels than it has, and builds its readers for those."""

    channels: int


def booked(x: Tensor) -> Dim:
    return x.extra.channels if isinstance(x.extra, Booked) else x.dim(1)


def booked_as(y: Tensor, channels: Dim) -> Tensor:
    return y._replace(extra=Booked(channels) if isinstance(channels, int) and differ(channels, y.dim(1)) else None)


def pixels(x: Tensor) -> Dim:
    return product((x.dim(0), x.dim(2), x.dim(3)))


def with_channels(x: Tensor, channels: Dim) -> Tensor:
    return Tensor(x.dtype, (x.dim(0), channels, x.dim(2), x.dim(3)), LAYOUT)


class Row(Arguments):
    def __init__(
        self, node: Node, inputs: Sequence[Tensor | None], context: Context, module: Module, *, yolov5: bool
    ) -> None:
        super().__init__(node, inputs, context)
        self.name = module.name
        self.module = module
        self.yolov5 = yolov5
        self.scale = scale_of(context, yolov5)
        self.values: dict[str, Any] = {}
        self.work = Work()
        self.likely = UNKNOWN  # the output, once the rule knows it, should a later check fail
        self.stacked = False  # its input is the output of an earlier copy of itself

    # Arguments

    def has(self, name: str) -> bool:
        return name in self.values

    def value(self, name: str) -> Any:
        value = self.values[name] if name in self.values else self.module.defaults.get(name)
        if value is OPAQUE or (type(value) is tuple and OPAQUE in value):
            raise Undecided
        return value

    def missing(self, name: str) -> Exception:
        return self.invalid(name, "a value")

    def integer(self, name: str, default: int | None = None, *, least: int | None = None) -> int:
        """PyTorch takes no True for 1."""
        value = self.value(name)
        if value is not None and not (type(value) is int and is_number(value)):
            raise self.invalid(name, "an integer")
        return super().integer(name, default, least=least)

    def flag(self, name: str) -> bool:
        return bool(self.value(name))

    def real(self, name: str) -> float:
        value = self.value(name)
        if isinstance(value, bool):
            return int(value)
        if not is_number(value):
            raise self.invalid(name, "a number")
        return value

    def pair(self, name: str) -> tuple[int, int]:
        """For the height and the width."""
        return self.as_pair(self.value(name), name)

    def as_pair(self, value: Any, name: str) -> tuple[int, int]:
        numbers = value if type(value) is tuple else (value,)
        if (len(numbers) == 1 and type(value) is tuple) or any(isinstance(number, bool) for number in numbers):
            raise Undecided  # it depends on the layer and on PyTorch's version
        if not 1 <= len(numbers) <= 2 or not all(type(number) is int and is_number(number) for number in numbers):
            raise self.invalid(name, "an integer or a pair of them")
        return numbers[0], numbers[-1]

    def groups(self) -> int:
        self.note(NumberUse("group", self.integer("group"), "group"))
        return self.integer("group", least=1)

    def scaled(self, name: str = "channels") -> int:
        channels = self.scale.channels(self.real(name))
        if channels is None:
            raise Undecided
        if channels < 1:
            raise self.invalid(name, "at least 1")
        self.note(NumberUse("width", channels, name))
        return channels

    def width(self, name: str) -> int:
        """Channels that are not scaled."""
        self.note(NumberUse("width", self.integer(name), name))
        return self.integer(name, least=1)

    @property
    def repeats(self) -> int:
        count = self.scale.repeats(self.node.data.repeats)
        if count is None or not isinstance(count, int):
            raise Undecided
        return max(count, 0)

    # Inputs

    def image(self, index: int = 0) -> Tensor:
        x = self[index]
        if x.inner is not None:
            message = f"{OP} needs a tensor, but {operand(index)} gives a list of them"
            raise Failure("invalid-input", message, input=index)
        require_rank(x, 4, input=index)
        return x if x.shape else with_channels(x, None)

    def fed(self, index: int = 0) -> Dim:
        """The channels of an input for which the parser builds this module."""
        x = self.image(index)
        if isinstance(x.extra, Booked) and unequal(x.dim(1), x.extra.channels):
            built, found = f"is built for {x.extra.channels} input channels", show(x.dim(1))
            if self.stacked:
                message = f"Each repeat of {OP} {built}, but the one before it gives {found}"
                raise Failure("shape-mismatch", message, attribute="repeats", sides=[Side(index, 1)])
            message = f"{OP} {built}, as the parser counts them, but {operand(index)} has {found}"
            raise Failure("shape-mismatch", message, input=index, sides=[Side(index, 1)])
        return x.dim(1)

    def require_channels(self, needed: int, name: str, reason: str = "") -> None:
        found = self.image().dim(1)
        if unequal(found, needed):
            message = f"{OP} needs {needed} input channels{reason}, but {operand(0)} has {show(found)}"
            raise Failure("shape-mismatch", message, attribute=name, sides=[Side(0, 1)], dispute=(found, needed))

    def gives(self, y: Tensor) -> Tensor:
        """Says what the output is, and that the work from here on is done at its size."""
        self.likely, self.work.pixels = y, pixels(y)
        return y

    def same_size(self) -> tuple[Dim, int]:
        """The input and output channels of a module that keeps the size."""
        self.gives(with_channels(self.image(), None))
        self.gives(with_channels(self.image(), channels := self.scaled()))
        return self.fed(), channels

    def hidden(self, channels: int) -> int:
        return int(channels * self.real("expansion"))
