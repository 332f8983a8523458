"""Flows for a dialect whose changes are plain lists, told by the uses that its rules note."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

from shapelens.graph.dialect import Dialect
from shapelens.graph.flows import (
    Change,
    Entry,
    Flow,
    Flows,
    NewList,
    Regrouped,
    Sized,
    aligned,
    permuted,
    reduced,
    windowed,
)
from shapelens.graph.site import Site, inputs_of
from shapelens.graph.uses import DimsKind, DimsUse, PadUse, WindowUse
from shapelens.shapes.lists import whole
from shapelens.shapes.values import ints
from shapelens.syntax.tree import Edit

Teller: TypeAlias = Callable[[Site], Flow | None]


class FlowTable(Flows):
    """Each key of `tellers` holds the names of some operators, with spaces between them."""

    def __init__(self, dialect: Dialect, tellers: Mapping[str, Teller], open_dim: int | None = None) -> None:
        self.open_dim = open_dim
        self._dialect = dialect
        self._tellers = {name: teller for names, teller in tellers.items() for name in names.split()}

    def flow(self, site: Site) -> Flow | None:
        teller = self._tellers.get(site.node.op)
        ranked = (
            site.inputs and site.outputs and all(not x or x.rank is not None for x in (*site.inputs, site.outputs[0]))
        )
        return teller(site) if teller and ranked else None

    def write(self, site: Site, changes: Sequence[tuple[Change, Sequence[Entry]]]) -> Sequence[Edit] | None:
        edits: list[Edit] = []
        for change, _ in changes:
            uses = [use for use in site.uses if isinstance(use, DimsUse)]
            use = next((use for use in uses if isinstance(change, NewList) and use.operand == change.operand), None)
            rewrite = self._dialect.write(site, use, change.dims) if use and whole(change.dims) else None
            if rewrite is None:
                return None
            edits += rewrite.edits
        return edits


def rank_of(site: Site) -> int:
    return inputs_of(site, 1)[0].rank or 0


def listed(site: Site, index: int) -> tuple[int, ...] | None:
    return ints(inputs_of(site, index + 1)[index])


def _dims_use(site: Site, kind: DimsKind) -> DimsUse | None:
    return next((use for use in site.uses if isinstance(use, DimsUse) and use.kind == kind), None)


def unary(site: Site) -> Flow:
    return aligned(site, [0])


def along_last(site: Site) -> Flow:
    return aligned(site, [0])._replace(mixed=[rank_of(site) - 1])


def by_window(site: Site) -> Flow | None:
    """The batch is first. Any other axis that no window slides along is the weights' to fix."""
    use = next((use for use in site.uses if isinstance(use, WindowUse)), None)
    if use is None or use.input or 0 in use.axes:
        return None
    return windowed(site, use.axes, None)._replace(rigid=[i for i in range(1, rank_of(site)) if i not in use.axes])


def by_pads(site: Site) -> Flow | None:
    use = next((use for use in site.uses if isinstance(use, PadUse)), None)
    return use and windowed(site, [axis for axis, pair in enumerate(use.pads) if pair != (0, 0)], None)


def by_target(site: Site, *, zero_copies: bool = False) -> Flow | None:
    use = _dims_use(site, "reshape")
    return use and Regrouped(use.operand, use.dims, zero_copies)


def by_image_size(site: Site) -> Flow | None:
    """The height and width of an NHWC image."""
    use = _dims_use(site, "size")
    return Sized("interpolate", use.operand, use.dims, (1, 2)) if use and use.operand and len(use.dims) == 2 else None


def by_listed_order(site: Site) -> Flow | None:
    order = listed(site, 1)
    return permuted([axis % len(order) for axis in order]) if order else None


def by_listed_axes(site: Site) -> Flow | None:
    axes = listed(site, 1)
    return None if axes is None else reduced(site, axes)


def regrouped(site: Site) -> Flow:
    """The rule alone says which dims the elements get."""
    return Regrouped()
