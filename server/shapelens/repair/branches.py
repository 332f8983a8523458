"""Finds a pool and a convolution that meet at a join, and would disagree at another input size."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from shapelens.engine.site import Site
from shapelens.graph.model import Role
from shapelens.graph.uses import WindowUse
from shapelens.repair.survey import Survey, input_sizes
from shapelens.shapes.dims import Dim
from shapelens.shapes.tensor import Shape
from shapelens.shapes.window import Window, output_size

_BRANCH = 12  # nodes between a window and its join


class Parting(NamedTuple):
    size: int
    ours: Dim
    theirs: Dim


def rival(survey: Survey, site: Site, pool: WindowUse) -> tuple[Site, Window, Parting] | None:
    sizes = input_sizes(site, pool)
    for other, use in _rivals(survey, site):
        comparable = use.learned and use.window.stride == pool.window.stride
        if comparable and input_sizes(other, use) == sizes and (found := parting(pool.window, use.window, sizes)):
            return other, use.window, found
    return None


def parting(ours: Window, theirs: Window, sizes: Shape) -> Parting | None:
    """The next size at which two windows that agree now give different outputs."""
    size = sizes[0] if sizes else None
    if not isinstance(size, int) or output_size(ours, 0, size) != output_size(theirs, 0, size):
        return None
    results = (Parting(n, output_size(ours, 0, n), output_size(theirs, 0, n)) for n in range(size + 1, size + 9))
    return next((result for result in results if result.ours != result.theirs), None)


def _rivals(survey: Survey, site: Site) -> Iterator[tuple[Site, WindowUse]]:
    """The last strided window on each other branch of the join that a node leads to."""
    for _ in range(_BRANCH):
        if len(readers := site.dependents()) != 1:
            return
        previous, site = site, readers[0]
        branches = [source for source in site.producers() if source.node.role is Role.OPERATOR and source != previous]
        for branch in branches:
            yield from _last_strided(survey, branch)
        if branches:
            return


def _last_strided(survey: Survey, site: Site) -> Iterator[tuple[Site, WindowUse]]:
    for _ in range(_BRANCH):
        use = survey.window(site)
        if use and max(use.window.stride, default=1) > 1:
            yield site, use
            return
        if not site.producers():
            return
        site = site.producers()[0]
