"""Carries the edits of a dump over to the model.

Three versions of each message meet: the `original`, what its dump said `before`, and what the text says `after`.
Where the last two agree the original stays, so all that a dump leaves out or cannot spell survives.
"""

from __future__ import annotations

import json
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from math import prod
from typing import Any

from shapelens.dialects.onnx.payload import Payload, left_out
from shapelens.dialects.onnx.protobuf.values import data_field
from shapelens.dialects.onnx.types import DTYPE_BY_NUMBER
from shapelens.sources.onnx.view import CUT, LISTS, MODEL
from shapelens.sources.proto.wire import Message, Skipped
from shapelens.sources.source import SaveError
from shapelens.syntax.proto.schema import FieldType, MessageType

_HELD = ("raw_data", *sorted(LISTS))
_DATA = (*_HELD, "external_data", "data_location", "segment")

_spelt = json.JSONEncoder(sort_keys=True, check_circular=False, default=repr).encode
_Key = Callable[[Message], Hashable]


def _by(*names: str) -> _Key:
    """A message that has none of the fields has no key."""
    return lambda message: repr([message.get(name) or None for name in names]) if any(map(message.get, names)) else None


# What tells the members of a list apart, the surest first. Other lists go by position.
_KEYS: dict[str, Sequence[_Key]] = {
    "NodeProto": (_by("name", "output"), _by("name"), _by("output"), _by("input")),
    "FunctionProto": (_by("domain", "name", "overload"), _by("name"), _by("input", "output")),
    "OperatorSetIdProto": (lambda opset: opset.get("domain", ""),),
    "SparseTensorProto": (lambda sparse: sparse.get("values", {}).get("name", ""),),
    "StringStringEntryProto": (_by("key"),),
    "TensorAnnotation": (_by("tensor_name"),),
    "TensorProto": (lambda tensor: tensor.get("name", ""),),
    **dict.fromkeys(("AttributeProto", "ValueInfoProto"), (_by("name"),)),
}


def merged_model(original: Message, before: Message, after: Message) -> Message:
    """Raises SaveError."""
    if "graph" not in after:
        raise SaveError("the text has no graph, so it is no ONNX model")
    return _Merge(original).message(MODEL, original, before, after, "")


def messages_in(message: Message, owner: MessageType, kind: str) -> Iterator[Message]:
    """All of one type, at any depth."""
    waiting = [(message, owner)]
    while waiting:
        message, owner = waiting.pop()
        if owner.name == kind:
            yield message
        for name, value in message.items():
            if (field := owner.fields.get(name)) and field.message and field.type != "ValueInfoProto":
                waiting += [(each, field.message) for each in (value if field.repeated else [value])]


def _same(first: Any, second: Any) -> bool:
    """Unlike ==, it tells 0.0 from -0.0, and takes NaN as itself."""
    return _spelt(first) == _spelt(second)


def _partners(kind: str, before: Sequence[Message], after: Sequence[Message]) -> dict[int, int]:
    """For each member of `after` that was there before, its index then."""
    if kind not in _KEYS:
        return {index: index for index in range(len(after))} if len(before) == len(after) else {}
    partners: dict[int, int] = {}
    for key in _KEYS[kind]:
        free: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for index in sorted(set(range(len(before))) - set(partners.values())):
            free[key(before[index])].append(index)
        free.pop(None, None)
        for index, message in enumerate(after):
            if index not in partners and (found := free.get(key(message))):
                partners[index] = found.popleft()
    return partners


