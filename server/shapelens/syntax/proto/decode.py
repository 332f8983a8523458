"""From fields to checked Python values.

A message is a dict of the fields present. A repeated field is a list (a lazy `Numbers` for inline weights), an enum
its name (its number, if an open enum has no name for it), `bytes` a `Bytes`, and an unchecked message an empty dict.
A field with a bad value is left out, and named in a list under the key `INVALID`. Results are shared: never change one.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from shapelens.syntax.proto.items import excerpt
from shapelens.syntax.proto.literals import INTEGER_RANGES, SCALAR_READERS, is_string, quote, to_float, to_int, to_text
from shapelens.syntax.proto.runs import Numbers, Run
from shapelens.syntax.proto.schema import EnumType, FieldType, MessageType
from shapelens.syntax.spelling import closest
from shapelens.syntax.tree import Block, Field, ParseError

INVALID = "!invalid"
MAX_ERRORS = 100  # in one message

_Result = tuple[Any, Sequence[ParseError]]
# What `Field.decoded` holds: the holder's type, the field's type, how the value joins its message, the value, errors.
_Decoded = tuple[MessageType, FieldType | None, int, Any, Sequence[ParseError]]
_SET, _APPEND, _OTHER = range(3)


def decode(block: Block, message_type: MessageType) -> tuple[Any, Sequence[ParseError]]:
    """The value of a block's field, as a field of `message_type`, and its parse errors with offsets in the block.

    The value is a list only if it is written as one, and None if it is bad or unknown. A block with a syntax error
    gets no further parse errors, for they may be its consequences.
    """
    field = block.field
    if field is None:
        return None, ()
    cached = field.decoded
    _, _, _, value, parse_errors = cached if cached and cached[0] is message_type else _decode(field, message_type)
    return value, _shifted(parse_errors, block.field_start) if parse_errors and not block.parse_errors else ()


def decoded_messages(fields: Sequence[Field], name: str) -> list[dict[str, Any]] | None:
    """The values of fields whose holder has been decoded, if each is one message of this name."""
    values = [field.decoded[3] if field.name == name else None for field in fields]
    messages = [value for value in values if isinstance(value, dict)]
    return messages if len(messages) == len(fields) else None


def decode_message(field: Field, message_type: MessageType) -> tuple[dict[str, Any], Sequence[ParseError]]:
    """The content of a message of `message_type`, and its parse errors with offsets from the start of the field."""
    values: dict[str, Any] = {}
    for child in field.children:
        cached = child.decoded
        if cached is None or cached[0] is not message_type:
            cached = _decode(child, message_type)
        how, name = cached[2], child.name
        if name not in values:
            if how == _OTHER:
                break
            values[name] = [cached[3]] if how else cached[3]
        elif how == _APPEND:
            values[name].append(cached[3])
        else:
            break
    else:
        return values, ()
    return _decode_with_care(field, message_type)


def _decode_with_care(field: Field, owner: MessageType) -> tuple[dict[str, Any], Sequence[ParseError]]:
    """A message with lists, oneofs or parse errors."""
    values: dict[str, Any] = {}
    runs: dict[str, list[Sequence[Any]]] = {}
    taken: dict[str, str] = {}
    invalid: dict[str, None] = {}
    parse_errors: list[ParseError] = []
    for child, offset in zip(field.children, field.offsets, strict=True):
        cached = child.decoded
        _, spec, _, value, found = cached if cached and cached[0] is owner else _decode(child, owner)
        name = child.name
        if found and len(parse_errors) < MAX_ERRORS:
            parse_errors += _shifted(found, offset)
        if spec is None:
            continue
        if value is None:
            invalid[name] = None
        elif not spec.repeated:
            slot = "@" + spec.oneof if spec.oneof else name
            if slot in taken:
                parse_errors.append(_duplicate(name, taken[slot], offset))
                del values[taken[slot]]
            taken[slot], values[name] = name, value
        elif isinstance(value, Numbers):
            runs.setdefault(name, []).extend((values.pop(name, []), value))
        else:
            values.setdefault(name, []).extend(value if child.is_list else (value,))
    for name, parts in runs.items():
        values[name] = Numbers.joined([part for part in (*parts, values.get(name, [])) if part])
    if invalid:
        values = {name: value for name, value in values.items() if name not in invalid or _keeps_rest(owner, name)}
        values[INVALID] = list(invalid)
    return values, tuple(parse_errors[:MAX_ERRORS])


def _keeps_rest(owner: MessageType, name: str) -> bool:
    """Whether the good values of a field stay beside a bad one. Part of a list of numbers would mislead."""
    spec = owner.fields[name]
    return spec.repeated and (spec.message is not None or spec.type == "string")


def _decode(field: Field, owner: MessageType) -> _Decoded:
    spec = owner.fields.get(field.name)
    raw = field.raw
    decoded: _Decoded
    if spec is None:
        decoded = (owner, None, _OTHER, None, _unknown(field, owner))
    elif raw and spec.type == "string" and raw[0] == '"' and not spec.oneof:
        decoded = (owner, spec, spec.repeated, to_text(raw), ())
    else:
        value, parse_errors = _list(field, spec) if field.is_list else _value(field, spec)
        plain = value is not None and not (parse_errors or field.is_list or spec.oneof)
        decoded = (owner, spec, spec.repeated if plain else _OTHER, value, parse_errors)
    field.decoded = decoded
    return decoded


def _value(field: Field, spec: FieldType) -> _Result:
    raw = field.raw
    if raw is None:
        if spec.message:
            return decode_message(field, spec.message)
        return None, (_at_name(field, f"'{spec.name}' takes {_wanted(spec)}, not a message"),)
    if not raw:
        return None, ()
    value = None if spec.message else _reader(spec)(raw)
    return value, () if value is not None else (_bad_value(raw, field.value_start, spec),)


def _list(field: Field, spec: FieldType) -> _Result:
    if not spec.repeated:
        return None, (_at_name(field, f"'{spec.name}' takes one value, not a list"),)
    if isinstance(field, Run):
        return _run(field, spec)
    values = []
    parse_errors: list[ParseError] = []
    for child, offset in zip(field.children, field.offsets, strict=True):
        value, found = _value(child, spec)
        values.append(value)
        if found and len(parse_errors) < MAX_ERRORS:
            parse_errors += _shifted(found, offset)
    return None if None in values else values, tuple(parse_errors)


def _run(run: Run, spec: FieldType) -> _Result:
    read = _reader(spec) if not spec.message else lambda raw: None
    if spec.type not in ("float", "double"):
        limits = INTEGER_RANGES.get(spec.type)
        every = zip(run.offsets, (child.raw or "" for child in run.children), strict=True)
        for offset, raw in run.unusual(limits.start < 0) if limits else every:
            if read(raw) is None:
                return None, (_bad_value(raw, offset, spec),)
    return Numbers.of(run, read), ()


def _reader(spec: FieldType) -> Callable[[str], Any]:
    return partial(_enum_value, spec.enum) if spec.enum else SCALAR_READERS[spec.type]


def _enum_value(enum: EnumType, raw: str) -> str | int | None:
    if raw in enum.numbers:
        return raw
    number = SCALAR_READERS["int32"](raw)
    return enum.names.get(number, number if enum.open else None)


def _wanted(spec: FieldType) -> str:
    if spec.message:
        return "a message in braces"
    if spec.enum:
        names = list(spec.enum.numbers)
        return "one of " + ", ".join(names) if len(names) <= 8 else f"a name from {spec.enum.name}"
    if spec.type in INTEGER_RANGES:
        return "an integer"
    return {"bool": "true or false", "string": "a quoted string", "bytes": "a quoted string"}.get(spec.type, "a number")


def _bad_value(raw: str, start: int, spec: FieldType) -> ParseError:
    wanted, code, mended = _wanted(spec), "invalid-value", None
    bare = to_text(raw) if is_string(raw) and len(raw) < 200 else raw
    limits = INTEGER_RANGES.get(spec.type)
    if spec.enum:
        mended = bare if bare in spec.enum.numbers else closest(bare, spec.enum.numbers)
        if is_string(raw):
            wanted += ", without quotes"
        elif raw.isidentifier() or to_int(raw) is not None:
            code = "unknown-enum-value"
    elif limits and to_int(raw) is not None:
        wanted += f" from {limits.start} to {limits.stop - 1}"
    elif spec.type in ("string", "bytes"):
        mended = quote(raw)
    elif not spec.message:
        number = to_float(bare)
        mended = str(int(number)) if limits and number is not None and number.is_integer() else bare.lower()
        if not mended or _reader(spec)(mended) is None:
            mended = None
    shown = raw if len(raw) <= 40 and raw.isprintable() else excerpt(raw)
    message = f"'{spec.name}' takes {wanted}, but has {shown}"
    if mended and code == "unknown-enum-value":
        message += f"; did you mean {mended}?"
    return ParseError(start, start + len(raw), message, code, mended)


def _unknown(field: Field, owner: MessageType) -> Sequence[ParseError]:
    if owner.lenient or field.raw == "":
        return ()
    meant = closest(field.name, owner.fields)
    message = f"{owner.name} has no field {excerpt(field.name)}" + (f"; did you mean '{meant}'?" if meant else "")
    return (ParseError(0, len(field.name), message, "unknown-field", meant),)


def _duplicate(name: str, earlier: str, offset: int) -> ParseError:
    message = f"'{name}' can be given only once" if name == earlier else f"'{name}' cannot be given with '{earlier}'"
    return ParseError(offset, offset + len(name), message, "duplicate-field")


def _at_name(field: Field, message: str) -> ParseError:
    return ParseError(0, min(len(field.name), field.value_start) or field.size, message, "invalid-value")


def _shifted(parse_errors: Sequence[ParseError], offset: int) -> list[ParseError]:
    return [
        parse_error._replace(start=parse_error.start + offset, end=parse_error.end + offset)
        for parse_error in parse_errors
    ]
