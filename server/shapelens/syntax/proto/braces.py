"""Finds where a closing brace is missing, or which one is extra, by what fits the schema and the indentation."""

from __future__ import annotations

from typing import NamedTuple

from shapelens.syntax.proto.items import Item, Kind
from shapelens.syntax.proto.schema import MessageType

_MISFIT = 3  # a field in the wrong message weighs as much as three badly indented lines
_CLUES = 3


class Oddity(NamedTuple):
    position: int
    weight: int


class _Level:
    def __init__(self, owner: MessageType, indent: int) -> None:
        self.owner = owner
        self.indent = indent
        self.child_indent: int | None = None
        self.names: set[str] = set()

    def misfit(self, item: Item, outer: MessageType) -> int:
        if not item.name:
            return 0
        is_message = item.kind is Kind.OPEN
        if self.owner.holds(item.name, is_message):
            again = item.name in self.names and not self.owner.fields[item.name].repeated
            self.names.add(item.name)
            return _MISFIT * again
        return int(outer.holds(item.name, is_message)) if self.owner.lenient else _MISFIT

    def misaligned(self, item: Item) -> bool:
        if item.indent is None:
            return False
        if item.kind is Kind.CLOSE:
            return item.indent != self.indent
        if self.child_indent is None and item.indent > self.indent:
            self.child_indent = item.indent
        return item.indent != self.child_indent


def oddities(items: list[Item], owner: MessageType) -> list[Oddity]:
    """The items that look out of place when the braces are taken as they stand."""
    line_indent = items[0].indent or 0
    stack = [_Level(owner, line_indent - 1)]
    found = []
    for index, item in enumerate(items):
        level = stack[-1]
        if item.indent is not None:
            line_indent = item.indent
        if item.kind is not Kind.CLOSE:
            weight = level.misfit(item, stack[max(0, len(stack) - 2)].owner) + level.misaligned(item)
        elif len(stack) > 1:
            weight = stack.pop().misaligned(item)
        else:
            weight = item.indent is not None and item.indent > level.indent
        if item.kind is Kind.OPEN:
            in_list = index and not item.name and not item.parse_error
            stack.append(_Level(level.owner if in_list else level.owner.inner(item.name), line_indent))
        if weight:
            found.append(Oddity(index, weight))
    return found


def cost(items: list[Item], owner: MessageType) -> int:
    return sum(oddity.weight for oddity in oddities(items, owner))


def with_closing(items: list[Item], owner: MessageType) -> list[Item]:
    """The items with one more closing, where it fits best; in doubt, as late as can be."""

    def inserted(index: int) -> list[Item]:
        return [*items[:index], missing_closing(items[index - 1].end), *items[index:]]

    places = {len(items)} | {index - back for index in _clues(items, owner) for back in (0, 1) if index > back}
    return min(map(inserted, sorted(places, reverse=True)), key=lambda mended: cost(mended, owner))


def extra_closing(items: list[Item], owner: MessageType) -> int:
    """The index of the closing that is best left out; in doubt, the last."""
    closings = [index for index, item in enumerate(items) if item.kind is Kind.CLOSE and item.bracket != "]"]
    suspects = {len(items) - 1}
    for clue in _clues(items, owner):
        suspects.update([index for index in closings if index <= clue][-_CLUES:])
    return min(sorted(suspects, reverse=True), key=lambda index: cost(items[:index] + items[index + 1 :], owner))


def missing_closing(pos: int) -> Item:
    return Item(Kind.CLOSE, pos, pos)


def _clues(items: list[Item], owner: MessageType) -> list[int]:
    """The first few oddities of each kind, and the last; trying every place would take quadratic time."""
    found = oddities(items, owner)
    misfits = [oddity for oddity in found if oddity.weight >= _MISFIT]
    return [oddity.position for kind in (found, misfits) for oddity in kind[: 2 * _CLUES] + kind[-_CLUES:]]
