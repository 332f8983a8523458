"""Hover."""

from __future__ import annotations

from lsprotocol import types

from shapelens.ide import input_sizes
from shapelens.ide.hover import hover
from shapelens.lsp.registry import document_feature
from shapelens.lsp.slices import IDLE, drain
from shapelens.lsp.view import View, content, markup_for


@document_feature(types.TEXT_DOCUMENT_HOVER)
async def on_hover(view: View, params: types.HoverParams) -> types.Hover | None:
    markup = markup_for(view.server, "text_document.hover.content_format")
    offset = view.positions.offset(params.position)
    index, name = view.index, input_sizes.input_at(view.index, offset)
    sizes = await drain(input_sizes.sections(index, name, markup), IDLE, view.check) if name else []
    found = hover(index, offset, markup, sizes)
    if index.spelling.behind:
        await drain(index.spelling.prepare(), IDLE, view.check)
        found = hover(index, offset, markup, sizes)
    return types.Hover(content(markup, found.text), view.positions.range(found.span)) if found else None
