"""Which nodes are not drawn, but folded into those that use them."""

from __future__ import annotations

from collections.abc import Container, Sequence

from shapelens.engine.site import Site
from shapelens.graph.model import Role
from shapelens.ide.graph_view import is_hidden
from shapelens.shapes.dtypes import is_float
from shapelens.shapes.tensor import MAX_ELEMENTS, Tensor


def hosts(sites: Sequence[Site], kept: Container[Site]) -> dict[Site, Site | None]:
    """For each constant and each step of shape arithmetic, the first drawn node that it leads to, if there is one.

    `sites` follow the flow of data.
    """
    folded: dict[Site, Site | None] = {}
    for site in sites:
        if site not in kept and (is_hidden(site) or _is_arithmetic(site, folded)):
            folded[site] = None
    for site in reversed(folded):
        users = (folded.get(user, user) for user in site.dependents())
        folded[site] = min(filter(None, users), key=lambda user: (user.level, user.order), default=None)
    return folded


def _is_arithmetic(site: Site, folded: Container[Site]) -> bool:
    """By its outputs with their guesses, so that an error upstream does not unfold the rest of the graph."""
    users = site.dependents()
    if site.node.role is not Role.OPERATOR or site.node.bodies or not site.outputs or not users:
        return False
    if any(user.node.role is Role.OUTPUT for user in users):
        return False
    values = [output.value for output in site.outputs]
    if all(value is not None and None not in value for value in values):
        return True
    producers = site.producers()
    # A shape may have unknown dims. Data joined to a constant is partly known too, but has two sources.
    is_shape = len(producers) == 1 and None not in values
    is_derived = bool(producers) and all(source in folded for source in producers)
    return (is_shape or is_derived) and all(map(_is_list, site.outputs))


def _is_list(tensor: Tensor) -> bool:
    """Of a few integers, though they are not known."""
    size = tensor.size
    return isinstance(size, int) and size <= MAX_ELEMENTS and tensor.dtype is not None and not is_float(tensor.dtype)
