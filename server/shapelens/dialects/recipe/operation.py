"""What a rule sees of its operation."""

from __future__ import annotations

from typing import Any

from shapelens.dialects.recipe.catalog import OPERATORS
from shapelens.graph.arguments import Arguments
from shapelens.graph.uses import NumberKind
from shapelens.shapes.checks import limit_rank, same_dtype
from shapelens.shapes.compare import shapes_differ, unequal_shapes
from shapelens.shapes.dims import Dim, show
from shapelens.shapes.failure import OP, Failure, Operand, Side, operand
from shapelens.shapes.requirements import Comparison, is_proving, require, unequal
from shapelens.shapes.tensor import Shape, Tensor, show_shape
from shapelens.shapes.values import dims_of


class Operation(Arguments):
    """`op[1]` is a required input, and its attributes are its options."""

    def __getitem__(self, index: int) -> Tensor:
        tensor = self.given(index)
        if tensor is None:
            raise Failure("invalid-input", f"{OP} needs input {index}, but it is left out", input=index)
        return tensor

    def value(self, name: str) -> Any:
        """The default is the recipe's and not TFLite's."""
        if name in self.node.attrs:
            return self.node.attrs[name]
        field = OPERATORS[self.name].fields.get(name)
        return field and field.default

    def count(self, name: str, actual: int, what: str) -> int:
        """An option that must repeat the number of inputs or outputs."""
        if self.value(name) != actual:
            raise self.invalid(name, f"the number of its {what}, {actual},")
        return actual

    def image(self, index: int = 0) -> Tensor:
        return self.ranked(index, 4)._replace(layout="NHWC")

    def require_size(self, index: int, size: Dim, *, other: Side | None = None, gives: Tensor | None = None) -> None:
        """Checks the number of elements of an input, if it is present. `gives` is the output all the same."""
        x = self.given(index)
        if x is None or not unequal(x.size, size):
            return
        needed = f"{show(size)} element{'s' * (size != 1)} in {operand(index)}"
        reason = f" to match {operand(other.input)}" if other else ""
        message = f"{OP} needs {needed}{reason}, but it is {show_shape(x.shape)}"
        sides = [*([other] if other else []), Side(index, 0 if x.rank == 1 else None)]
        likely = [gives] if gives else []
        raise Failure("shape-mismatch", message, input=index, sides=sides, likely=likely)

    def number(self, source: Operand, kind: NumberKind | None = None, *, least: int | None = None) -> Dim:
        if isinstance(source, int) and unequal(self[source].size, 1):
            self.require_size(source, 1)
        return super().number(source, kind, least=least)

    def vector(self, index: int) -> Shape | None:
        """The elements of an input that has one for each axis of something."""
        x = self.ranked(index, 1)
        if isinstance(length := x.dim(0), int):
            limit_rank(length, source=index)
        return dims_of(x)

    def declared_shape(self) -> Shape | None:
        """That of the first output's operand, if it has dims."""
        return (self.context.recorded(0) or Tensor()).shape or None

    def require_or_tolerate(self, need: Comparison, result: Tensor) -> None:
        """States a need whose breach goes to `tolerate`, and so passes where the result is the declared one."""
        declared = self.declared_shape() if is_proving() else None
        if shapes_differ(result.shape, declared):
            require(need)
        else:
            for dims in zip(result.shape or (), declared or (), strict=False):
                require(need, Comparison("==", *dims))

    def tolerate(self, failure: Failure, result: Tensor, effect: str) -> Tensor:
        """A mistake that LiteRT takes, giving `result`. It is a warning, unless the output's operand says otherwise."""
        if unequal_shapes(result.shape, self.declared_shape()):
            raise failure
        failure.message += f"; {effect}"
        self.warn(failure)
        return result

    def expect_one_type(self, *indices: int) -> None:
        """A warning only: the chefs cook such a model, and runtimes differ in the mixtures that they take."""
        try:
            same_dtype([self[index] for index in indices], indices)
        except Failure as failure:
            self.warn(Failure(failure.code, failure.message, input=failure.input))
