"""Follows a dim or a rank back through the graph. Tensors hold no history, so each rule is run again on symbols."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from shapelens.engine.cell import Cell
from shapelens.engine.scope import Scope
from shapelens.graph.model import Role
from shapelens.shapes.dims import Dim, Expr, symbol, symbols
from shapelens.shapes.tensor import Tensor

MAX_STEPS = 600


class Thread(NamedTuple):
    """One dim of a cell's output, or one of its known elements."""

    cell: Cell
    output: int
    axis: int
    element: bool = False

    @property
    def size(self) -> Dim:
        return _read(self.cell.state.output(self.output), self)


class Step(NamedTuple):
    thread: Thread
    made_from: list[Thread]
    sides: frozenset[int]  # which of the dims that were asked about it leads to

    @property
    def turns(self) -> bool:
        """Whether a size arises here, rather than passing through."""
        size = self.thread.size
        return not self.thread.element and size is not None and all(source.size != size for source in self.made_from)


def _read(tensor: Tensor, thread: Thread) -> Dim:
    if not thread.element:
        return tensor.dim(thread.axis)
    value = tensor.value[thread.axis] if tensor.value and thread.axis < len(tensor.value) else None
    return value if isinstance(value, int | Expr) else None


def entering(cell: Cell, input: int, axis: int) -> Thread | None:
    link = cell.links[input] if input < len(cell.links) else None
    rank = link[0].state.output(link[1]).rank if link else None
    return Thread(*link, axis % rank) if link and rank else None


def sources(scope: Scope, thread: Thread) -> list[Thread]:
    """The dims and elements of a node's inputs that a dim of its output is made from. Constants end the way."""
    cell = thread.cell
    for element in (False, True):
        inputs = list(cell.state.inputs)
        named: dict[str, Thread] = {}
        for index, (tensor, link) in enumerate(zip(inputs, cell.links, strict=False)):
            parts = tensor and (tensor.value if element else tensor.shape)
            if tensor and parts and link and link[0].node.role is not Role.CONSTANT:
                names = [f"traced_{index}_{axis}" for axis in range(len(parts))]
                named.update((name, Thread(*link, axis, element)) for axis, name in enumerate(names))
                marked = tuple(map(symbol, names))
                inputs[index] = tensor._replace(value=marked) if element else _with_dims(tensor, marked)
        outputs = scope.suppose(cell, tuple(inputs)).outputs if named else ()
        used = symbols(_read(outputs[thread.output], thread)) if thread.output < len(outputs) else ()
        if used:
            return [source for name, source in named.items() if name in used]
    return []


def _with_dims(tensor: Tensor, dims: tuple[Dim, ...]) -> Tensor:
    return tensor._replace(shape=dims, value=None, strides=None)


def history(scope: Scope, starts: Sequence[Thread]) -> Iterator[Step]:
    """The threads that lead to some dims, latest first. For several dims it ends where their ways have parted."""
    reached: dict[Thread, set[int]] = {}
    for side, start in enumerate(starts):
        reached.setdefault(start, set()).add(side)
    waiting = list(reached)
    for _ in range(MAX_STEPS):
        if not waiting or (len(starts) > 1 and all(len(reached[thread]) > 1 for thread in waiting)):
            return
        thread = max(waiting, key=lambda thread: thread.cell.level)
        waiting.remove(thread)
        made_from = sources(scope, thread)
        for source in made_from:
            if source not in reached:
                waiting.append(source)
            reached.setdefault(source, set()).update(reached[thread])
        yield Step(thread, made_from, frozenset(reached[thread]))


def same_rank(cell: Cell, output: int) -> Iterator[tuple[Cell, int]]:
    """An output, then the outputs before it that hand its rank on. A constant counts where no other input does."""
    rank = cell.state.output(output).rank
    for _ in range(MAX_STEPS):
        yield cell, output
        alike = [link for link in cell.links if link and link[0].state.output(link[1]).rank == rank]
        earlier = [link for link in alike if link[0].level < cell.level]
        if not earlier:
            return
        cell, output = min(earlier, key=lambda link: link[0].node.role is Role.CONSTANT)
