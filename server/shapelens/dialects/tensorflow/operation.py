"""A node as a rule sees it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from shapelens.dialects.tensorflow.attributes import Message, Undecided, read_attribute
from shapelens.dialects.tensorflow.dtypes import SPELLINGS
from shapelens.dialects.tensorflow.opdefs import OpDef
from shapelens.graph.context import Context
from shapelens.shapes.checks import limit_rank, require_dim, require_rank
from shapelens.shapes.dims import Dim, less, merge, show
from shapelens.shapes.failure import OP, Failure, bad_operand, operand
from shapelens.shapes.lists import paired
from shapelens.shapes.tensor import Shape, Tensor
from shapelens.shapes.values import dims_of


class Attributes:
    """The values of a node's attributes, with defaults. Asking for one that is not known raises Undecided."""

    def __init__(self, name: str, definition: OpDef, written: Message) -> None:
        self.name = name
        self.definition = definition
        self.written = written
        self.values: dict[str, Any] = {}
        self.faults: list[Failure] = []
        for key, spec in definition.attrs.items():
            if key in written:
                try:
                    self.values[key] = read_attribute(key, written[key], spec)
                except Undecided:
                    pass
                except Failure as failure:
                    self.faults.append(failure)
            elif spec.required:
                self.faults.append(self._missing(key, spec.kind))
            else:
                self.values[key] = spec.default

    def _missing(self, key: str, kind: str) -> Failure:
        return Failure("missing-attribute", f"{OP} needs the attribute '{key}', of kind {kind}")

    def __getitem__(self, key: str) -> Any:
        if key not in self.values:
            raise Undecided
        return self.values[key]

    def get(self, key: str, fallback: Any) -> Any:
        """For an attribute that only some of a rule's operators have."""
        return self[key] if key in self.definition.attrs else fallback


class Op(Attributes):
    """Adds the inputs, and the outputs as far as the signature tells them."""

    def __init__(
        self, name: str, definition: OpDef, written: Message, inputs: tuple[Tensor, ...], context: Context
    ) -> None:
        self.inputs = inputs
        super().__init__(name, definition, written)
        self.context = context
        self.outputs: list[Tensor] = []
        self.reports: list[Failure] = []

    def _missing(self, key: str, kind: str) -> Failure:
        """Says which type an input has, for those who expect TensorFlow to take it from there."""
        for index, (arg, x) in enumerate(zip(self.definition.inputs, self.inputs, strict=False)):
            if kind == "type" and arg.type == key and x.dtype in SPELLINGS:
                message = f"{OP} needs the type attribute '{key}'; for {operand(index)} it is {SPELLINGS[x.dtype]}"
                return Failure("missing-attribute", message)
            if self.definition.is_list(arg):
                break
        return super()._missing(key, kind)

    def ranked(self, index: int, rank: int) -> Tensor:
        return require_rank(self.inputs[index], rank, input=index)

    def scalar(self, index: int) -> Dim:
        """The value of an input that must be a scalar."""
        return (dims_of(self.ranked(index, 0)) or (None,))[0]

    def count(self, index: int) -> Dim:
        """The value of a scalar input that is a size."""
        size = self.scalar(index)
        if less(size, 0):
            raise bad_operand(index, f"{operand(index)} to be at least 0, but it is {show(size)}")
        return size

    def vector(self, index: int, length: Dim = None) -> Shape | None:
        """The elements of an input that must be a vector; None if not even their number is known."""
        x = self.ranked(index, 1)
        size = require_dim(x, 0, length, input=index)
        return dims_of(x if x.value is not None else x._replace(shape=(size,)))

    def shape(self, index: int, rank: int | None = None) -> Shape | None:
        """The shape that an input holds. There, -1 is an unknown dim."""
        dims = self.vector(index, rank)
        if dims is None:
            return None
        limit_rank(len(dims), source=index)
        for dim in dims:
            if less(dim, -1):
                raise bad_operand(index, f"sizes of at least 0, but {operand(index)} holds {show(dim)}")
        return tuple([None if dim == -1 else dim for dim in dims])

    def pairs(self, index: int) -> list[tuple[Dim, Dim]] | None:
        """The rows of an input with two columns."""
        x = self.ranked(index, 2)
        require_dim(x, 1, 2, input=index)
        dims = dims_of(x if x.value is not None else x._replace(shape=(x.dim(0), 2)))
        return None if dims is None else list(paired(dims))

    @contextmanager
    def at_run(self) -> Iterator[None]:
        """Checks that only the kernel makes. They give warnings, since a node that no fetch needs never runs."""
        try:
            yield
        except Failure as failure:
            self.warn(failure)

    def warn(self, failure: Failure) -> None:
        failure.message += " (TensorFlow imports this, but fails when it runs)"
        self.reports.append(failure.as_warning())


def shaped(*dims: Dim) -> Tensor:
    """An output with these dims. Its type comes from the signature."""
    return Tensor(None, dims)


def joined(*parts: Shape | None) -> Tensor:
    """An output with all these dims; of unknown rank if any part is."""
    return Tensor() if None in parts else shaped(*(dim for part in parts for dim in part or ()))


def dims_from(x: Tensor, start: int) -> Shape | None:
    return None if x.shape is None else x.shape[start:]


def refined(x: Tensor, shape: Shape | None) -> Tensor:
    """`x` with what a shape that does not contradict it adds. A number replaces a symbol."""
    if x.shape is not None and shape is not None:
        shape = tuple(map(merge, x.shape, shape))
    return x if shape is None or shape == x.shape else x._replace(shape=shape)


SCALAR = shaped()
