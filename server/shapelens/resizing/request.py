"""From the input shapes that a user asks for to the old and the new shapes of every input."""

from __future__ import annotations

from collections.abc import Mapping

from shapelens.config.options import InputShape
from shapelens.resizing.resize import Shapes
from shapelens.resizing.writing import bound
from shapelens.shapes.dims import Dim, Expr, symbol, symbols
from shapelens.shapes.tensor import Shape, show_shape
from shapelens.syntax.usage import UsageError


def old_and_new(declared: Shapes, given: Mapping[str, InputShape], frozen: Mapping[str, int]) -> tuple[Shapes, Shapes]:
    """A symbol that is truly free needs no change when it is pinned or renamed, so its old size is its new one.

    It is pinned in the inputs that were not named too. `frozen` has the sizes of the other symbols.
    """
    asked = {name: _asked(name, declared.get(name), x) for name, x in given.items()}
    bindings: dict[str, Dim] = {}
    for name, shape in asked.items():
        for was, dim in zip(declared.get(name, shape), shape, strict=True):
            bindings |= {each: dim for each in symbols(was) if symbol(each) == was and each not in bindings}
    new = {name: bound(shape, bindings) for name, shape in declared.items()} | asked
    old = {
        name: tuple(
            dim if was is None or isinstance(was, Expr) else was
            for was, dim in zip(bound(declared.get(name, shape), frozen), shape, strict=True)
        )
        for name, shape in new.items()
    }
    return old, new


def _asked(name: str, declared: Shape | None, given: InputShape) -> Shape:
    """A `?` leaves a free dim as it is, and gives a fixed one a name."""
    if given.computed:
        raise UsageError(f"'{name}' is no input of the graph, so it cannot be resized")
    if declared is not None and len(declared) != len(given.shape):
        raise UsageError(
            f"'{name}' is {show_shape(declared)}, so it needs {len(declared)} dims, not {len(given.shape)}"
        )
    if 0 in given.shape:
        raise UsageError(f"'{name}' needs sizes of at least 1, not {show_shape(given.shape)}")
    return tuple(
        dim if dim is not None else was if isinstance(was, Expr) else symbol(f"{name}_{axis}" if axis else "batch")
        for axis, (was, dim) in enumerate(zip(declared or given.shape, given.shape, strict=True))
    )
