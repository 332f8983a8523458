"""What a fix may change in a graph's nodes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from shapelens.engine.bugs import apology, log_bug
from shapelens.engine.places import node_place
from shapelens.engine.site import Site
from shapelens.engine.snapshot import Finding, Snapshot
from shapelens.graph.diagnostic import Diagnostic
from shapelens.graph.rewrite import Rewrite
from shapelens.graph.uses import Adjustable, WindowUse
from shapelens.shapes.layout import axis_word
from shapelens.shapes.tensor import UNKNOWN, Shape, Tensor
from shapelens.shapes.window import Window


def complete(window: Window, rank: int) -> Window:
    """The window with an entry for every axis, so that equal windows compare equal."""

    def filled(numbers: tuple[Any, ...], default: object) -> tuple[Any, ...]:
        return (*numbers, *[default] * rank)[:rank]

    return window._replace(
        kernel=filled(window.kernel, None),
        stride=filled(window.stride, 1),
        dilation=filled(window.dilation, 1),
        pads=filled(window.pads if window.padding == "explicit" else (), (0, 0)),
        output_padding=filled(window.output_padding, 0) if window.transposed else (),
    )


def window_input(inputs: Sequence[Tensor | None], use: WindowUse) -> Tensor | None:
    """What a window slides over. A node that is being typed may lack it."""
    return inputs[use.input] if use.input < len(inputs) else None


def input_sizes(site: Site, use: WindowUse) -> Shape:
    tensor = window_input(site.inputs, use)
    return tuple(tensor.dim(axis) if tensor else None for axis in use.axes)


def window_word(site: Site, use: WindowUse, i: int) -> str:
    """What to call a window's axis. A graph input often has no layout, but the window's output does."""
    around = (*site.outputs[:1], window_input(site.inputs, use))
    tensors = [tensor for tensor in around if tensor and tensor.layout]
    return axis_word(tensors[0] if tensors else UNKNOWN, use.axes[i])


class Survey:
    def __init__(self, snapshot: Snapshot) -> None:
        self._dialect = snapshot.dialect
        self._by_outcome: dict[int, tuple[Adjustable, ...]] = {}
        self.bugs: dict[str, Finding] = {}  # one for each message

    def uses(self, site: Site) -> tuple[Adjustable, ...]:
        key = site.likeness
        if key not in self._by_outcome:
            self._by_outcome[key] = tuple([_completed(use) for use in site.uses if isinstance(use, Adjustable)])
        return self._by_outcome[key]

    def window(self, site: Site) -> WindowUse | None:
        return next((use for use in self.uses(site) if isinstance(use, WindowUse)), None)

    def write(self, site: Site, use: Adjustable, value: Any) -> Rewrite | None:
        """The edits that give a use of this node a value."""
        noted = (one for one in site.uses if isinstance(one, type(use)) and _completed(one) == use)
        try:
            return self._dialect.write(site, next(noted, use), value)
        except Exception as error:  # a bug in a dialect costs one fix
            self._report(site, f"write a fix for this {site.node.op}", error)
            return None

    def _report(self, site: Site, task: str, error: Exception) -> None:
        log_bug(f"trying to {task}")
        message, place = apology(task, error), node_place(self._dialect, site.node)
        diagnostic = Diagnostic("internal-error", "information", message, place, site.node.label)
        self.bugs.setdefault(message, Finding(diagnostic, site))


def _completed(use: Adjustable) -> Adjustable:
    if isinstance(use, WindowUse):
        return use._replace(window=complete(use.window, len(use.axes)))
    return use
