"""One piece of YAML as fields, from PyYAML's events. No tag is constructed. A field's `decoded` is its value."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import yaml

from shapelens.syntax.tree import Field, ParseError

MAX_DEPTH = 20
MAX_ALIASED = 4_000  # characters of a value that an alias may stand for
_MAX_NUMBER = 100  # characters

# libyaml takes a tab for a blank, and Ultralytics drops what YAML cannot hold before it parses.
_BLANKS = re.compile("[^\n\r\x20-\x7e\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd\U00010000-\U0010ffff]")
_RESOLVER: Any = yaml.resolver.Resolver()
_CONSTRUCTOR = yaml.constructor.SafeConstructor()
_PLAIN = {f"tag:yaml.org,2002:{kind}" for kind in ("int", "float", "bool", "null")}


class _Opaque:
    def __repr__(self) -> str:
        return "?"


OPAQUE = _Opaque()  # a value that cannot be told


class Table(NamedTuple):
    """A mapping. A list is a plain tuple."""

    pairs: tuple[tuple[Any, Any], ...]


class Held(NamedTuple):
    """A value that differs from those that only Python takes for equal, as 1, 1.0 and True."""

    text: str
    value: Any


def held(value: Any) -> Held:
    return Held(repr(value), value)


Aliases = tuple[tuple[str, Held], ...]


class Piece(NamedTuple):
    field: Field | None
    start: int
    aliases: Aliases
    error: ParseError | None = None


class _Refused(Exception):
    def __init__(self, message: str, event: Any) -> None:
        self.error = ParseError(event.start_mark.index, event.end_mark.index, message)


@lru_cache(maxsize=1024)
def parse(text: str, aliases: Aliases) -> Piece:
    """`aliases` are those that earlier pieces define."""
    known = dict(aliases)
    events = yaml.parse(_BLANKS.sub(" ", text), yaml.SafeLoader)
    try:
        found = [_field(event, events, known, 0) for event in events if isinstance(event, yaml.NodeEvent)]
    except _Refused as refusal:
        return Piece(None, 0, _lost(text, aliases), refusal.error)
    except yaml.MarkedYAMLError as error:
        return Piece(None, 0, _lost(text, aliases), _worded(error, text))
    field, start = found[0] if found else (None, 0)
    return Piece(field, start, tuple(known.items()))


def _lost(text: str, aliases: Aliases) -> Aliases:
    """What a faulty piece meant to define stays defined, so that its mistake is told once."""
    return tuple((dict(aliases) | dict.fromkeys(re.findall(r"&([\w-]+)", text), held(OPAQUE))).items())


def _worded(error: yaml.MarkedYAMLError, text: str) -> ParseError:
    end = len(text.rstrip())
    index = error.problem_mark.index if error.problem_mark else end
    if index >= end and error.context_mark and text.startswith("[", opening := error.context_mark.index):
        return ParseError(opening, opening + 1, "This '[' is not closed")
    start = max(min(index, end - 1), 0)
    return ParseError(start, start + 1, f"This is not YAML: {error.problem}".replace("<stream end>", "the end"))


def _field(event: Any, events: Iterator[Any], known: dict[str, Held], depth: int) -> tuple[Field, int]:
    start = event.start_mark.index
    if isinstance(event, yaml.CollectionStartEvent):
        field = _collection(event, events, known, depth)
    elif isinstance(event, yaml.ScalarEvent):
        field = Field("", event.end_mark.index - start, 0, event.value)  # type: ignore[union-attr]
        field.decoded = _scalar(event)
    elif event.anchor in known:
        field = Field("", event.end_mark.index - start, 0, f"*{event.anchor}")
        field.decoded = known[event.anchor].value
        return field, start
    else:
        raise _Refused(f"No value before this one has the anchor '&{event.anchor}'", event)
    if event.anchor:
        value = held(field.decoded)
        known[event.anchor] = value if len(value.text) <= MAX_ALIASED else held(OPAQUE)
    return field, start


def _collection(opening: Any, events: Iterator[Any], known: dict[str, Held], depth: int) -> Field:
    if depth > MAX_DEPTH:
        raise _Refused(f"Values nest more than {MAX_DEPTH} deep", opening)
    start, children, offsets = opening.start_mark.index, [], []
    while not isinstance(event := next(events), yaml.CollectionEndEvent):
        child, offset = _field(event, events, known, depth + 1)
        children.append(child)
        offsets.append(offset - start)
    # The end of a block collection is marked at whatever follows it.
    closing: Any = event
    size = closing.end_mark.index - start if opening.flow_style else offsets[-1] + children[-1].size
    is_list = isinstance(opening, yaml.SequenceStartEvent)
    field = Field("", size, 0, None, children, offsets, is_list)
    values = tuple(child.decoded for child in children)
    field.decoded = values if is_list else Table(tuple(zip(values[::2], values[1::2], strict=True)))
    return field


def _scalar(event: yaml.ScalarEvent) -> Any:
    if event.tag:
        return event.value if event.tag.endswith(":str") else OPAQUE
    tag = _RESOLVER.resolve(yaml.ScalarNode, event.value, event.implicit)
    if tag not in _PLAIN:
        return event.value
    try:
        construct = _CONSTRUCTOR.yaml_constructors[tag]
        return construct(_CONSTRUCTOR, yaml.ScalarNode(tag, event.value)) if len(event.value) < _MAX_NUMBER else OPAQUE
    except ValueError:  # as for `0x_`
        return OPAQUE
