"""Cuts protobuf text into blocks."""

from __future__ import annotations

import re
from collections.abc import Collection, Hashable, Iterator
from typing import NamedTuple, cast

from shapelens.syntax.proto.decode import decode_message
from shapelens.syntax.proto.items import Item, Kind, read_item
from shapelens.syntax.proto.messages import MessageReader
from shapelens.syntax.proto.recovery import Reading, Recovery, as_opening, has_spilled, is_stump, stray_error
from shapelens.syntax.proto.schema import ANY, MessageType
from shapelens.syntax.proto.scope import Scope
from shapelens.syntax.proto.tokens import CLOSERS, GAP, WORD, indent_after, past_separator, skip
from shapelens.syntax.tree import Block, Field, ParseError

Path = tuple[str, ...]

_HEAD = re.compile(rf"{GAP}({WORD}):? ?\{{")


class _State(NamedTuple):
    path: Path = ()
    closers: str = ""  # the bracket that each open container waits for
    seen: frozenset[Path] = frozenset()
    excused: bool = False  # the block before has a parse error, which may explain a container's missing closing
    first: bool = False


class ProtoSyntax:
    """The protobuf text format.

    The first message at each path in `containers` is split into blocks. `starts` names the message fields that begin
    blocks: one of them where the schema has no place for it shows that a brace is missing.

    A container that lacks its closing ends with an empty closing block, or with none at the end of the text.
    """

    comment = "#"
    start: Hashable = _State(first=True)

    def __init__(
        self, root: MessageType | None = None, containers: Collection[Path] = (), starts: Collection[str] = ()
    ) -> None:
        self._root = root or ANY
        self._containers = frozenset(containers)
        self._container_names = frozenset(path[-1] for path in containers)
        self._starts = frozenset(starts) | self._container_names
        self._scopes: dict[Path, Scope] = {}
        self._messages = MessageReader()

    def message_at(self, path: Path) -> MessageType:
        """The type of the message at a path of field names; an unchecked one where the schema has none."""
        owner = self._root
        for name in path:
            owner = owner.inner(name)
        return owner

    def format(self, text: str, indent: str) -> str:
        from shapelens.syntax.proto.formatter import format_blocks

        return format_blocks(text, ProtoSyntax().scan(text, self.start), indent)

    def scan(self, text: str, state: Hashable) -> Iterator[Block]:
        now, pos = cast(_State, state), 0
        while True:
            scope = self._scope(now.path)
            head = None if now.first or now.excused else _HEAD.match(text, pos)
            while head and (name := head[1]) in scope.own_starts and name not in self._container_names:
                # The usual case, kept short: a sound block with another right behind it.
                start = head.start(1)
                field = self._messages.read(text, name, start, head.end(), scope, pos)
                if isinstance(field, int):
                    break
                end = start + field.size
                head = _HEAD.match(text, end)
                if head and head[1] in scope.own_starts:
                    yield Block(end - pos, now, now.path, field, start - pos)
                else:
                    reading = self._check_ending(text, pos, start, field, scope)
                    if reading.parse_error:
                        break
                    end, head = reading.end, None
                    yield _block(pos, start, now, reading)
                pos = end
            block, following = self._read_block(text, pos, now, scope)
            yield block
            if following is None:
                return
            now, pos = following, pos + block.size

    def fields(self, text: str, path: Path) -> list[tuple[Field, int]] | None:
        scope = Scope(self.message_at(path[:-1]), self._starts)
        holder = self._messages.read(f"{{{text}}}", path[-1], 0, 1, scope, 0)
        if isinstance(holder, int) or holder.size != len(text) + 2 or decode_message(holder, self.message_at(path))[1]:
            return None
        return [(field, offset - 1) for field, offset in zip(holder.children, holder.offsets, strict=True)]

    def _scope(self, path: Path) -> Scope:
        if path not in self._scopes:
            self._scopes[path] = Scope(self.message_at(path), self._starts, self._scope(path[:-1]) if path else None)
        return self._scopes[path]

    def _read_block(self, text: str, pos: int, state: _State, scope: Scope) -> tuple[Block, _State | None]:
        """Any block, and the state after it unless it is the last."""
        start = skip(text, pos + (state.first and text.startswith("\ufeff", pos)))
        item = read_item(text, start, scope.owner)
        path, closers, seen = state[:3]
        if item.kind is Kind.END:
            return Block(len(text) - pos, state, path, parse_errors=_unclosed_container(state)), None
        if scope.is_left_at(item):
            block = Block(0, state, path, parse_errors=_unclosed_container(state), nesting=-1)
            return block, _State(path[:-1], closers[:-1], seen)
        if item.kind is Kind.CLOSE and item.bracket != "]" and not scope.is_stray(text, item, patient=True):
            wrong = ParseError(start, item.end, f"Expected '{closers[-1]}'", replacement=closers[-1])
            reading = Reading(past_separator(text, item.end), None, None if item.bracket == closers[-1] else wrong)
            return _block(pos, start, state, reading, -1), _State(path[:-1], closers[:-1], seen)
        inner = (*path, item.name)
        if inner in self._containers and inner not in seen and (opening := _container_opening(text, pos, item, scope)):
            block = _block(pos, start, state, Reading(opening.end, None, opening.parse_error), 1)
            block.path = inner
            closers += CLOSERS.get(opening.bracket, "}")
            return block, _State(inner, closers, seen | {inner}, bool(opening.parse_error))
        reading = self._read_field(text, pos, item, scope)
        return _block(pos, start, state, reading), _State(path, closers, seen, bool(reading.parse_error))

    def _read_field(self, text: str, pos: int, item: Item, scope: Scope) -> Reading:
        if item.kind is Kind.CLOSE and scope.outer:
            return Reading(past_separator(text, item.end), None, stray_error(item))
        if item.kind is Kind.OPEN and not item.name and scope.outer and scope.goes_on(text, item.end, patient=True):
            parse_error = ParseError(item.start, item.end, f"This '{item.bracket}' opens nothing", replacement="")
            return Reading(item.end, None, parse_error)
        if item.kind is Kind.LEAF and not item.parse_error and not _touches_next(text, item):
            return Reading(past_separator(text, item.end), item.field, None)
        fault = None
        if item.kind is Kind.OPEN and item.name:
            field = self._messages.read(text, item.name, item.start, item.end, scope, pos)
            if not isinstance(field, int):
                return self._check_ending(text, pos, item.start, field, scope)
            fault = field
        return Recovery(text, pos, item.start, scope).read(fault)

    def _check_ending(self, text: str, pos: int, start: int, field: Field, scope: Scope) -> Reading:
        """A message whose braces match may still have ended too early or too late."""
        end = start + field.size
        following = scope.item_after(text, end)
        if (
            scope.is_left_at(following)
            or (following.kind is Kind.CLOSE and scope.is_stray(text, following))
            or has_spilled(text, end, scope.owner.inner(field.name), scope)
        ):
            reading = Recovery(text, pos, start, scope).read()
            if reading.parse_error:
                return reading
        return Reading(past_separator(text, end), field, None)


