"""Formatting."""

from __future__ import annotations

from lsprotocol import types

from shapelens.ide.formatting import formatted
from shapelens.lsp.registry import document_feature
from shapelens.lsp.view import View

MAX_INDENT = 16


@document_feature(types.TEXT_DOCUMENT_FORMATTING)
async def on_formatting(view: View, params: types.DocumentFormattingParams) -> list[types.TextEdit]:
    indent = " " * min(max(params.options.tab_size, 1), MAX_INDENT) if params.options.insert_spaces else "\t"
    return view.positions.edits(formatted(view.index, indent))
