"""The least edits that give an instruction other attributes or another shape."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from shapelens.dialects.migraphx.catalog import value_of, written_name
from shapelens.dialects.migraphx.marks import part
from shapelens.dialects.migraphx.notation import elements, spell_shape
from shapelens.graph.model import Mark, Node
from shapelens.graph.rewrite import Rewrite
from shapelens.shapes.tensor import Tensor
from shapelens.syntax.migraphx.cursor import items
from shapelens.syntax.migraphx.line import is_header, is_remark
from shapelens.syntax.tree import At, Edit, Place

_NAME = re.compile(r"(?!.*->)[^\s,=()\[\]{}\ufeff]++")


def set_attributes(node: Node, values: Mapping[str, str]) -> Rewrite | None:
    """None if each already has its value."""
    changed = {written_name(node, k): raw for k, raw in values.items() if not _is_same(value_of(node, k), raw)}
    written, op = part(node.at, "attributes"), part(node.at, "op")
    if not changed or op is None:
        return None
    edits, absent = [], []
    for name, raw in changed.items():
        if at := written and part(written, name):
            edits += set_value(at, raw)
        else:
            absent.append(f"{name}={raw}")
    if absent and written is None:
        edits.append(_after(op, f"[{','.join(absent)}]"))
    elif absent and written is not None:
        last = list(written.children())[-1:]
        text = ",".join(absent)
        edits.append(_after(last[0], f",{text}") if last else Edit(written.place, f"[{text}]"))
    return Rewrite(edits, ", ".join(f"{name}={raw}" for name, raw in changed.items()))


def _is_same(old: str, new: str) -> bool:
    return old == new or (elements(old) is not None and elements(old) == elements(new))


def _after(at: At, text: str) -> Edit:
    return Edit(Place(at.block, at.place.end, at.place.end), text)


def set_value(at: At, new: str) -> list[Edit]:
    """In a list that keeps its length, only the elements that differ are touched."""
    old, (block, start, _) = at.field.raw or "", at.value_place
    before, after = elements(old), elements(new)
    if before is None or after is None or len(before) != len(after):
        return [Edit(at.value_place, new)]
    return [
        Edit(Place(block, start + offset, start + offset + len(was)), now)
        for (offset, was), now in zip(items(old), after, strict=True)
        if was != now
    ]


def set_shape(line: At, tensor: Tensor, text: str) -> Sequence[Edit] | None:
    """Writes an instruction's `->` shape. Ranges keep the notation that its block has."""
    spelt, shape = spell_shape(tensor, dotted=".." in text.replace("...", "")), part(line, "shape")
    if spelt is None or line.block.parse_errors:
        return None
    if shape is None:
        return [_after([at for at in line.children() if at.field.name != "suffix"][-1], f" -> {spelt}")]
    old = list(shape.children())
    new = [raw for _, raw in items(f"[{spelt}]")]
    if tensor.strides is None or [at.field.name for at in old] != ["type", "lens", "strides"]:
        return [Edit(shape.place, spelt)]
    return [edit for at, raw in zip(old, new, strict=True) if raw != at.field.raw for edit in set_value(at, raw)]


def spell(name: str, mark: Mark) -> Edit | None:
    line = f"{name} = undefined"
    fits = _NAME.fullmatch(name) and not is_remark(line) and not is_header(line)
    return Edit(mark.word, name) if mark.word and fits else None
