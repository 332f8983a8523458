"""Follows a dim or a rank back through the graph. Tensors hold no history, so each rule is run again on symbols."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from shapelens.engine.site import Site
from shapelens.graph.model import Role
from shapelens.shapes.dims import Dim, Expr, symbol, symbols
from shapelens.shapes.tensor import Tensor

MAX_STEPS = 600


class Thread(NamedTuple):
    """One dim of a node's output, or one of its known elements."""

    site: Site
    output: int
    axis: int
    element: bool = False

    @property
    def size(self) -> Dim:
        return _read(self.site.output(self.output), self)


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


def entering(site: Site, input: int, axis: int) -> Thread | None:
    port = site.origin(input)
    rank = port.site.output(port.output).rank if port else None
    return Thread(*port, axis % rank) if port and rank else None


def sources(thread: Thread, *, constants: bool = False) -> list[Thread]:
    """The dims and elements of a node's inputs that a dim of its output is made from; of constants only if asked."""
    site = thread.site
    origins = site.origins()
    for element in (False, True):
        inputs = list(site.received)
        named: dict[str, Thread] = {}
        for index, (tensor, port) in enumerate(zip(inputs, origins, strict=False)):
            parts = tensor and (tensor.value if element else tensor.shape)
            if tensor and parts and port and (constants or port.site.node.role is not Role.CONSTANT):
                names = [f"traced_{index}_{axis}" for axis in range(len(parts))]
                named.update((name, Thread(*port, axis, element)) for axis, name in enumerate(names))
                marked = tuple(map(symbol, names))
                inputs[index] = tensor._replace(value=marked) if element else _with_dims(tensor, marked)
        outputs = site.suppose(tuple(inputs)).outputs if named else ()
        used = symbols(_read(outputs[thread.output], thread)) if thread.output < len(outputs) else ()
        if used:
            return [source for name, source in named.items() if name in used]
    return []


def _with_dims(tensor: Tensor, dims: tuple[Dim, ...]) -> Tensor:
    return tensor._replace(shape=dims, value=None, strides=None)


def history(starts: Sequence[Thread]) -> Iterator[Step]:
    """The threads that lead to some dims, latest first. For several dims it ends where their ways have parted."""
    reached: dict[Thread, set[int]] = {}
    for side, start in enumerate(starts):
        reached.setdefault(start, set()).add(side)
    waiting = list(reached)
    for _ in range(MAX_STEPS):
        if not waiting or (len(starts) > 1 and all(len(reached[thread]) > 1 for thread in waiting)):
            return
        thread = max(waiting, key=lambda thread: thread.site.level)
        waiting.remove(thread)
        made_from = sources(thread)
        for source in made_from:
            if source not in reached:
                waiting.append(source)
            reached.setdefault(source, set()).update(reached[thread])
        yield Step(thread, made_from, frozenset(reached[thread]))


def same_rank(site: Site, output: int) -> Iterator[tuple[Site, int]]:
    """An output, then the outputs before it that hand its rank on. A constant counts where no other input does."""
    rank = site.output(output).rank
    for _ in range(MAX_STEPS):
        yield site, output
        alike = [port for port in site.origins() if port and port.site.output(port.output).rank == rank]
        earlier = [port for port in alike if port.site.level < site.level]
        if not earlier:
            return
        site, output = min(earlier, key=lambda port: port.site.node.role is Role.CONSTANT)
