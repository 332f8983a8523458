"""Parses again a few fields deep inside a block, so that an edit in a long function does not cost all of it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from shapelens.syntax.document import Document
from shapelens.syntax.tree import At, Field
from shapelens.text.buffer import Buffer


class Patch(NamedTuple):
    """What would become of a block. Offsets count from its start."""

    fields: list[At]  # in place of the old ones
    end: int  # of the old ones; what stood here or later moves
    growth: int
    around: dict[At, At]  # each field that holds them, as it was and as it becomes
    root: Field


def patch(document: Document, buffer: Buffer, old: Sequence[At], lead: bool, trail: bool) -> Patch | None:
    """`old` are siblings, inside which `buffer` differs from the document. None unless their new text is faultless.

    With `lead` the first, and with `trail` the last, lies outside the edit. It must come out as it was, and is kept.
    """
    block, growth = old[0].block, len(buffer) - len(document.buffer)
    start, end = old[0].start, old[-1].place.end
    assert block.field is not None
    holders = [At(block, block.field, block.field_start)]
    while True:
        _, holder, base = holders[-1]
        index = holder.index_at(start - base)
        if index < 0 or holder.is_list:
            return None
        child = At(block, holder.children[index], base + holder.offsets[index])
        if child == old[0]:
            break
        holders.append(child)
    stop = index + len(old)
    if stop > len(holder.children) or base + holder.offsets[stop - 1] != old[-1].start:
        return None
    origin = document.start(block)
    text = buffer.slice(origin + start, origin + end + growth)
    found = document.syntax.fields(text, (*block.path, *(at.field.name for at in holders)))
    if not found or found[0][1] != 0 or found[-1][1] + found[-1][0].size != len(text):
        return None
    new = [At(block, field, start + offset) for field, offset in found]
    if len(new) < lead + trail:
        return None
    for side in [0] * lead + [-1] * trail:
        if new[side].field.size != old[side].field.size:
            return None
        new[side] = new[side]._replace(field=old[side].field)
    fields = new[lead : len(new) - trail]
    around, count = {}, len(old)
    for at in reversed(holders):
        around[at] = _replaced(at, at.field.index_at(start - at.start), count, new, growth)
        new, count = [around[at]], 1
    return Patch(fields, old[-1].start if trail else end, growth, around, new[0].field)


def _replaced(holder: At, index: int, count: int, new: Sequence[At], growth: int) -> At:
    field, stop = holder.field, index + count
    children, offsets = list(field.children), list(field.offsets)
    children[index:stop] = [at.field for at in new]
    if growth:
        offsets[stop:] = [offset + growth for offset in offsets[stop:]]
    offsets[index:stop] = [at.start - holder.start for at in new]
    return holder._replace(field=Field(field.name, field.size + growth, field.value_start, None, children, offsets))
