"""From a name to its definition in another file."""

from __future__ import annotations

from shapelens.graph.files import Elsewhere
from shapelens.graph.model import Node
from shapelens.ide.index import Index


def elsewhere(index: Index, offset: int) -> Elsewhere | None:
    nested = index.item_at(offset)
    if nested is None or not isinstance(nested.item, Node):
        return None
    return index.dialect.elsewhere(nested.item, offset - index.document.start(nested.item.at.block), index.snapshot)
