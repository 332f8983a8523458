"""How rows count, and what a new one looks like."""

from __future__ import annotations

import re
from collections.abc import Sequence

from shapelens.graph.model import Node
from shapelens.graph.positions import PositionNaming
from shapelens.syntax.yolo.parser import State

_NEW_ROW = "[-1, 1, nn.Identity, []]"


class RowNaming(PositionNaming):
    def counts_plainly(self, layers: Sequence[Node]) -> bool:
        return all(len(layer.outputs) == 1 for layer in layers)

    def new_layer(self, beside: Node, text: str) -> str | None:
        state = beside.at.block.state
        assert isinstance(state, State)
        lead = re.search(r"[\r\n]([ \t]*+(?:-\s++)?)\Z", text[: beside.at.start])
        has_comma = text[beside.at.place.end :].lstrip().startswith(",")
        if lead is None or (state.bracketed and not has_comma):
            return None
        return f"{lead[1]}{_NEW_ROW}{',' * state.bracketed}\n"
