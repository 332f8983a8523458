"""Hover."""

from __future__ import annotations

from lsprotocol import types

from shapelens.ide.hover import hover, input_sizes
from shapelens.lsp.registry import document_feature
from shapelens.lsp.slices import IDLE, drain
from shapelens.lsp.view import View, content, markup_for


@document_feature(types.TEXT_DOCUMENT_HOVER)
async def on_hover(view: View, params: types.HoverParams) -> types.Hover | None:
    markup = markup_for(view.server, "text_document.hover.content_format")
    offset = view.positions.offset(params.position)
    found = hover(view.index, offset, markup, await drain(input_sizes(view.index, offset), IDLE, view.check))
    return types.Hover(content(markup, found.text), view.positions.range(found.span)) if found else None
