"""Which attribute spells each part of a window."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from shapelens.graph.model import Mark

_SPELLINGS = {
    "kernel": ("kernel_shape", "block_shape"),
    "stride": ("strides",),
    "dilation": ("dilations",),
    "pad": ("pads", "auto_pad"),
}


def with_roles(marks: Iterable[Mark]) -> Iterator[Mark]:
    """A node's marks, and those of its window's attributes again under the names that shared rules use."""
    attributes = {}
    for mark in marks:
        yield mark
        if mark.kind == "attribute":
            attributes[mark.key] = mark
    for role, names in _SPELLINGS.items():
        name = next((name for name in names if name in attributes), None)
        if name and role not in attributes:
            yield Mark("attribute", role, attributes[name].place)
