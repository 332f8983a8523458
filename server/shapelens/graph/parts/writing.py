"""How a dialect spells a change, for fixes, renames and resizing."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from shapelens.graph.conversions import Conversions
from shapelens.graph.model import Mark, Record
from shapelens.graph.rewrite import Rewrite
from shapelens.graph.site import Site
from shapelens.graph.uses import Adjustable
from shapelens.shapes.tensor import Tensor
from shapelens.syntax.tree import Edit

if TYPE_CHECKING:
    from shapelens.graph.flows import Flows


class Writing:
    def write(self, site: Site, use: Adjustable, value: Any) -> Rewrite | None:
        """The least edits that give a use of this node another value; None for what the format cannot say."""
        return None

    def conversions(self) -> Conversions:
        return Conversions()

    def flows(self) -> Flows:
        """Where nodes take their inputs' axes, for resizing."""
        from shapelens.graph.flows import Flows

        return Flows()

    def refresh(self, record: Record, tensor: Tensor, text: str) -> Sequence[Edit] | None:
        """Edits that make a record state `tensor`, given its block's text. A record with no shape gets one."""
        return None

    def spell(self, name: str, mark: Mark, text: str) -> Edit | None:
        """Writes `name` for the word of a mark, given its block's text; None if the format cannot hold that name."""
        return Edit(mark.word, name) if mark.word and name else None
