"""Message types, read from a compact table.

A definition starts at the left margin, and its members are indented::

    message Layer lenient
      name: string  # A line for hovers.
      bottom: string[]
      group: uint32 = 1
      pool: Pooling.Method = MAX
      size: int64 @value
      label: string @value
      attr: map<string, Value>
      extras: any
    enum Pooling.Method open
      MAX=0 AVE=1
      STOCHASTIC=2

A field is `name: type`, then in this order, each optional: `[]` for repeated, `= default` as the text format writes
it, `@oneof`, and `# description`. A type is one of protobuf's scalar types, a message or enum by its full name,
`map<key, value>` (repeated messages of `key` and `value`), or `any`: a message whose content is not checked.
Where the binary format is read too, the field's number comes first: `7 graph: Graph`.

A `lenient` message tolerates unknown fields. An `open` enum (proto3) takes any number. Enum members may also follow
the name on its own line. Blank lines and lines that start with `#` are skipped.
"""

from __future__ import annotations

import re
from functools import cached_property
from typing import Any, NamedTuple

from shapelens.syntax.proto.literals import SCALAR_READERS

_DEFINITION = r"(?m)^(message|enum) +(\S+)(.*(?:\n(?![a-z]).*)*)"
_FIELD = (
    r"(?:(?P<number>[0-9]+) +)?(?P<name>[^\s:]+): *(?P<type>map<[^>]+>|[\w.]+)(?P<repeated>\[\])?"
    r"""(?: *= *(?P<default>"[^"]*"|'[^']*'|[^\s#@]+))?(?: *@(?P<oneof>\w+))?(?: *# *(?P<doc>.*))?"""
)


class EnumType(NamedTuple):
    name: str
    numbers: dict[str, int]
    names: dict[int, str]
    open: bool


class FieldType(NamedTuple):
    name: str
    type: str
    repeated: bool = False
    default: Any = None  # decoded; None where the table gives none
    doc: str = ""
    message: MessageType | None = None
    enum: EnumType | None = None
    oneof: str | None = None
    number: int = 0  # in the binary format; 0 where the table gives none


class MessageType:
    def __init__(self, name: str, schema: Schema, rows: str = "", lenient: bool = False) -> None:
        self.name = name
        self.lenient = lenient
        self._schema = schema
        self._rows = rows

    @cached_property
    def fields(self) -> dict[str, FieldType]:
        rows = (row.strip() for row in self._rows.split("\n"))
        fields = (self._field(row) for row in rows if row and not row.startswith("#"))
        return {field.name: field for field in fields}

    def inner(self, name: str) -> MessageType:
        """The type of a message field; `ANY` if there is no such field."""
        field = self.fields.get(name)
        return (field and field.message) or ANY

    def holds(self, name: str, is_message: bool) -> bool:
        """Whether there is a field of this name and kind."""
        field = self.fields.get(name)
        return field is not None and (field.message is not None) == is_message

    def _field(self, row: str) -> FieldType:
        match = re.fullmatch(_FIELD, row)
        if not match:
            raise ValueError(f"bad row in the table of {self.name}: {row}")
        number, name, kind, repeated, default, oneof, doc = match.groups()
        message = enum = None
        if kind in SCALAR_READERS:
            default = default and SCALAR_READERS[kind](default)
        elif self._schema.is_enum(kind):
            enum = self._schema.enum(kind)
        else:
            message = self._schema.message(kind)
        is_repeated = bool(repeated) or kind.startswith("map<")
        return FieldType(name, kind, is_repeated, default, doc or "", message, enum, oneof, int(number or 0))

    def __repr__(self) -> str:
        return f"MessageType({self.name})"


class Schema:
    """The types of one table. Each is parsed when it is first used."""

    def __init__(self, table: str) -> None:
        self._table = table
        self._messages: dict[str, MessageType] = {}
        self._enums: dict[str, EnumType] = {}

    @cached_property
    def _definitions(self) -> dict[tuple[str, str], str]:
        return {(kind, name): body for kind, name, body in re.findall(_DEFINITION, self._table)}

    def message_names(self) -> list[str]:
        return [name for kind, name in self._definitions if kind == "message"]

    def is_enum(self, name: str) -> bool:
        return ("enum", name) in self._definitions

    def message(self, name: str) -> MessageType:
        if name not in self._messages:
            self._messages[name] = self._read_message(name)
        return self._messages[name]

    def enum(self, name: str) -> EnumType:
        if name not in self._enums:
            words = re.sub("#.*", "", self._definitions["enum", name]).split()
            members = (word.split("=") for word in words if word != "open")
            numbers = {member: int(number) for member, number in members}
            names = {number: member for member, number in reversed(numbers.items())}
            self._enums[name] = EnumType(name, numbers, names, "open" in words)
        return self._enums[name]

    def _read_message(self, name: str) -> MessageType:
        if name == "any":
            return ANY
        if name.startswith("map<"):
            key, value = name[4:-1].split(",")
            return MessageType(name, self, f"1 key: {key}\n2 value: {value}")
        flags, _, rows = self._definitions["message", name].partition("\n")
        return MessageType(name, self, rows, "lenient" in flags.partition("#")[0].split())


ANY = MessageType("any", Schema(""), lenient=True)
