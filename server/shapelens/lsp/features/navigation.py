"""Definitions, references and highlights."""

from __future__ import annotations

from urllib.parse import quote, urljoin

from lsprotocol import types

from shapelens.ide.elsewhere import elsewhere
from shapelens.ide.navigation import definition, highlights, references
from shapelens.lsp.registry import document_feature
from shapelens.lsp.view import View
from shapelens.text.buffer import Buffer


@document_feature(types.TEXT_DOCUMENT_DEFINITION)
async def on_definition(view: View, params: types.DefinitionParams) -> types.Location | None:
    offset = view.positions.offset(params.position)
    if other := elsewhere(view.index, offset):
        uri = urljoin(view.document.uri, quote(other.path, errors="surrogateescape"))
        return types.Location(uri, view.server.positions(Buffer(other.text)).range(other.span))
    span = definition(view.index, offset)
    return types.Location(view.document.uri, view.positions.range(span)) if span else None


@document_feature(types.TEXT_DOCUMENT_REFERENCES)
async def on_references(view: View, params: types.ReferenceParams) -> list[types.Location]:
    return [
        types.Location(view.document.uri, view.positions.range(span))
        for span, writes in references(view.index, view.positions.offset(params.position))
        if params.context.include_declaration or not writes
    ]


@document_feature(types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)
async def on_highlight(view: View, params: types.DocumentHighlightParams) -> list[types.DocumentHighlight]:
    kind = types.DocumentHighlightKind
    return [
        types.DocumentHighlight(view.positions.range(span), kind.Write if writes else kind.Read)
        for span, writes in highlights(view.index, view.positions.offset(params.position))
    ]
