"""Inlay hints."""

from __future__ import annotations

from typing import Any

from lsprotocol import types

from shapelens.ide.hints import hints
from shapelens.lsp.registry import document_feature
from shapelens.lsp.view import View


@document_feature(types.TEXT_DOCUMENT_INLAY_HINT)
async def on_hints(view: View, params: types.InlayHintParams) -> list[Any]:
    if not view.server.settings.inlay_hints:
        return []
    return await view.collect_json(
        types.InlayHint(view.positions.position(offset), label, types.InlayHintKind.Type, padding_left=True)
        for offset, label in hints(view.index, view.positions.span(params.range))
    )
