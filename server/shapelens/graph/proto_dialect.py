"""What the dialects in protobuf text have in common."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from shapelens.graph.context import FileFacts
from shapelens.graph.diagnostic import Diagnostic, from_parse_error
from shapelens.graph.dialect import Dialect
from shapelens.graph.model import Mark, Node
from shapelens.graph.nesting import innermost
from shapelens.graph.spot import Spot, Word
from shapelens.shapes.failure import Severity
from shapelens.syntax.proto.decode import decode
from shapelens.syntax.proto.literals import quote
from shapelens.syntax.proto.parser import ProtoSyntax
from shapelens.syntax.proto.schema import FieldType
from shapelens.syntax.tree import Block, Edit


class ProtoDialect(Dialect):
    """Completion and the documentation of fields follow from the schema and from the sets of fields below.

    Each set holds the ends of paths of field names, such as ("layer", "bottom").
    """

    syntax: ProtoSyntax
    unknown_field: Severity = "error"  # a warning where forks of the framework add fields
    tensor_fields: frozenset[tuple[str, ...]] = frozenset()  # strings that name a tensor
    operator_fields: frozenset[tuple[str, ...]] = frozenset()  # strings that name an operator
    attribute_fields: frozenset[tuple[str, ...]] = frozenset()  # strings that name an attribute

    def decode(self, block: Block) -> tuple[Any, Sequence[Diagnostic]]:
        """The value of a block's field, and what the schema has against it."""
        value, parse_errors = decode(block, self.syntax.message_at(block.path))
        if not parse_errors or block.parse_errors:
            return value, ()
        lenient = ("unknown-field", "unknown-enum-value")
        return value, [
            from_parse_error(block, f, self.unknown_field if f.code in lenient else "error") for f in parse_errors
        ]

    def attributes(self, node: Node, facts: FileFacts) -> Sequence[Word]:
        """The attributes that a node's operator takes, where they are not fields of the schema."""
        return ()

    def spell(self, name: str, mark: Mark, text: str) -> Edit | None:
        return Edit(mark.word, quote(name)[1:-1].replace("'", "\\'")) if mark.word and name else None

    def spot(self, block: Block, text: str, offset: int, facts: FileFacts) -> Spot | None:
        from shapelens.syntax.proto.cursor import locate

        cursor = locate(block, text, offset)
        if cursor is None:
            return None
        start, end = cursor.start, cursor.end
        fields = self.syntax.message_at(cursor.path).fields
        if cursor.name is None:
            taken = cursor.earlier - {text[start:end]}
            free = [field for field in fields.values() if field.repeated or field.name not in taken]
            return Spot("field", start, end, [_field_word(field, cursor.complete) for field in free])
        field, path = fields.get(cursor.name), (*cursor.path, cursor.name)
        quotes = "" if cursor.quoted else '"'
        if field and (field.enum or field.type == "bool"):
            return Spot("value", start, end, _value_words(field))
        if _ends_in(path, self.tensor_fields):
            is_control = self.naming.is_control(text, start)
            return Spot("tensor", start + is_control, end, quote=quotes)
        if _ends_in(path, self.operator_fields):
            return Spot("operator", start, end, quote=quotes)
        if _ends_in(path, self.attribute_fields) and block.field:
            found = innermost(self.read(block), offset)
            if found and isinstance(found.item, Node):
                return Spot("attribute", start, end, self.attributes(found.item, facts), quotes)
        return None


def _ends_in(path: tuple[str, ...], ends: frozenset[tuple[str, ...]]) -> bool:
    return any(path[-len(end) :] == end for end in ends)


def _default(field: FieldType) -> str:
    if isinstance(field.default, bool):
        return str(field.default).lower()
    return quote(field.default) if field.type == "string" else str(getattr(field.default, "raw", field.default))


def _field_word(field: FieldType, complete: bool) -> Word:
    detail = f"repeated {field.type}" if field.repeated and not field.type.startswith("map<") else field.type
    if field.default is not None:
        detail += f" = {_default(field)}"
    rest = " {\n\t$0\n}" if field.message else ': "$1"' if field.type in ("string", "bytes") else ": "
    return Word(field.name, detail, field.doc, None if complete else field.name + rest)


def _value_words(field: FieldType) -> list[Word]:
    names = field.enum.numbers if field.enum else ("true", "false")
    return [Word(name, field.type + " (default)" * (name == _default(field)), field.doc) for name in names]