class _Merge:
    def __init__(self, model: Message) -> None:
        self._model = model

    def message(self, owner: MessageType, original: Message, before: Message, after: Message, label: str) -> Message:
        """A new message has an empty `original` and `before`. `label` names it, or the node around it."""
        if original and _same(before, after):
            return original
        if owner.name == "NodeProto":
            label = next(iter(after.get("output", ())), "") or after.get("name", "")
        elif owner.name == "SparseTensorProto":
            return self._sparse(owner, original, before, after, label)
        elif owner.name == "TensorProto":
            return self._tensor(owner, original, before, after, label or after.get("name", ""))
        elif owner.name == "GraphProto":
            label = ""
        elif owner.name == "AttributeProto":
            self._check_attribute(original, before, after, label)
        return self._fields(owner, original, before, after, label)

    def _fields(self, owner: MessageType, original: Message, before: Message, after: Message, label: str) -> Message:
        result = dict(original)
        for name in before.keys() - after.keys():
            result.pop(name, None)
        for name, value in after.items():
            field = owner.fields[name]
            if _same(before.get(name), value):
                continue
            if field.oneof:
                result = {k: v for k, v in result.items() if k not in owner.fields or not owner.fields[k].oneof}
            if field.message is None:
                result[name] = value
            elif field.repeated:
                result[name] = self._list(field, original.get(name, []), before.get(name, []), value, label)
            else:
                result[name] = self.message(field.message, original.get(name, {}), before.get(name, {}), value, label)
        return result

    def _list(
        self, field: FieldType, originals: list[Message], before: list[Message], after: list[Message], label: str
    ) -> list[Message]:
        assert field.message
        partners, result = _partners(field.type, before, after), []
        for index, message in enumerate(after):
            old = partners.get(index, len(originals))
            pair = (originals[old], before[old]) if old < len(originals) else ({}, {})
            result.append(self.message(field.message, *pair, message, label))
        if before:
            return result
        # The dump hid this list, so the text adds to it.
        replaced = set(_partners(field.type, originals, after).values())
        return [message for index, message in enumerate(originals) if index not in replaced] + result

    def _check_attribute(self, original: Message, before: Message, after: Message, label: str) -> None:
        name = f"the attribute '{after.get('name', '')}' of '{label}'"
        if "sparse_tensor" in original and "t" in before:
            raise SaveError(f"{name} is sparse, so it can be edited only in protobuf text")
        if after.get("s") == CUT != before.get("s"):
            attributes = messages_in(self._model, MODEL, "AttributeProto")
            if any(isinstance(attribute.get("s"), Skipped) for attribute in attributes):
                raise SaveError(f"{name} is a string that the dump cut, but the model has none of that name there")

    def _sparse(self, owner: MessageType, original: Message, before: Message, after: Message, label: str) -> Message:
        if "indices" not in after and not _same(before, after):
            name = label or after.get("values", {}).get("name", "")
            raise SaveError(f"the sparse weight '{name}' was edited, but the text does not hold its data")
        return self._fields(owner, original, before, after, label)

    def _tensor(self, owner: MessageType, original: Message, before: Message, after: Message, label: str) -> Message:
        """Its data comes whole from the text or whole from the model."""
        if not original and not any(map(after.get, _HELD)):
            original = self._moved(after)
        result = self._fields(owner, original, _described(before) if before else {}, _described(after), label)
        is_written = any(map(after.get, _HELD)) or (0 in after.get("dims", ()) and not _is_noted(after))
        is_repointed = "external_data" in after and not _same(
            after["external_data"], (before or original).get("external_data")
        )
        # ONNX's syntax shows raw bytes as numbers, and those are what a new type applies to.
        is_rewritten = not all(_same(before.get(name), after.get(name)) for name in (*_DATA, "data_type"))
        if (is_written and is_rewritten) or is_repointed:
            result = {name: value for name, value in result.items() if name not in _DATA}
            result |= {name: after[name] for name in _DATA if name in after}
        elif not original:
            raise SaveError(f"the weight '{label}' has no data in the text, and the model has no weight of that name")
        elif not is_written and _type(result) != _type(original) and any(map(original.get, _DATA)):
            raise SaveError(f"the weight '{label}' is {_type(original)} in the model, but {_type(result)} in the text")
        if is_written:
            _check_amount(result, label)
        return result

    def _moved(self, tensor: Message) -> Message:
        """The model's one tensor of this name, wherever it was."""
        name = tensor.get("name")
        found = [each for each in messages_in(self._model, MODEL, "TensorProto") if name and each.get("name") == name]
        return found[0] if len(found) == 1 else {}


def _is_noted(tensor: Message) -> bool:
    return left_out(tensor.get("doc_string", "")) is not None


def _described(tensor: Message) -> Message:
    """Without its data, and without the dump's note of that."""
    hidden = (*_DATA, "doc_string") if _is_noted(tensor) else _DATA
    return {"dims": [], **{name: value for name, value in tensor.items() if name not in hidden}}


def _type(tensor: Message) -> str:
    number = tensor.get("data_type", 0)
    return f"{DTYPE_BY_NUMBER.get(number, number)}{tensor.get('dims', [])}"


def _check_amount(tensor: Message, label: str) -> None:
    dtype, raw = DTYPE_BY_NUMBER.get(tensor.get("data_type", 0)), tensor.get("raw_data")
    payload = Payload(len(raw), "bytes") if raw else Payload(len(tensor.get(data_field(dtype), ())))
    needed = payload.needed(dtype, prod(tensor.get("dims", ())))
    if needed not in (None, payload.amount) and "segment" not in tensor:
        found = f"needs {needed} {payload.unit}, but has {payload.amount}"
        raise SaveError(f"the weight '{label}' is {_type(tensor)} in the text, which {found}")
