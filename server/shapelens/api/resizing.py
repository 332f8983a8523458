"""`shapelens.resize`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal

from shapelens.api.arguments import Graph, Inputs, Path, open_graph, options_for, sizes_layer
from shapelens.api.editing import Edited
from shapelens.engine.analysis import Analysis
from shapelens.repair.trial import finish
from shapelens.syntax.usage import UsageError
from shapelens.text.edits import apply


class ResizeError(ValueError):
    """The graph cannot take the shapes, or does not tell how a size should follow them."""

    def __init__(self, reason: str, node: str | None = None) -> None:
        super().__init__(f"at '{node}': {reason}" if node else reason)
        self.reason = reason
        self.node = node


def resize(
    path: Graph | None = None,
    *,
    text: str | None = None,
    inputs: Inputs = (),
    dims: Mapping[str, int] | None = None,
    phase: Literal["train", "test"] | None = None,
    dialect: str | None = None,
    config: Path | None = None,
) -> Edited:
    """Gives a graph other input shapes, and changes all that had the old ones frozen in. Writes nothing.

    The arguments are those of `analyze`. Raises ResizeError if it cannot be done, UsageError and OSError.
    """
    from shapelens.repair.sizing.resize_request import requested
    from shapelens.reports.resizing import change_lines
    from shapelens.resizing import resize as resizing
    from shapelens.resizing.factors import Refusal

    if not inputs and not dims:
        raise UsageError("give the new shapes as inputs= or dims=")
    source, name = open_graph(path, text)
    analysis = Analysis(source.text, name, options_for(name, {"phase": phase, "dialect": dialect}, config)).settle()
    if analysis.dialect.name is None:
        raise UsageError("this is no graph that shapelens knows; if it is one, give dialect=")
    try:
        resized = finish(resizing.resize(*requested(analysis, sizes_layer(inputs, dims))))
    except Refusal as refusal:
        raise ResizeError(refusal.reason, refusal.site.node.label if refusal.site else None) from None
    edited = apply(source.text, map(analysis.document.replacement, resized.edits))
    return Edited(source, edited, tuple(change_lines(resized)))
