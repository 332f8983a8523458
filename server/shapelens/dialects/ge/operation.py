"""What a rule sees of its node."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from shapelens.dialects.ge import dtypes
from shapelens.dialects.ge.descs import MAYBE_UNSET, Desc, Storage, declared
from shapelens.dialects.ge.nodes import Details
from shapelens.dialects.ge.prototypes import Prototype, show_value
from shapelens.graph.model import Node
from shapelens.shapes.checks import same_dtype
from shapelens.shapes.compare import shapes_differ
from shapelens.shapes.dims import differ
from shapelens.shapes.failure import OP, Failure, Operand, operand
from shapelens.shapes.lists import paired
from shapelens.shapes.tensor import MAX_RANK, UNKNOWN, Shape, Tensor, show_shape
from shapelens.shapes.values import dims_of, ints, with_value

IMAGE_LAYOUTS = ("NCHW", "NHWC")


class LeftOut(Exception):
    """The dump lacks something that the rule needs, so the op keeps its recorded shapes."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.name = name


class Operation:
    """Inputs and attributes by the names of the prototype.

    A `D` suffix turns a constant input into an attribute. A "setting" is such a value, whichever holds it.
    """

    def __init__(self, node: Node, prototype: Prototype, inputs: Sequence[Tensor | None]) -> None:
        self.node = node
        self.type = node.op
        self.prototype = prototype
        self.details: Details = node.data
        self.compiled = self.details.compiled or any(x and isinstance(x.extra, Storage) for x in inputs)
        self.inputs = [x and self._as_seen(port, x) for port, x in enumerate(inputs)]
        self.warnings: list[Failure] = []
        self._maybe_unset = [port for port, x in enumerate(inputs) if x and x.extra == MAYBE_UNSET]

    def _as_seen(self, port: int, x: Tensor) -> Tensor:
        """The compiler removes a Reshape that moves no data, and leaves the new shape in the consumer's desc.

        Until it inserts its casts, an op that it has not touched takes the type that its own desc gives.
        """
        if isinstance(x.extra, Storage) and not self.details.compiled and port < len(self.details.inputs):
            desc = self.details.inputs[port]
            x = x.with_dtype(desc.dtype) if desc.inferred and desc.dtype != x.dtype else x
        if self.details.compiled and port < len(self.details.inputs):
            own = declared(self.details.inputs[port])
            if own.shape and shapes_differ(x.shape, own.shape) and not differ(x.size, own.size):
                return own.with_dtype(x.dtype)
        return x if x.extra is None else x._replace(extra=None)

    # Inputs

    def port(self, name: str) -> int:
        names, repeated = self.prototype.inputs, self.prototype.repeated
        port = names.index(name)
        return port + max(len(self.inputs) - len(names), 0) if repeated in names[:port] else port

    def optional(self, name: str) -> Tensor | None:
        port = self.port(name) if name in self.prototype.inputs else len(self.inputs)
        return self.inputs[port] if port < len(self.inputs) else None

    def input(self, name: str = "x") -> Tensor:
        return self.optional(name) or UNKNOWN

    def repeated(self) -> tuple[list[Tensor], list[int]]:
        """The tensors of the repeated input, and their ports."""
        first = self.port(self.prototype.repeated or "")
        ports = range(first, first + len(self.inputs) - len(self.prototype.inputs) + 1)
        given = [port for port in ports if self.inputs[port] is not None]
        return [self.inputs[port] or UNKNOWN for port in given], given

    def at_least_vector(self, port: int) -> Tensor:
        """An input with a scalar as one element. An empty shape that may never have been set is no scalar here."""
        x = (self.inputs[port] if port < len(self.inputs) else None) or UNKNOWN
        if x.shape != ():
            return x
        return Tensor(x.dtype) if port in self._maybe_unset else with_value(Tensor(x.dtype, (1,)), x.value)

    def is_recorded(self) -> bool:
        """Whether GE has inferred the op. Where its releases differ, the record then decides."""
        return any(desc.inferred for desc in self.details.outputs)

    def desc(self, name: str) -> Desc:
        port, descs = self.port(name), self.details.inputs
        return descs[port] if port < len(descs) else Desc()

    def layout(self, name: str = "x") -> str | None:
        """An input's layout by the op's own desc. GE fills in one that is still ND from the producer."""
        own = self.desc(name).layout
        return own if len(own) == 4 and own.isalpha() and own != "NULL" else self.input(name).layout

    def data_format(self) -> str | None:
        """The `data_format` attribute. Where the dump may have dropped it, the input's layout stands in."""
        return self.layout() if self.strings_dropped() else self.text("data_format")

    def strings_dropped(self) -> bool:
        """GE writes every attribute that has a default, but a reduced `ge_onnx` dump then drops the strings."""
        if not self.details.lossy or any(isinstance(value, str) for value in self.node.attrs.values()):
            return False
        defaults = self.prototype.attributes.items()
        return all(self.has(name) for name, default in defaults if isinstance(default, int | tuple))

    def same_dtype(self, *names: str, likely: Tensor) -> None:
        """The compiler may feed a kernel mixed types."""
        if not self.compiled:
            same_dtype([self.input(name) for name in names], [self.port(name) for name in names], likely=[likely])

    # Attributes

    def has(self, name: str) -> bool:
        return name in self.node.attrs

    def _attribute(self, name: str, kind: type, wanted: str) -> Any:
        value = self.node.attrs.get(name, self.prototype.attributes.get(name))
        if value is None:
            raise LeftOut(name)
        if not isinstance(value, kind):
            raise self.invalid(name, wanted)
        return value

    def invalid(self, name: str, wanted: str) -> Failure:
        found = show_value(self.node.attrs.get(name))
        found = found if len(found) <= 60 else f"{found[:57]}..."
        return Failure("invalid-attribute", f"{OP} needs {wanted} for {name}, but it is {found}", attribute=name)

    def number(self, name: str) -> int:
        return int(self._attribute(name, int, "an integer"))

    def flag(self, name: str) -> bool:
        return bool(self._attribute(name, int, "true or false"))

    def text(self, name: str) -> str:
        return str(self._attribute(name, str, "a string"))

    def numbers(self, name: str) -> tuple[int, ...]:
        values: tuple[int, ...] = self._attribute(name, tuple, "a list of integers")
        if not all(isinstance(value, int) for value in values):
            raise self.invalid(name, "a list of integers")
        return values

    def dtype(self, name: str) -> str | None:
        """`ge_onnx` drops an attribute whose value is a type, so there its absence says nothing."""
        if self.details.lossy and not self.has(name) and self.details.outputs and self.details.outputs[-1].inferred:
            return None
        return dtypes.BY_NUMBER.get(self.number(name))

    # Settings

    def source(self, name: str) -> Operand:
        return self.port(name) if name in self.prototype.inputs else name

    def dims(self, name: str) -> Shape | None:
        """A setting's elements, each None if unknown; None if their number is."""
        return dims_of(self.input(name)) if name in self.prototype.inputs else self.numbers(name)

    def known(self, name: str) -> tuple[int, ...] | None:
        return ints(self.input(name)) if name in self.prototype.inputs else self.numbers(name)

    def axis(self, name: str) -> int | None:
        if name not in self.prototype.inputs:
            return self.number(name)
        x, port = self.input(name), self.port(name)
        if differ(x.size, 1):
            message = f"{OP} needs one number for {name}, but {operand(port)} is {show_shape(x.shape)}"
            raise Failure("invalid-input", message, input=port)
        values = ints(x)
        return values[0] if values else None

    def pairs(self, name: str) -> tuple[tuple[int, int], ...] | None:
        """A setting of two numbers an axis, if they are known and stand side by side."""
        if not self.node.attrs.get("paddings_contiguous", True):
            return None
        if name in self.prototype.inputs:
            flat = ints(self.input(name))
            return None if flat is None or len(flat) % 2 else paired(flat)
        rows = self._attribute(name, tuple, "pairs of integers")
        if len(rows) > MAX_RANK or not all(isinstance(row, tuple) and len(row) == 2 for row in rows):
            raise self.invalid(name, "pairs of integers")
        return tuple(rows)
