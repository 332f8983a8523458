"""Reads a damaged block: finds where it ends, mends its braces and names one parse error.

A block may depend on no more than the next two, so whatever is searched here becomes part of the block.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from shapelens.syntax.proto import braces
from shapelens.syntax.proto.items import Item, Kind, excerpt, read_item
from shapelens.syntax.proto.runs import line_run
from shapelens.syntax.proto.schema import MessageType
from shapelens.syntax.proto.scope import Scope
from shapelens.syntax.proto.tokens import CLOSERS, MAX_NESTING, indent_after, line_end, past_separator, skip
from shapelens.syntax.tree import Field, ParseError

_MOST_ERRORS = 100  # after so many, the rest of a block is skipped
_MOST_PLACED = 4  # further missing closings go at the end
_TOO_DEEP = f"Messages can nest at most {MAX_NESTING} deep"
_WITHIN_NEXT_BLOCK = r"[\s,;]*+(?:\}\s*+)?\w*+\s*+:?\s*+(?:\{[^{}]*+|#.*+)?"


class Reading(NamedTuple):
    """A block, with offsets from the start of the text."""

    end: int
    field: Field | None
    parse_error: ParseError | None


def stray_error(closing: Item) -> ParseError:
    return ParseError(closing.start, closing.end, f"This '{closing.bracket}' closes nothing", replacement="")


def is_stump(item: Item) -> bool:
    """Whether an item is a name with no value at all."""
    return item.field is not None and item.field.raw == "" and item.field.value_start == item.field.size


def as_opening(text: str, stump: Item, indent: int | None, owner: MessageType) -> Item | None:
    """A name without a value as the opening of a message, if what follows looks like its content."""
    if owner.holds(stump.name, False):
        return None
    inner = owner.inner(stump.name)
    following = read_item(text, skip(text, stump.end), inner)
    column = indent_after(text, stump.end, following.start)
    if following.kind is Kind.CLOSE:
        plausible = column is None or column == indent
    elif following.name and not following.parse_error:
        deeper = column is None or (indent is not None and column > indent)
        plausible = deeper or inner.holds(following.name, following.kind is Kind.OPEN)
    else:
        plausible = False
    if not plausible:
        return None
    mended = text[stump.start : stump.end] + " {"
    parse_error = ParseError(stump.start, stump.end, f"Expected '{{' after {excerpt(stump.name)}", replacement=mended)
    return Item(Kind.OPEN, stump.start, stump.end, stump.name, parse_error=parse_error, indent=indent)


class Recovery:
    """The reading of one block, whose text begins at `block_start` and whose first token is at `start`."""

    def __init__(self, text: str, block_start: int, start: int, scope: Scope) -> None:
        self._text = text
        self._scope = scope
        self._start = self._end = start
        self._indent = indent_after(text, block_start, start) or 0
        self._items: list[Item] = []
        self._open: list[tuple[MessageType, str]] = []  # each open message's type and bracket
        self._closed: set[MessageType] = set()
        self._next_block: tuple[int, int] | None = None  # the name that ended a block which was still open
        self._missing = 0
        self._parse_errors = 0
        self._reach = 0
        self._guess: tuple[int, Item] | None = None  # an opening that may be none, and what it would be instead

    def read(self, fault: int | None = None) -> Reading:
        """`fault` is where the fast path gave up, if it did."""
        limit = self._collect()
        if self._items[0].kind is not Kind.OPEN:
            return self._junk_run()
        if limit:
            return Reading(self._scope.next_start(self._text, self._end, self._indent), None, limit)
        if len(self._items) == 1 and (pile := self._pile_of_openings()):
            return pile
        parse_error = None
        if self._missing or self._open:
            self._place_closings(self._missing + len(self._open))
        elif self._scope.is_left_at(self._scope.item_after(self._text, self._end)):
            self._return_containers_closing()
        else:
            parse_error = self._take_spilled_fields()
        field, unclosed, used = _build(self._text, self._items)
        unclosed = unclosed and unclosed._replace(next_block=self._next_block)
        parse_error = (
            next((item.parse_error for item in self._items if item.parse_error), None) or unclosed or parse_error
        )
        if not parse_error and fault is not None:
            parse_error = ParseError(
                fault, min(fault + 1, self._end), f"Unexpected {excerpt(self._text[fault : fault + 1])}"
            )
        return Reading(self._block_end(used), field, parse_error)

    def _next(self) -> Item:
        text, previous = self._text, self._end
        pos = (
            skip(text, past_separator(text, previous))
            if self._items and self._items[-1].kind is not Kind.OPEN
            else skip(text, previous)
        )
        item = read_item(text, pos, self._owner(), damaged=True)
        if item.field and item.field.raw and self._open and self._items[-1].name != item.name:
            run = line_run(text, item.field, pos) if item.field.raw[-1].isdigit() else None
            item = item._replace(field=run, end=pos + run.size) if run else item
        return item._replace(indent=indent_after(text, previous, pos) if self._items else self._indent)

    def _owner(self) -> MessageType:
        return self._open[-1][0] if self._open else self._scope.owner

    def _collect(self) -> ParseError | None:
        """Reads one field, up to its closing or the start of another block. Returns the parse error if it gives up."""
        while True:
            item = self._next()
            if item.kind is Kind.END:
                return None
            if item.kind is Kind.OPEN and self._open and not self._was_shut_out(item):
                dedented = item.indent is not None and item.indent <= self._indent
                count = self._scope.levels_left_open(item.name, [owner for owner, _ in self._open], dedented)
                if count == len(self._open):
                    self._next_block = item.start, item.start + len(item.name)
                    return None
                self._missing += count
                del self._open[len(self._open) - count :]
            self._add(item)
            if len(self._open) > MAX_NESTING:
                return ParseError(item.start, item.end, _TOO_DEEP, "limit-exceeded")
            if self._parse_errors > _MOST_ERRORS + MAX_NESTING:
                return next(item.parse_error for item in self._items if item.parse_error)
            if not self._open:
                return None

    def _was_shut_out(self, opening: Item) -> bool:
        """Whether an indented message belongs in one that an extra closing has ended, as a subgraph's node may."""
        indented = opening.indent is not None and opening.indent > self._indent
        return indented and any(closed.holds(opening.name, True) for closed in self._closed)

    def _add(self, item: Item) -> None:
        self._mend_list(item)
        in_list = bool(self._open) and self._open[-1][1] == "["
        if item.kind is Kind.CLOSE and (not self._open or (item.bracket == "]") != in_list):
            item = item._replace(kind=Kind.JUNK, parse_error=stray_error(item))
        elif item.kind is Kind.OPEN and not item.name and not in_list:
            item = item._replace(
                parse_error=ParseError(item.start, item.end, f"Expected a field name before '{item.bracket}'")
            )
            self._guess = self._guess or (len(self._items), item._replace(kind=Kind.JUNK))
        elif (
            is_stump(item) and not self._guess and (opening := as_opening(self._text, item, item.indent, self._owner()))
        ):
            self._guess, item = (len(self._items), item), opening
        if item.kind is Kind.OPEN:
            self._open.append((self._owner() if in_list else self._owner().inner(item.name), item.bracket))
        elif item.kind is Kind.CLOSE:
            self._closed.add(self._open.pop()[0])
        self._items.append(item)
        self._end = item.end
        self._parse_errors += item.parse_error is not None
        self._reach = max(self._reach, item.reach)

    def _mend_list(self, item: Item) -> None:
        """In a list of messages, the brackets show at once where an element lacks a brace."""
        brackets = [bracket for _, bracket in self._open[-2:]]
        if brackets[-1:] == ["["] and item.name:
            parse_error = ParseError(item.start, item.start, "Expected '{' before this field", replacement="{ ")
            self._items.append(Item(Kind.OPEN, item.start, item.start, parse_error=parse_error))
            self._open.append((self._owner(), "{"))
        elif len(brackets) == 2 and brackets[0] == "[" and not item.name and item.bracket in ("]", "{", "<"):
            self._items.append(braces.missing_closing(self._end))
            self._open.pop()

    def _junk_run(self) -> Reading:
        """A faulty field outside any message, and the junk that follows it."""
        first = self._items[0]
        owner = self._scope.owner
        while first.parse_error and not (first.field and first.field.raw):
            item = self._next()
            sound = item.kind is Kind.LEAF and (not item.parse_error or item.name in owner.fields)
            if sound or item.kind in (Kind.END, Kind.OPEN) or (item.kind is Kind.CLOSE and self._scope.outer):
                break
            self._end, self._reach = item.end, max(self._reach, item.reach)
            self._parse_errors += 1
            if self._parse_errors > _MOST_ERRORS:
                return Reading(
                    self._scope.next_start(self._text, self._end, self._indent), first.field, first.parse_error
                )
        return Reading(self._block_end(len(self._items)), first.field, first.parse_error)

    def _pile_of_openings(self) -> Reading | None:
        """`layer { layer { layer {` is one block up to the last, however long it goes on."""
        head = self._items[0]
        opening = rf"\s*+{re.escape(head.name)}\s*+:?\s*+[{{<]"
        pile = re.compile(rf"(?:{opening}(?={opening}))++").match(self._text, head.end)
        if not pile:
            return None
        if pile[0].count(head.name) < MAX_NESTING:
            return Reading(pile.end(), None, _unclosed_error(self._text, head, head.end))
        return Reading(pile.end(), None, ParseError(head.start, head.end, _TOO_DEEP, "limit-exceeded"))

    def _withdraw_guess(self) -> bool:
        if not self._guess or (self._guess[0] == 0 and len(self._items) > 1):
            return False
        index, self._items[self._guess[0]] = self._guess
        return bool(index) or len(self._items) == 1

    def _place_closings(self, count: int) -> None:
        count -= self._withdraw_guess()
        if count > 1 and not self._missing and not braces.oddities(self._items, self._scope.owner):
            return
        for _ in range(min(count, _MOST_PLACED)):
            self._items = braces.with_closing(self._items, self._scope.owner)

    def _return_containers_closing(self) -> None:
        """The container lacks its closing, unless this block took it for want of one of its own."""
        if not self._withdraw_guess():
            owner = self._scope.owner
            mended = braces.with_closing(self._items, owner)
            if braces.cost(mended, owner) < braces.cost(self._items, owner):
                self._items = mended

    def _take_spilled_fields(self) -> ParseError | None:
        """After an extra closing, the rest of a message follows it, and then its true closing."""
        scope, head = self._scope, self._items[0]
        inner = scope.owner.inner(head.name)
        last = len(self._items) - 1
        if head.bracket == "[":
            return None
        if has_spilled(self._text, self._end, inner, scope):
            self._open.append((inner, head.bracket))
            while _may_spill(item := self._next(), inner, scope) and self._parse_errors <= _MOST_ERRORS:
                self._open.clear()
                self._open.append((inner, head.bracket))
                self._add(item)
                if len(self._open) > 1 and not self._collect_inner():
                    break
            self._open.clear()
        closing = self._next()
        if closing.bracket == CLOSERS.get(head.bracket, "}") and scope.is_stray(self._text, closing):
            self._items.append(closing)
            self._end = closing.end
            return stray_error(self._items.pop(braces.extra_closing(self._items, scope.owner)))
        if last == len(self._items) - 1:
            return None
        spilled = next(item for item in self._items[last + 1 :] if not _fits(item, scope.owner))
        message = f"{excerpt(spilled.name)} stands outside the {excerpt(head.name)} that it belongs in"
        return ParseError(spilled.start, spilled.start + len(spilled.name), message, "unknown-field")

    def _collect_inner(self) -> bool:
        """Reads to the end of a spilled message. Returns whether it is closed."""
        spilled_from = self._open.pop(0)
        self._collect()
        closed = not self._open
        self._open[:] = [spilled_from]
        return closed

    def _block_end(self, used: int) -> int:
        """The end of the block, when its field is made of so many items. One item more is left for the next block."""
        text, end = self._text, self._end
        if used == len(self._items) - 1:
            last = self._items[-1]
            if not last.parse_error and last.start < last.end and (last.kind is not Kind.CLOSE or self._scope.outer):
                end = self._items[-2].end
        if self._reach > end and not re.compile(_WITHIN_NEXT_BLOCK).fullmatch(text, end, self._reach):
            return line_end(text, self._reach)
        return past_separator(text, end)


