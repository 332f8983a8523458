"""Values of fields that no schema describes, such as those that a fork adds."""

from __future__ import annotations

from shapelens.syntax.proto.literals import is_string, to_bool, to_float, to_int, to_text
from shapelens.syntax.tree import At, Field

MAX_VALUES = 1024


def setting(holder: At, suffix: str, name: str) -> object:
    """A field of the first message in `holder` that has it and whose name ends in `suffix`. Raises KeyError.

    A repeated field gives a list, and so does a message, of the values directly inside it.
    """
    for block in holder.field.children:
        fields = [field for field in block.children if field.name == name] if block.name.endswith(suffix) else []
        if sum(len(field.children) or 1 for field in fields) > MAX_VALUES:
            return None
        if fields:
            return [_value(part) for field in fields for part in _parts(field)]
    raise KeyError(name)


def _parts(field: Field) -> list[Field]:
    if field.raw is not None:
        return [field]
    if any(len(child.children) > MAX_VALUES for child in field.children):
        return [field]
    return [part for child in field.children for part in (child.children if child.is_list else [child])]


def _value(field: Field) -> object:
    raw = field.raw
    if not raw:
        return None
    if is_string(raw):
        return to_text(raw)
    readings = (to_int(raw), to_float(raw), to_bool(raw) if len(raw) > 1 else None)
    return next((reading for reading in readings if reading is not None), raw)
