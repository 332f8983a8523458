"""Binds the input shapes and the sizes of symbols that the user asks for to a graph's tensors."""

from __future__ import annotations

from shapelens.config.options import InputShape, show_binding
from shapelens.engine.cell import Cell
from shapelens.engine.scope import Scope
from shapelens.graph.model import Role
from shapelens.shapes.dims import evaluate, symbols
from shapelens.shapes.notation import identifier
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


def bind(scope: Scope) -> tuple[dict[str, InputShape], dict[str, str]]:
    """The overrides by tensor name, and what is wrong with each shape or size that cannot be bound, by its text."""
    options = scope.environment.options
    if not options.inputs and not options.dims:
        return {}, {}
    inputs = graph_inputs(scope)
    names = sorted(inputs)
    known = f"the graph's inputs are {_listed(names)}" if names else "the graph has no inputs"
    positional = [shape for shape in options.inputs if shape.name is None]
    bound, problems, strays = {}, {}, []
    if len(positional) == len(names):
        bound = dict(zip(names, positional, strict=True))
    else:
        problem = f"input shapes without names must number {len(names)}, not {len(positional)}; {known}"
        problems = dict.fromkeys(map(str, positional), problem)
    for shape in options.inputs:
        if shape.name is None:
            continue
        nodes = [cell.node for cell in writers_of(scope, shape.name)]
        if roles := [node.role for node in nodes if scope.output_named(node, shape.name) is not None]:
            bound[shape.name] = shape._replace(computed=Role.INPUT not in roles)
        else:
            strays.append((shape.name, shape))
    if not strays and not options.dims:
        return bound, problems
    declared = _declared(scope, inputs)
    free = {name for x in (*declared.values(), *bound.values()) for dim in x.shape for name in symbols(dim)}
    sizes = dict(options.dims)
    for name, size in options.dims:
        if name not in free:
            has = f"the inputs' symbols are {_listed(sorted(free))}" if free else "the inputs have no symbols"
            hint = _hint(name, sorted(free))
            problems[show_binding(name, size)] = f"no input has a dim named '{name}'{hint}; {has}"
    for name, shape in strays:
        if identifier(name) in free and len(shape.shape) == 1 and isinstance(shape.shape[0], int) and not shape.dtype:
            sizes[identifier(name)] = shape.shape[0]
        else:
            hint = _hint(name, [*names, *sorted(free)] if len(shape.shape) == 1 else names)
            problems[str(shape)] = f"there is no input named '{name}'{hint}; {known}"
    for name, x in (declared | bound).items():
        if any(not symbols(dim).isdisjoint(sizes) for dim in x.shape):
            bound[name] = x._replace(shape=tuple(evaluate(dim, sizes) for dim in x.shape), symbolic=x.shape)
    return bound, problems


def _declared(scope: Scope, inputs: dict[str, tuple[Cell, int]]) -> dict[str, InputShape]:
    """The shapes that the file gives its inputs."""
    found = {}
    for name, (cell, output) in inputs.items():
        outputs = scope.suppose(cell, (None,) * len(cell.names)).outputs
        if output < len(outputs) and (shape := outputs[output].shape) is not None:
            found[name] = InputShape(name, shape)
    return found


def _hint(name: str, names: list[str]) -> str:
    near = closest(name, names)
    return f" (did you mean '{near}'?)" if near else ""


def _listed(names: list[str]) -> str:
    return ", ".join([*(f"'{name}'" for name in names[:MAX_LISTED]), *["..."] * (len(names) > MAX_LISTED)])


def writers_of(scope: Scope, name: str) -> list[Cell]:
    """The cells that may define a name, with or without a port."""
    writers = scope.wiring.writers
    return [*writers.get(name, ()), *writers.get(name.rpartition(":")[0], ())]