def has_spilled(text: str, end: int, inner: MessageType, scope: Scope) -> bool:
    """Whether one of the two fields after a message of type `inner` can only belong inside it."""
    for _ in range(2):
        item = scope.item_after(text, end)
        if item.parse_error or scope.owner.lenient or not _fits(item, inner):
            return False
        if not _fits(item, scope.owner):
            return _may_spill(item, inner, scope)
        if item.kind is Kind.OPEN:
            return False
        end = item.end
    return False


def _fits(item: Item, owner: MessageType) -> bool:
    if item.field and item.field.is_list and not item.field.children:
        return item.name in owner.fields
    return owner.holds(item.name, item.kind is Kind.OPEN)


def _may_spill(item: Item, inner: MessageType, scope: Scope) -> bool:
    if not item.name or (item.kind is Kind.OPEN and item.name in scope.starts):
        return False
    return _fits(item, inner) or not _fits(item, scope.owner)


def _build(text: str, items: list[Item]) -> tuple[Field | None, ParseError | None, int]:
    """The first field in the items, the parse error of its first unclosed message, and how many items it takes."""
    if items[0].kind is not Kind.OPEN:
        return items[0].field, None, 1
    stack: list[tuple[Item, str, list[Field], list[int]]] = []
    parse_error = None
    index = 0
    while True:
        item = items[index] if index < len(items) else braces.missing_closing(items[-1].end)
        index += 1
        field, start = item.field, item.start
        if item.kind is Kind.OPEN:
            in_list = stack and stack[-1][0].bracket == "["
            stack.append((item, stack[-1][1] if in_list else item.name, [], []))
        elif item.kind is Kind.CLOSE:
            opening, name, children, offsets = stack.pop()
            if not item.bracket:
                parse_error = parse_error or _unclosed_error(text, opening, item.end)
            start = opening.start
            value_start = opening.end - len(opening.bracket) - start
            field = Field(name, item.end - start, value_start, None, children, offsets, opening.bracket == "[")
            if not stack:
                return field if name else None, parse_error, min(index, len(items))
        if field and field.name:
            stack[-1][2].append(field)
            stack[-1][3].append(start - stack[-1][0].start)


def _unclosed_error(text: str, opening: Item, end: int) -> ParseError:
    closer = CLOSERS.get(opening.bracket, "}")
    message = f"{excerpt(opening.name) if opening.name else 'This message'} lacks its closing '{closer}'"
    if end - opening.start < 200 and end <= line_end(text, opening.start):
        return ParseError(opening.start, end, message, replacement=f"{text[opening.start : end]} {closer}")
    return ParseError(opening.start, opening.end, message)
