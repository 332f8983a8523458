"""Faults of syntax and schema, as Triton's parser has them, with the slips that people make in these files."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from shapelens.dialects.triton.message import Message
from shapelens.dialects.triton.saying import fix
from shapelens.dialects.triton.schema import DTYPES, SCHEMA, TYPE_NAMES
from shapelens.graph.diagnostic import Diagnostic, Related
from shapelens.syntax.document import Document
from shapelens.syntax.proto.tokens import skip
from shapelens.syntax.spelling import did_you_mean
from shapelens.syntax.tree import At, Edit, Place

_ALIASES = {"bytes": "string", "str": "string", "float": "float32", "double": "float64", "half": "float16"}


def reworded(said: Diagnostic, config: Message, document: Document) -> Diagnostic:
    """Newer servers add fields, so an unknown one is an error only if it is a slip, or belongs elsewhere."""
    text = document.text(said.place.block)
    word = text[said.place.start : said.place.end]
    if said.code == "unknown-enum-value":
        bare = word.lower().removeprefix("type_")
        meant = TYPE_NAMES.get(_ALIASES.get(bare, bare)) or f"TYPE_{bare.upper()}"
        if meant in DTYPES and "data_type" in text:
            message = f"There is no type {word}{did_you_mean(meant)}"
            return said._replace(severity="error", message=message, replacement=meant)
        return said._replace(severity="error")
    if said.code == "unknown-field" and (found := _holder(config, said.place)):
        holder, at = found
        longer = [name for name in holder.kind.fields if name.startswith(word) and not holder.get(name)]
        if said.replacement is None and len(longer) == 1:
            said = said._replace(message=f"{holder.kind.name} has no field '{word}'{did_you_mean(longer[0])}")
            said = said._replace(replacement=longer[0])
        if said.replacement is not None:
            return said._replace(severity="error")
        if word in _every_field():
            return said._replace(severity="error", drafts=(fix(f"Remove {word}", holder.remove(at)),))
    if said.code == "syntax-error" and text.startswith("//", said.place.start):
        place = said.place._replace(end=said.place.start + 2)
        return Diagnostic("syntax-error", "error", "A comment starts with #, not //", place, replacement="#")
    if said.code == "syntax-error" and word == "," and text.startswith("]", skip(text, said.place.end)):
        return said._replace(message="A list cannot end with ','", replacement="")
    if said.code == "syntax-error" and word == "{":
        ends = (at.place.end for field in config.fields if field.block is said.place.block for at in _below(field))
        if end := next((end for end in ends if skip(text, end) == said.place.start), None):
            place = Place(said.place.block, end - 1, end)
            return said._replace(message="Expected ',' after this entry", place=place, replacement=text[end - 1] + ",")
    return said


def _below(at: At) -> Iterator[At]:
    """The messages at any depth that are elements of lists."""
    for child in at.children():
        if child.field.raw is None:
            yield from [child] * at.field.is_list
            yield from _below(child)


@cache
def _every_field() -> frozenset[str]:
    return frozenset(field for name in SCHEMA.message_names() for field in SCHEMA.message(name).fields)


def _holder(message: Message, place: Place) -> tuple[Message, At] | None:
    for at in message.fields:
        if at.block is place.block and at.start == place.start:
            return message, at
        if at.block is place.block and at.start < place.start < at.place.end:
            return next(filter(None, (_holder(part, place) for part in message.parts(at.field.name))), None)
    return None


def top_level_faults(config: Message, document: Document) -> Iterator[Diagnostic]:
    """Those that no single block shows."""
    if document.buffer.slice(0, 1) == "\ufeff":
        place, message = Place(document.blocks[0], 0, 1), "Triton cannot read a config that has a byte order mark"
        yield Diagnostic("syntax-error", "error", message, place, drafts=(fix("Remove the mark", [Edit(place, "")]),))
    seen: dict[str, At] = {}
    for at in config.fields:
        field = config.kind.fields.get(at.field.name)
        if field is None or field.repeated or (earlier := seen.setdefault(field.oneof or field.name, at)) is at:
            continue
        name, other = field.name, earlier.field.name
        message = f"'{name}' can be given only once" if name == other else f"'{name}' cannot be given with '{other}'"
        drafts = [
            fix(f"Remove the {word} {name}" if name == other else f"Remove {one.field.name}", config.remove(one))
            for word, one in sorted(
                (("second", at), ("first", earlier)), key=lambda pair: pair[1].field.name != "dynamic_batching"
            )
        ]
        related = (Related(earlier.name_place, "given here first"),)
        yield Diagnostic("duplicate-field", "error", message, at.name_place, related=related, drafts=tuple(drafts))
