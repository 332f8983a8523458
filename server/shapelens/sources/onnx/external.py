"""External data, which has to follow a model that is saved in another folder."""

from __future__ import annotations

import filecmp
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from math import prod
from pathlib import Path, PureWindowsPath
from typing import BinaryIO

from shapelens.dialects.onnx.payload import Payload
from shapelens.dialects.onnx.types import DTYPE_BY_NUMBER
from shapelens.sources.atomic import draft_beside, finish
from shapelens.sources.onnx.merging import messages_in
from shapelens.sources.onnx.view import MODEL
from shapelens.sources.proto.encoding import write_pieces
from shapelens.sources.proto.wire import Message, Span
from shapelens.sources.source import SaveError
from shapelens.syntax.proto.schema import MessageType

_PAGE = 4096
_GRANULE = 1 << 16  # a runtime on Windows maps only data that starts at a multiple of it
_LARGE = 1 << 20


@contextmanager
def carried(model: Message, original: Message, folder: str | None, path: str) -> Iterator[Message]:
    """The model as it must be to find its data from `path`. A data file made for it goes again if anything is raised.

    `folder` is the original's. Raises OSError.
    """
    tensors = _external(model)
    for tensor in _external(original) if folder else ():
        location = _entries(tensor).get("location", "").replace("\0", "")
        if os.path.realpath(os.path.join(folder or "", location)) == os.path.realpath(path):
            raise SaveError(f"this file holds the data of the weight '{tensor.get('name', '')}'")
    if not tensors:
        yield model
        return
    if folder is None:
        raise SaveError("the model has external data, but came from no file, so the data cannot be found")
    if os.path.realpath(os.path.dirname(os.path.abspath(path))) == os.path.realpath(folder):
        for tensor in tensors:
            _location(tensor)
        yield model
        return
    with draft_beside(path) as draft:
        spans = _copy(tensors, folder, draft)
        finish(draft)
        data_path, is_new = _publish(draft.name, path)
    try:
        name = os.path.basename(data_path)
        yield _replaced(model, MODEL, {id(tensor): _pointed(tensor, name, spans[id(tensor)]) for tensor in tensors})
    except BaseException:
        if is_new:
            os.unlink(data_path)
        raise


def _external(model: Message) -> list[Message]:
    tensors = messages_in(model, MODEL, "TensorProto")
    return [tensor for tensor in tensors if tensor.get("data_location") == "EXTERNAL"][::-1]


def _entries(tensor: Message) -> dict[str, str]:
    return {entry.get("key", ""): entry.get("value", "") for entry in tensor.get("external_data", ())}


def _refusal(tensor: Message, reason: str) -> SaveError:
    location = _entries(tensor).get("location", "")
    return SaveError(f"the weight '{tensor.get('name', '')}' has its data in '{location}', which {reason}")


def _location(tensor: Message) -> str:
    location = _entries(tensor).get("location", "")
    parsed = PureWindowsPath(location)  # which knows both separators
    if parsed.anchor or ".." in parsed.parts or "\0" in location:
        raise _refusal(tensor, "is outside the model's folder")
    return location


def _locate(tensor: Message, folder: str) -> tuple[Path, Span]:
    file = Path(os.path.realpath(os.path.join(folder, _location(tensor))))
    if not file.is_relative_to(os.path.realpath(folder)):
        raise _refusal(tensor, "links to a file outside the model's folder")
    if not file.is_file():
        raise _refusal(tensor, "is missing")
    entries, size = _entries(tensor), file.stat().st_size
    numbers = [entries.get(key) or "0" for key in ("offset", "length")]
    if not all(number.isascii() and number.isdigit() and len(number) < 20 for number in numbers):
        raise _refusal(tensor, "needs whole numbers as offset and length")
    start, length = map(int, numbers)
    if start + length > size:
        raise _refusal(tensor, f"has only {size:,} of {start + length:,} bytes")
    return file, Span(start, start + (length or _implied_length(tensor, size - start)))


def _implied_length(tensor: Message, rest: int) -> int:
    """Without a length, a tensor takes what its dims call for."""
    dtype = DTYPE_BY_NUMBER.get(tensor.get("data_type", 0))
    needed = Payload(rest, "bytes").needed(dtype, prod(tensor.get("dims", ())))
    return rest if needed is None else max(min(needed, rest), 0)


def _copy(tensors: list[Message], folder: str, target: BinaryIO) -> dict[int, Span]:
    """Where each tensor's data went. Tensors that shared their data still do."""
    places = {id(tensor): _locate(tensor, folder) for tensor in tensors}
    copies = {}
    for file, span in sorted(set(places.values())):
        size = span.end - span.start
        target.write(bytes(-target.tell() % (_GRANULE if size > _LARGE else _PAGE if size > _PAGE else 16)))
        copies[file, span] = Span(target.tell(), target.tell() + size)
        with open(file, "rb") as source:
            write_pieces([span], source, target)
    return {key: copies[place] for key, place in places.items()}


def _publish(draft: str, model: str) -> tuple[str, bool]:
    """Gives the data the first name that is free or has the same bytes, since another model may rest on any other."""
    for number in count():
        path = f"{model}.{number}.data" if number else f"{model}.data"
        try:
            open(path, "xb").close()
        except FileExistsError:
            if os.path.isfile(path) and not os.path.islink(path) and filecmp.cmp(draft, path, shallow=False):
                return path, False
        else:
            break
    os.replace(draft, path)
    return path, True


def _pointed(tensor: Message, location: str, span: Span) -> Message:
    """A checksum is that of the old file."""
    entries = _entries(tensor) | {"location": location, "offset": str(span.start), "length": str(span.end - span.start)}
    kept = [{"key": key, "value": value} for key, value in entries.items() if key not in ("checksum", "basepath")]
    return {**tensor, "external_data": kept}


def _replaced(message: Message, owner: MessageType, new: Mapping[int, Message]) -> Message:
    """With other tensors. A message that holds none of them stays the same object."""
    if id(message) in new:
        return new[id(message)]
    changes = {}
    for name, value in message.items():
        if (field := owner.fields.get(name)) and field.message:
            old = value if field.repeated else [value]
            now = [_replaced(each, field.message, new) for each in old]
            if any(first is not second for first, second in zip(old, now, strict=True)):
                changes[name] = now if field.repeated else now[0]
    return {**message, **changes} if changes else message
