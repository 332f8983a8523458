"""A node as a rule sees it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from shapelens.dialects.tensorflow.attributes import Message, Values
from shapelens.dialects.tensorflow.dtypes import SPELLINGS
from shapelens.dialects.tensorflow.opdefs import OpDef
from shapelens.graph.arguments import Arguments
from shapelens.graph.context import Context
from shapelens.graph.model import Node, Role
from shapelens.graph.uses import Contraction, DimsUse, NumberKind, Use
from shapelens.shapes.checks import limit_rank, require_dim
from shapelens.shapes.dims import Dim, less, merge, show
from shapelens.shapes.failure import OP, Failure, bad_operand, operand
from shapelens.shapes.lists import paired
from shapelens.shapes.requirements import advisory
from shapelens.shapes.tensor import Shape, Tensor
from shapelens.shapes.values import dims_of


class Op(Arguments):
    """Adds the operator's definition, and the outputs as far as that tells them."""

    inputs: tuple[Tensor, ...]

    def __init__(
        self, node: Node, inputs: tuple[Tensor, ...], context: Context, definition: OpDef, written: Message
    ) -> None:
        super().__init__(node, inputs, context)
        self.definition = definition
        self.written = written
        self.values = Values(definition, written)
        self.faults = [fault or self.missing(name) for name, fault in self.values.faults.items()]
        self.outputs: list[Tensor] = []
        self.reports: list[Failure] = []
        self.erased = False  # the rule runs a second time, on inputs without their symbols

    def value(self, name: str) -> Any:
        """None for an attribute that only others of a rule's operators have. Raises Undecided for one not known."""
        return self.values[name] if name in self.definition.attrs else None

    def missing(self, name: str) -> Failure:
        """Says which type an input has, for those who expect TensorFlow to take it from there."""
        kind = self.definition.attrs[name].kind
        for index, (arg, x) in enumerate(zip(self.definition.inputs, self.inputs, strict=False)):
            if kind == "type" and arg.type == name and x.dtype in SPELLINGS:
                message = f"{OP} needs the type attribute '{name}'; for {operand(index)} it is {SPELLINGS[x.dtype]}"
                return Failure("missing-attribute", message)
            if self.definition.is_list(arg):
                break
        return Failure("missing-attribute", f"{OP} needs the attribute '{name}', of kind {kind}")

    def note(self, use: Use) -> None:
        """A first run that failed has noted all but the multiply-adds."""
        if not self.erased or isinstance(use, Contraction):
            self.context.note(use)

    def declared(self, shape: Shape | None) -> Shape | None:
        """Notes the shape that an input, a variable or a constant states."""
        if shape is not None:
            self.note(DimsUse("input" if self.node.role is Role.INPUT else "constant", shape))
        return shape

    def scalar(self, index: int, kind: NumberKind | None = None, *, least: int | None = None) -> Dim:
        """The number in an input that must have rank 0."""
        self.number(index, kind)
        self.ranked(index, 0)
        return self.number(index, least=least)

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
            with advisory():
                yield
        except Failure as failure:
            self.warn(failure)

    @contextmanager
    def marking(self, index: int) -> Iterator[None]:
        """Marks this input for a mismatch, in place of the operand that a shared rule would mark."""
        try:
            yield
        except Failure as failure:
            if failure.code == "shape-mismatch":
                failure.attribute, failure.input = None, index
            raise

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
