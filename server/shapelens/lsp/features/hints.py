"""Inlay hints."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from lsprotocol import types

from shapelens.ide.hints import hints
from shapelens.lsp.document import Outdated
from shapelens.lsp.registry import document_feature
from shapelens.lsp.slices import IDLE, drain
from shapelens.lsp.view import View


@document_feature(types.TEXT_DOCUMENT_INLAY_HINT)
async def on_hints(view: View, params: types.InlayHintParams) -> list[Any]:
    if not view.server.settings.inlay_hints:
        return []
    found = await view.collect_json(
        types.InlayHint(view.positions.position(offset), label, types.InlayHintKind.Type, padding_left=True)
        for offset, label in hints(view.index, view.positions.span(params.range))
    )
    if view.index.spelling.behind:
        view.server.spawn(_simplify(view))
    return found


async def _simplify(view: View) -> None:
    """Hints do not wait for a proof. Once there is one, the client is told to ask again."""
    with suppress(Outdated):
        view.check()
        await view.document.diagnosed()  # which makes the same proof
        await drain(view.index.spelling.prepare(), IDLE, view.check)
        if view.server.capability("workspace.inlay_hint.refresh_support"):
            view.server.protocol.send_request(types.WORKSPACE_INLAY_HINT_REFRESH)
