"""From a section to its node, and where the node's parts are written."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from shapelens.dialects.darknet.catalog import CONVOLUTIONS, KINDS
from shapelens.graph.model import Mark, Node, Role
from shapelens.graph.positions import IMAGE
from shapelens.syntax.darknet import Section, kind_of, squeezed
from shapelens.syntax.tree import At, Place

NUMBER = re.compile(r"(?:[-+]\s*+)?[0-9](?:\s*+[0-9])*+")  # what atoi reads, once the blanks are gone
_WINDOW_ROLES = {"size": "kernel", "padding": "pad"}
_MENTIONS = ("share_index", "yolo_layer")


class Reference(NamedTuple):
    key: str
    name: str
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


def references(op: str, index: int, keys: dict[str, At]) -> Iterator[Reference]:
    """Every comma counts, even in a comment. A fork's section is taken to use these keys as Darknet's do."""
    for key in ("layers", "from", "embedding_layer", *_MENTIONS):
        if key not in keys or (op in KINDS and key not in KINDS[op].keys):
            continue
        block, start, _ = keys[key].value_place
        is_list = key == "layers" or (key == "from" and op not in ("sam", "scale_channels"))
        for piece in (keys[key].field.raw or "").split(",")[: None if is_list else 1]:
            match = NUMBER.match(piece, len(piece) - len(piece.lstrip()))
            word = match and Place(block, start + match.start(), start + match.end())
            meant = atoi(piece) + index * (atoi(piece) < 0)  # never the image
            yield Reference(key, str(meant), word or keys[key].place, word)
            start += len(piece) + 1


def read(at: At, section: Section) -> Node:
    """A convolution's `data` names the layer whose weights it uses."""
    op, keys, index = kind_of(section.name), keys_of(at), section.index
    attrs = {key: squeezed(line.field.raw or "") for key, line in reversed(keys.items())}
    if index is None:
        return Node(at, op, "", (), (IMAGE,), attrs, role=Role.INPUT)
    name, written = str(index), list(references(op, index, keys))
    is_apart = op == "route" or op.startswith("implicit") or (op not in KINDS and "layers" in keys)
    inputs = [] if is_apart else [str(index - 1) if index else IMAGE]
    inputs += [reference.name for reference in written if reference.key not in _MENTIONS]
    owner = next((reference.name for reference in written if reference.key == "share_index"), name)
    groups = tuple({name: None, owner: None}) if op in CONVOLUTIONS else ()
    return Node(at, op, "", inputs, (name,), attrs, groups=groups, data=owner)


def marks(node: Node) -> Iterator[Mark]:
    at, section, keys = node.at, node.at.field, keys_of(node.at)
    assert isinstance(section, Section)
    header = key_place(at)
    yield Mark("op", None, header, Place(at.block, header.start + 1, header.end - section.name[1:].endswith("]")))
    for key, line in keys.items():
        yield Mark("attribute", key, line.place, key_place(line))
    yield from (Mark("attribute", role, keys[key].place) for key, role in _WINDOW_ROLES.items() if key in keys)
    if section.index is None:
        yield Mark("output", 0, header)
        return
    if section.numbered:
        yield Mark("name", None, Place(at.block, *section.numbered), Place(at.block, *section.numbered))
    written = list(references(kind_of(section.name), section.index, keys))
    data = [reference for reference in written if reference.key not in _MENTIONS]
    yield from (Mark("input", i, one.place, one.word) for i, one in enumerate(data, len(node.inputs) - len(data)))
    yield from (Mark("mention", one.name, one.place, one.word) for one in written if one.key in _MENTIONS)
