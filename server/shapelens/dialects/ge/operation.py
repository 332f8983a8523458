"""What a rule sees of its node."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from shapelens.dialects.ge import dtypes
from shapelens.dialects.ge.descs import MAYBE_UNSET, Desc, Storage, declared, recorded
from shapelens.dialects.ge.nodes import Details
from shapelens.dialects.ge.prototypes import Prototype
from shapelens.graph.arguments import Arguments, Undecided
from shapelens.graph.context import Context
from shapelens.graph.model import Node
from shapelens.graph.uses import Contraction, DimsKind, NumberKind, Use
from shapelens.shapes.checks import same_dtype
from shapelens.shapes.compare import shapes_differ
from shapelens.shapes.dims import Dim, differ
from shapelens.shapes.failure import Failure, Operand, bad_operand, operand
from shapelens.shapes.requirements import is_proving, unequal, unstated
from shapelens.shapes.tensor import UNKNOWN, Shape, Tensor, show_shape
from shapelens.shapes.values import with_value

IMAGE_LAYOUTS = ("NCHW", "NHWC")


class Operation(Arguments):
    """Inputs and attributes by the names of the prototype. A `D` suffix turns a constant input into an attribute.

    It holds back what the rule says, since a run may be only a trial.
    """

    def __init__(self, node: Node, prototype: Prototype, inputs: Sequence[Tensor | None], context: Context) -> None:
        self.prototype = prototype
        self.details: Details = node.data
        self.compiled = self.details.compiled or any(x and isinstance(x.extra, Storage) for x in inputs)
        super().__init__(node, [x and self._as_seen(port, x) for port, x in enumerate(inputs)], context)
        self.uses: list[Use] = []
        self.warnings: list[Failure] = []
        self.remarks: list[str] = []
        self.work: Contraction | None = None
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
            if own.shape and is_proving() and not isinstance(x.size, int):
                unstated(x.size)  # the sizes decide which of the two shapes counts
                return Tensor(x.dtype)
            if own.shape and shapes_differ(x.shape, own.shape) and not differ(x.size, own.size):
                return own.with_dtype(x.dtype)
        return x if x.extra is None else x._replace(extra=None)

    # Inputs

    def port(self, name: str) -> int:
        names, repeated = self.prototype.inputs, self.prototype.repeated
        port = names.index(name)
        return port + max(len(self.inputs) - len(names), 0) if repeated in names[:port] else port

    def optional(self, name: str) -> Tensor | None:
        return self.given(self.port(name)) if name in self.prototype.inputs else None

    def input(self, name: str = "x") -> Tensor:
        return self.optional(name) or UNKNOWN

    def repeated(self) -> tuple[list[Tensor], list[int]]:
        """The tensors of the repeated input, and their ports."""
        first = self.port(self.prototype.repeated or "")
        ports = range(first, first + len(self.inputs) - len(self.prototype.inputs) + 1)
        given = [port for port in ports if self.inputs[port] is not None]
        return [self[port] for port in given], given

    def at_least_vector(self, port: int) -> Tensor:
        """An input with a scalar as one element. An empty shape that may never have been set is no scalar here."""
        x = self[port]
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

    def value(self, name: str) -> Any:
        return self.node.attrs.get(name, self.prototype.attributes.get(name))

    def missing(self, name: str) -> Exception:
        """A dump may leave out any attribute, and the op then keeps its recorded shapes."""
        return Undecided(name)

    def dtype(self, name: str) -> str | None:
        """`ge_onnx` drops an attribute whose value is a type, so there its absence says nothing."""
        if self.details.lossy and not self.has(name) and self.details.outputs and self.details.outputs[-1].inferred:
            return None
        return dtypes.BY_NUMBER.get(self.integer(name))

    # Operands

    def source(self, name: Operand) -> Operand:
        return self.port(name) if isinstance(name, str) and name in self.prototype.inputs else name

    def dims(self, source: Operand, kind: DimsKind | None = None) -> Shape | None:
        return super().dims(self.source(source), kind)

    def number(self, source: Operand, kind: NumberKind | None = None, *, least: int | None = None) -> int | None:
        where = self.source(source)
        if isinstance(where, int) and unequal(self[where].size, 1):
            raise bad_operand(
                where, f"one number for {source}, but {operand(where)} is {show_shape(self[where].shape)}"
            )
        number = super().number(where, kind, least=least)
        return number if isinstance(number, int) else None

    # What a rule says besides its result

    def note(self, use: Use) -> None:
        self.uses.append(use)

    def warn(self, failure: Failure) -> None:
        self.warnings.append(failure.as_warning())

    def estimate(self, *factors: Dim) -> None:
        """The multiply-adds for each result, should the op keep its recorded shapes. A rule says so early."""
        descs = zip(self.details.inputs[:1], self.tensors, strict=False)
        stale = any(desc.inferred and differ(declared(desc).size, x.size) for desc, x in descs)
        size = recorded(self.details.outputs[0], self.compiled).size if self.details.outputs and not stale else None
        self.work = Contraction((size, *factors))

    def contract(self, *factors: Dim) -> None:
        if self.work is None or (None not in factors and not self.details.fused):
            self.work = Contraction(factors)
