"""From the input shapes that a user asks for to the old and the new shapes of every input."""

from __future__ import annotations

from collections.abc import Mapping

from shapelens.config.layers import options_from_json
from shapelens.config.options import InputShape, Options
from shapelens.engine.analysis import Analysis
from shapelens.engine.snapshot import Snapshot
from shapelens.repair.freeing.thawing import frozen_sizes
from shapelens.repair.trial import finish
from shapelens.resizing.resize import Shapes, declared_shapes
from shapelens.resizing.writing import bound
from shapelens.shapes.dims import Dim, Expr, symbol, symbols
from shapelens.shapes.tensor import Shape, show_shape
from shapelens.sizes.inputs import inputs_of
from shapelens.syntax.usage import UsageError


def requested(analysis: Analysis, layer: dict[str, list[str]]) -> tuple[Snapshot, Shapes, Shapes]:
    """What `resize` takes, for the `inputs` and `dims` of a call. It reconfigures the analysis. Raises UsageError."""
    # Only the shapes that are asked for here count, whatever shapelens.yaml tries.
    plain = Options(
        phase=analysis.options.phase, dialect=analysis.options.dialect, operators=analysis.options.operators
    )
    asked = options_from_json(layer, plain)
    analysis.configure(asked)
    if problems := analysis.settle().usage_errors:
        raise UsageError("; ".join(problems))
    given = Snapshot(analysis).given
    analysis.configure(plain)
    snapshot = Snapshot(analysis.settle())
    for name, x in inputs_of(snapshot).items():
        if name in given and given[name].dtype not in (None, x.dtype):
            raise UsageError(f"'{name}' is {x.dtype}, and resize changes no type")
    return snapshot, *old_and_new(declared_shapes(snapshot), given, finish(frozen_sizes(snapshot)))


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
