"""The shapes that a graph's inputs get for a proof."""

from __future__ import annotations

from collections.abc import Mapping

from shapelens.engine.snapshot import Snapshot
from shapelens.shapes.dims import Dim, Expr, is_known, symbol, symbols
from shapelens.shapes.expr import lone_atom
from shapelens.shapes.layout import axis_word
from shapelens.shapes.symbols import distinct_names
from shapelens.shapes.tensor import Shape, Tensor


def inputs_of(snapshot: Snapshot) -> dict[str, Tensor]:
    """With the shapes that the user gave, if any."""
    return {name: port.site.output(port.output) for name, port in snapshot.main.named_inputs().items()}


def is_free(inputs: Mapping[str, Tensor]) -> bool:
    return any(isinstance(dim, Expr) and is_known(dim) for x in inputs.values() for dim in x.shape or ())


def symbol_name(dim: Dim) -> str | None:
    """The name of a dim that is one symbol."""
    atom = lone_atom(dim) if isinstance(dim, Expr) and is_known(dim) else None
    return atom.name if atom and atom.kind == "symbol" else None


def shapes_of(inputs: Mapping[str, Tensor]) -> dict[str, Shape]:
    return {name: x.shape for name, x in inputs.items() if x.shape is not None}


def all_free(inputs: Mapping[str, Tensor]) -> dict[str, Shape]:
    """A symbol for every dim that has none: its axis's word if there is one input, else its input's name and axis."""
    ranked = {name: x for name, x in inputs.items() if x.shape is not None}
    taken = {name for x in ranked.values() for dim in x.shape or () for name in symbols(dim)}

    def wanted(name: str, axis: int) -> str:
        word = axis_word(ranked[name], axis)
        return f"{name}_{axis}" if " " in word else word if len(ranked) == 1 else f"{name}_{word}"

    names = distinct_names((wanted(name, axis) for name, x in ranked.items() for axis in range(x.rank or 0)), taken)

    def free(name: str, axis: int, dim: Dim) -> Dim:
        return dim if isinstance(dim, Expr) and is_known(dim) else symbol(names[wanted(name, axis)])

    return {name: tuple(free(name, *pair) for pair in enumerate(x.shape or ())) for name, x in ranked.items()}