def _touches_next(text: str, item: Item) -> bool:
    """Whether a value runs into something that is no field, as it does when a quote is missing."""
    if text[item.end : item.end + 1] in " \t\r\n\f\v,;#}>":
        return False
    return read_item(text, item.end, ANY).parse_error is not None


def _container_opening(text: str, pos: int, item: Item, scope: Scope) -> Item | None:
    if is_stump(item):
        return as_opening(text, item, indent_after(text, pos, item.start) or 0, scope.owner)
    return item if item.kind is Kind.OPEN and item.bracket != "[" else None


def _unclosed_container(state: _State) -> tuple[ParseError, ...]:
    if not state.path or state.excused:
        return ()
    closer = state.closers[-1]
    return (ParseError(0, 0, f"'{state.path[-1]}' lacks its closing '{closer}'", replacement=" " + closer),)


def _block(pos: int, start: int, state: _State, reading: Reading, nesting: int = 0) -> Block:
    end, field, parse_error = reading
    if parse_error:
        next_block = parse_error.next_block and (parse_error.next_block[0] - pos, parse_error.next_block[1] - pos)
        parse_error = parse_error._replace(
            start=min(parse_error.start, end) - pos, end=min(parse_error.end, end) - pos, next_block=next_block
        )
    return Block(end - pos, state, state.path, field, start - pos, (parse_error,) if parse_error else (), nesting)
