"""From a section to its node, and where the node's parts are written."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from shapelens.dialects.darknet.catalog import KINDS
from shapelens.graph.model import Mark, Node, Role
from shapelens.graph.positions import IMAGE
from shapelens.syntax.darknet import Section, kind_of, squeezed
from shapelens.syntax.tree import At, Place

NUMBER = re.compile(r"(?:[-+]\s*+)?[0-9](?:\s*+[0-9])*+")  # what atoi reads, once the blanks are gone
_WINDOW_ROLES = {"size": "kernel", "padding": "pad"}


class Reference(NamedTuple):
    key: str
    number: int
    place: Place
    word: Place | None  # None where there is no number, which Darknet reads as 0


def atoi(text: str) -> int:
    match = NUMBER.match(text.lstrip())
    digits = squeezed(match[0]) if match else "0"
    return int(digits) if len(digits) < 20 else -1  # as glibc's overflows


def keys_of(section: At) -> dict[str, At]:
    """The lines that count: of two with one key the first, and none with an empty value."""
    return {squeezed(at.field.name): at for at in reversed(list(section.children())) if at.field.raw}


def key_place(at: At) -> Place:
    return Place(at.block, at.start, at.start + len(at.field.name))


def number_place(at: At) -> Place:
    """What to replace to change a value, which leaves out a trailing comment."""
    block, start, _ = at.value_place
    return Place(block, start, start + len(re.split("[#;]", at.field.raw or "")[0].rstrip()))


def references(op: str, keys: dict[str, At]) -> Iterator[Reference]:
    """Every comma counts, even in a comment. A fork's section is taken to use these keys as Darknet's do."""
    for key in ("layers", "from", "embedding_layer", "share_index", "yolo_layer"):
        if key not in keys or (op in KINDS and key not in KINDS[op].keys):
            continue
        block, start, _ = keys[key].value_place
        is_list = key == "layers" or (key == "from" and op not in ("sam", "scale_channels"))
        for piece in (keys[key].field.raw or "").split(",")[: None if is_list else 1]:
            match = NUMBER.match(piece, len(piece) - len(piece.lstrip()))
            word = match and Place(block, start + match.start(), start + match.end())
            yield Reference(key, atoi(piece), word or keys[key].place, word)
            start += len(piece) + 1


def _reads_previous(op: str, keys: dict[str, At]) -> bool:
    return op not in ("route", "implicit") if op in KINDS else "layers" not in keys and not op.startswith("implicit")


def _carries_data(reference: Reference) -> bool:
    return reference.key not in ("share_index", "yolo_layer")


def _meant(index: int, reference: Reference) -> str:
    """No index names the image."""
    return str(reference.number + index * (reference.number < 0))


def read(at: At, section: Section) -> Node:
    """A convolution's `data` names the layer whose weights it uses."""
    op, keys, index = kind_of(section.name), keys_of(at), section.index
    attrs = {key: squeezed(line.field.raw or "") for key, line in reversed(keys.items())}
    if index is None:
        return Node(at, op, "", (), (IMAGE,), attrs, role=Role.INPUT)
    name, written = str(index), list(references(op, keys))
    inputs = [str(index - 1) if index else IMAGE] * _reads_previous(op, keys)
    inputs += [_meant(index, reference) for reference in written if _carries_data(reference)]
    owner = next((_meant(index, reference) for reference in written if reference.key == "share_index"), name)
    groups = tuple({name: None, owner: None}) if KINDS.get(op) is KINDS["convolutional"] else ()
    return Node(at, op, "", inputs, (name,), attrs, groups=groups, data=owner)


def marks(node: Node) -> Iterator[Mark]:
    at, section, keys = node.at, node.at.field, keys_of(node.at)
    assert isinstance(section, Section)
    header = key_place(at)
    yield Mark("op", None, header, Place(at.block, header.start + 1, header.end - section.name[1:].endswith("]")))
    for key, line in keys.items():
        yield Mark("attribute", key, line.place, key_place(line))
    for key, role in _WINDOW_ROLES.items():
        if key in keys:
            yield Mark("attribute", role, keys[key].place)
    if section.index is None:
        yield Mark("output", 0, header)
        return
    if section.numbered:
        yield Mark("name", None, Place(at.block, *section.numbered), Place(at.block, *section.numbered))
    written = list(references(kind_of(section.name), keys))
    data = list(filter(_carries_data, written))
    for input, reference in enumerate(data, len(node.inputs) - len(data)):
        yield Mark("input", input, reference.place, reference.word)
    for reference in written:
        if not _carries_data(reference):
            yield Mark("mention", _meant(section.index, reference), reference.place, reference.word)
