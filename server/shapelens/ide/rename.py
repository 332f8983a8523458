"""Renames a tensor wherever it is written, or a node."""

from __future__ import annotations

from shapelens.graph.model import Node, Record
from shapelens.graph.positions import PositionNaming
from shapelens.ide import names
from shapelens.ide.index import Index, Marked, Span
from shapelens.text.edits import Replacement


class RenameError(ValueError):
    """The message tells the user why not."""


def target(index: Index, offset: int) -> tuple[Span, str] | None:
    """The name that a rename at this offset would replace."""
    _require_names(index)
    if (use := names.use_at(index, offset)) and use.marked.mark.word:
        return index.span(use.marked.word), use.name
    found = _node_name_at(index, offset)
    return (index.span(found[0].word), found[1].name) if found else None


def rename(index: Index, offset: int, new: str) -> list[Replacement]:
    _require_names(index)
    if not new.strip():
        raise RenameError("A name cannot be empty")
    if (use := names.use_at(index, offset)) and use.marked.mark.word:
        marks = _tensor_marks(index, use, new)
    elif found := _node_name_at(index, offset):
        marks = _node_marks(index, *found, new)
    else:
        raise RenameError(f"There is no {index.dialect.tensor_word} or {index.dialect.node_word} name here")
    texts = {block: index.document.text(block) for block in {marked.word.block for marked in marks}}
    replacements = []
    for marked in marks:
        edit = index.dialect.spell(new, marked.mark, texts[marked.word.block])
        if edit is None:
            raise RenameError(f"This format cannot hold the name '{new}'")
        replacements.append(index.document.replacement(edit))
    return replacements


def _require_names(index: Index) -> None:
    if isinstance(index.dialect.naming, PositionNaming):
        raise RenameError("A layer goes by its position here, and has no name to change")


def _node_name_at(index: Index, offset: int) -> tuple[Marked, Node] | None:
    for marked in index.marks_at(offset):
        if marked.mark.kind == "name" and marked.mark.word and isinstance(marked.nested.item, Node):
            return marked, marked.nested.item
    return None


def _tensor_marks(index: Index, use: names.Use, new: str) -> list[Marked]:
    if new == use.name:
        return []
    owner = index.owner(use.graph, use.name)
    taken = any(new in index.net(graph).names for graph in index.visible(owner)) or any(
        (other.writes or isinstance(other.marked.nested.item, Record)) and owner in index.visible(other.graph)
        for other in names.uses_in(index, names.blocks_with(index, new), new)
    )
    if taken:
        raise RenameError(f"Another {index.dialect.referent_word} is already named '{new}'")
    return [other.marked for other in names.same_tensor(index, use, everywhere=True) if other.marked.mark.word]


def _node_marks(index: Index, marked: Marked, node: Node, new: str) -> list[Marked]:
    if new == node.name:
        return []
    if any(other.name == new and other.role is node.role for other in index.net(marked.nested.graph).nodes):
        raise RenameError(f"Another {index.dialect.node_word} is already named '{new}'")
    return [marked]
