"""From an AttrValue to a plain value, checked against the operator's definition."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from shapelens.dialects.tensorflow.dtypes import DTYPES, SPELLINGS
from shapelens.dialects.tensorflow.opdefs import AttrDef, OpDef
from shapelens.graph.arguments import Undecided
from shapelens.shapes.failure import OP, Failure
from shapelens.shapes.tensor import Shape
from shapelens.syntax.proto.decode import INVALID
from shapelens.syntax.spelling import closest

Message: TypeAlias = Mapping[str, Any]

FIELDS = {"string": "s", "int": "i", "float": "f", "bool": "b"}  # the other kinds are named as their fields
_LISTED = 8


class Values(dict[str, Any]):
    """The plain values of a node's attributes, with defaults, and the faults of those that have none."""

    def __init__(self, definition: OpDef, written: Message) -> None:
        self.faults: dict[str, Failure | None] = {}  # None for a required attribute that is absent
        for name, spec in definition.attrs.items():
            if name in written:
                try:
                    self[name] = read_attribute(name, written[name], spec)
                except Undecided:
                    pass
                except Failure as failure:
                    self.faults[name] = failure
            elif spec.required:
                self.faults[name] = None
            else:
                self[name] = spec.default

    def __missing__(self, name: str) -> Any:
        """It is absent, faulty, or left to a function's caller."""
        raise Undecided


def entries(message: Message, field: str = "attr") -> dict[Any, Any]:
    """A map of messages. Of a repeated key, the last counts."""
    return {entry.get("key", ""): entry.get("value", {}) for entry in message.get(field, ())}


def shape_of(proto: Message) -> Shape | None:
    if proto.get("unknown_rank") or INVALID in proto:
        return None
    return tuple([None if (size := dim.get("size", 0)) < 0 or INVALID in dim else size for dim in proto.get("dim", ())])


def field_of(kind: str) -> str:
    """The field of an AttrValue, or of its list, that holds values of a kind."""
    element = kind.removeprefix("list(").removesuffix(")")
    return FIELDS.get(element, element)


def _refuse(name: str, needed: str, suggestion: str | None = None) -> Failure:
    return Failure("invalid-attribute", f"{OP} needs '{name}' to {needed}", attribute=name, suggestion=suggestion)


def _type(name: str, value: str | int) -> str:
    if value not in DTYPES:
        raise _refuse(name, f"be an element type such as DT_FLOAT, but it is {value}")
    return DTYPES[str(value)]


def _shape(name: str, proto: Message) -> Shape | None:
    least = min((dim.get("size", 0) for dim in proto.get("dim", ())), default=None)
    if least is not None and least < -1:
        raise _refuse(name, f"have sizes of at least 0, or -1 for an unknown one, but one is {least}")
    if least is not None and proto.get("unknown_rank"):
        raise _refuse(name, "have either dims or an unknown rank, but it has both")
    return shape_of(proto)


_READERS: dict[str, Callable[[str, Any], Any]] = {
    "s": lambda name, value: value.text,
    "type": _type,
    "shape": _shape,
    "func": lambda name, value: value.get("name", ""),
}


def read_attribute(name: str, written: Message, spec: AttrDef) -> Any:
    """A type is its NumPy name, a function its name, a list a tuple, and a tensor stays a message."""
    if "placeholder" in written or INVALID in written:
        raise Undecided
    field, is_list = field_of(spec.kind), spec.kind.startswith("list")
    holder = written.get("list", {}) if is_list else written
    if INVALID in holder:
        raise Undecided
    others = [key for key in written if key != "list"] + [key for key in holder if key != field and holder[key]]
    if others if is_list else field not in written:
        wanted = f"list {{ {field} }}" if is_list else field
        found = next(iter(written), None)
        found = f"list {{ {others[0]} }}" if is_list and found == "list" else found
        raise _refuse(name, f"hold '{wanted}', but it " + (f"holds '{found}'" if found else "is empty"))
    read = _READERS.get(field)
    raw = holder.get(field, ()) if is_list else (holder[field],)
    values = tuple([read(name, value) for value in raw] if read else raw)
    for value in values if spec.allowed else ():
        if value not in spec.allowed:
            raise _not_allowed(name, value, spec)
    if spec.minimum is not None and is_list and len(values) < spec.minimum:
        raise _refuse(name, f"have at least {spec.minimum} values, but it has {len(values)}")
    if spec.minimum is not None and spec.kind == "int" and values[0] < spec.minimum:
        raise _refuse(name, f"be at least {spec.minimum}, but it is {values[0]}")
    return values if is_list else values[0]


def untyped(written: Message) -> object:
    """An attribute that no definition describes: a number, a string, a shape or a list. None for any other."""
    holder = written.get("list", written)
    field = next((field for field in (*FIELDS.values(), "shape") if field in holder), None)
    if field is None or INVALID in holder:
        return [] if "list" in written and not holder else None
    values = holder[field] if "list" in written else [holder[field]]
    plain = [value.text if field == "s" else shape_of(value) if field == "shape" else value for value in values]
    return plain if "list" in written else plain[0]


def spelled(value: Any, kind: str) -> str:
    """A plain value as the file would write it."""
    if isinstance(value, tuple):
        return f"[{', '.join(spelled(element, kind) for element in value)}]"
    if isinstance(value, str):
        return SPELLINGS.get(value, value) if "type" in kind else f'"{value[:60]}"'
    return "?" if value is None else str(value).lower()


def _not_allowed(name: str, value: str, spec: AttrDef) -> Failure:
    choices = [spelled(choice, spec.kind) for choice in spec.allowed]
    listed = ", ".join(choices[:_LISTED]) + (f" and {len(choices) - _LISTED} more" if len(choices) > _LISTED else "")
    same_word = spec.kind == "string" and next((c for c in spec.allowed if c.lower() == value.lower()), None)
    meant = same_word or (closest(value, spec.allowed) if spec.kind == "string" else None)
    return _refuse(name, f"be one of {listed}, but it is {spelled(value, spec.kind)}", meant)
