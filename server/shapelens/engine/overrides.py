"""Binds the input shapes that the user asks for to a graph's tensors."""

from __future__ import annotations

from shapelens.config.options import InputShape
from shapelens.engine.cell import Cell
from shapelens.engine.scope import Scope
from shapelens.graph.model import Role
from shapelens.syntax.spelling import closest

MAX_LISTED = 20


def graph_inputs(scope: Scope) -> dict[str, tuple[Cell, int]]:
    """A graph's inputs in file order, without those that a constant gives a default."""
    return {
        name: (cell, output)
        for cell in sorted(scope.inputs)
        for output, name in enumerate(cell.node.outputs)
        if name and all(writer.node.role is not Role.CONSTANT for writer in scope.wiring.writers[name])
    }


def bind(scope: Scope) -> tuple[dict[str, InputShape], list[str]]:
    """The overrides by tensor name, and what is wrong with those that cannot be bound."""
    given = scope.environment.options.inputs
    if not given:
        return {}, []
    names = sorted(graph_inputs(scope))
    listed = ", ".join([*(f"'{name}'" for name in names[:MAX_LISTED]), *["..."] * (len(names) > MAX_LISTED)])
    known = f"the graph's inputs are {listed}" if names else "the graph has no inputs"
    positional = [shape for shape in given if shape.name is None]
    bound, problems = {}, []
    if len(positional) == len(names):
        bound = dict(zip(names, positional, strict=True))
    elif positional:
        problems.append(f"input shapes without names must number {len(names)}, not {len(positional)}; {known}")
    for shape in given:
        if shape.name is None:
            continue
        if any(scope.output_named(cell.node, shape.name) is not None for cell in writers_of(scope, shape.name)):
            bound[shape.name] = shape
        else:
            near = closest(shape.name, names)
            hint = f" (did you mean '{near}'?)" if near else ""
            problems.append(f"there is no input named '{shape.name}'{hint}; {known}")
    return bound, problems


def writers_of(scope: Scope, name: str) -> list[Cell]:
    """The cells that may define a name, with or without a port."""
    writers = scope.wiring.writers
    return [*writers.get(name, ()), *writers.get(name.rpartition(":")[0], ())]
