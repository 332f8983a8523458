"""Where a block stands: the top of the file or a container, and what the schema expects there."""

from __future__ import annotations

import re
from collections.abc import Sequence

from shapelens.syntax.proto.items import Item, Kind, read_item
from shapelens.syntax.proto.schema import MessageType
from shapelens.syntax.proto.tokens import past_separator, skip


class Scope:
    def __init__(self, owner: MessageType, starts: frozenset[str], outer: Scope | None = None) -> None:
        self.owner = owner
        self.starts = starts
        self.outer = outer
        self.own_starts = frozenset(name for name in starts if owner.holds(name, True) or not owner.fields)

    def levels_left_open(self, name: str, open_types: Sequence[MessageType], dedented: bool) -> int:
        """How many of a block's open messages must lack their closing, for `name {` to stand here.

        `dedented` says that it begins a line, no deeper than the block does: the only clue in an unchecked message.
        """
        innermost = open_types[-1]
        if name not in self.starts or innermost.holds(name, True) or (innermost.lenient and not dedented):
            return 0
        for count, owner in enumerate(reversed(open_types)):
            if owner.holds(name, True):
                return count
        known = name in self.own_starts or (self.outer is not None and name in self.outer.own_starts)
        return len(open_types) if known else 0

    def is_left_at(self, item: Item) -> bool:
        """Whether this is a container that should have been closed before the item."""
        if self.outer is None:
            return False
        belongs_outside = item.name in self.outer.own_starts and item.name not in self.own_starts
        return item.kind is Kind.END or (item.kind is Kind.OPEN and belongs_outside)

    def is_stray(self, text: str, closing: Item, patient: bool = False) -> bool:
        """Whether a closing brace closes nothing, for the container goes on after it."""
        return self.outer is None or self.goes_on(text, closing.end, patient)

    def goes_on(self, text: str, end: int, patient: bool) -> bool:
        """Whether a block that can only stand here comes next. A `patient` look goes past one scalar field."""
        item = self.item_after(text, end)
        if patient and item.kind is Kind.LEAF and not item.parse_error:
            item = self.item_after(text, item.end)
        fits_outside = self.outer is not None and item.name in self.outer.own_starts
        return item.kind is Kind.OPEN and item.name in self.own_starts and not fits_outside

    def item_after(self, text: str, end: int) -> Item:
        return read_item(text, skip(text, past_separator(text, end)), self.owner)

    def next_start(self, text: str, pos: int, indent: int) -> int:
        """The end of the last line before one that begins a block; else the end of the text."""
        names = "|".join(map(re.escape, sorted(self.starts)))
        pattern = re.compile(rf"[\r\n][ \t]{{0,{indent}}}(?:{names}) *:? *[{{<]")
        match = pattern.search(text, pos) if names else None
        return match.start() if match else len(text)
