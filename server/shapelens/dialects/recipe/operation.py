"""What a rule sees of its operation."""

from __future__ import annotations

from typing import Any

from shapelens.dialects.recipe.catalog import OPERATORS
from shapelens.graph.context import Context
from shapelens.graph.model import Node
from shapelens.shapes.checks import limit_rank, require_rank, same_dtype
from shapelens.shapes.compare import shapes_differ
from shapelens.shapes.dims import Dim, differ, show
from shapelens.shapes.elements import as_dim
from shapelens.shapes.failure import OP, Failure, Side, operand, refused
from shapelens.shapes.tensor import Shape, Tensor, show_shape
from shapelens.shapes.values import dims_of, scalar


def option(node: Node, name: str) -> Any:
    """An option as written, or else its default, which is the recipe's and not TFLite's. None if there is neither."""
    if name in node.attrs:
        return node.attrs[name]
    field = OPERATORS[node.op].fields.get(name)
    return field and field.default


class Operation:
    """`op[1]` is a required input, and `op.option("axis")` an option."""

    __slots__ = ("context", "inputs", "node")

    def __init__(self, node: Node, inputs: tuple[Tensor | None, ...], context: Context) -> None:
        self.node = node
        self.inputs = inputs
        self.context = context

    def __getitem__(self, index: int) -> Tensor:
        tensor = self.optional(index)
        if tensor is None:
            raise Failure("invalid-input", f"{OP} needs input {index}, but it is left out", input=index)
        return tensor

    def optional(self, index: int) -> Tensor | None:
        return self.inputs[index] if index < len(self.inputs) else None

    def every(self, start: int = 0) -> list[Tensor]:
        return [self[index] for index in range(start, len(self.inputs))]

    def option(self, name: str) -> Any:
        return option(self.node, name)

    def positive(self, name: str) -> int:
        value: int = self.option(name)
        if value < 1:
            raise refused(f"{OP} needs a {name} of at least 1, but it is {value}", name)
        return value

    def count(self, name: str, actual: int, what: str) -> int:
        """An option that must repeat the number of inputs or outputs."""
        if self.option(name) != actual:
            message = f"{OP} needs {name} to be the number of its {what}, {actual}, but it is {self.option(name)}"
            raise refused(message, name)
        return actual

    def ranked(self, index: int, exact: int | None = None, *, min: int | None = None, max: int | None = None) -> Tensor:
        return require_rank(self[index], exact, min=min, max=max, input=index)

    def image(self, index: int = 0) -> Tensor:
        return self.ranked(index, 4)._replace(layout="NHWC")

    def require_size(self, index: int, size: Dim, *, other: Side | None = None, gives: Tensor | None = None) -> None:
        """Checks the number of elements of an input, if it is present. `gives` is the output all the same."""
        x = self.optional(index)
        if x is None or not differ(x.size, size):
            return
        needed = f"{show(size)} element{'s' * (size != 1)} in {operand(index)}"
        reason = f" to match {operand(other.input)}" if other else ""
        message = f"{OP} needs {needed}{reason}, but it is {show_shape(x.shape)}"
        sides = [*([other] if other else []), Side(index, 0 if x.rank == 1 else None)]
        likely = [gives] if gives else []
        raise Failure("shape-mismatch", message, input=index, sides=sides, likely=likely)

    def number(self, index: int) -> Dim:
        """The only element of an input."""
        self.require_size(index, 1)
        return as_dim(scalar(self[index]))

    def vector(self, index: int) -> Shape | None:
        """The elements of an input that has one for each axis of something."""
        x = self.ranked(index, 1)
        if isinstance(length := x.dim(0), int):
            limit_rank(length, source=index)
        return dims_of(x)

    def tolerate(self, failure: Failure, result: Tensor, effect: str) -> Tensor:
        """A mistake that LiteRT takes, giving `result`. It is a warning, unless the output's operand says otherwise."""
        declared = self.context.recorded(0)
        if declared and declared.shape and shapes_differ(result.shape, declared.shape):
            raise failure
        failure.message += f"; {effect}"
        self.context.report(failure.as_warning())
        return result

    def expect_one_type(self, *indices: int) -> None:
        """A warning only: the chefs cook such a model, and runtimes differ in the mixtures that they take."""
        try:
            same_dtype([self[index] for index in indices], indices)
        except Failure as failure:
            self.context.report(Failure(failure.code, failure.message, input=failure.input, severity="warning"))
