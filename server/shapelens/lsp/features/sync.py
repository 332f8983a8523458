"""Follows the text of open documents."""

from __future__ import annotations

from lsprotocol import types

from shapelens.lsp.document import OpenDocument
from shapelens.lsp.drafts import check_drafts, close_draft, draft_at, edit_draft, open_draft
from shapelens.lsp.publishing import announce, pulls
from shapelens.lsp.registry import feature
from shapelens.lsp.server import Server
from shapelens.lsp.uris import identity
from shapelens.lsp.watching import follow_neighbours
from shapelens.text.edits import Replacement, difference


@feature(types.TEXT_DOCUMENT_DID_OPEN)
def opened(server: Server, params: types.DidOpenTextDocumentParams) -> None:
    item = params.text_document
    if open_draft(server, item):
        check_drafts(server)
        return
    _forget(server, item.uri)
    document = OpenDocument(item.uri, item.version, item.text, server.options_for(item.uri), server.files_for(item.uri))
    server.documents[identity(item.uri)] = document
    announce(server, document)
    follow_neighbours(server)
    check_drafts(server)


@feature(types.TEXT_DOCUMENT_DID_CHANGE)
def changed(server: Server, params: types.DidChangeTextDocumentParams) -> None:
    document = server.document(params.text_document.uri)
    if draft := draft_at(server, params.text_document.uri):
        edit_draft(server, draft, params)
    check_drafts(server)
    if document is None:
        return
    for change in params.content_changes:
        buffer = document.analysis.buffer
        if isinstance(change, types.TextDocumentContentChangePartial):
            start, end = server.positions(buffer).span(change.range)
        else:
            start, end = 0, len(buffer)
        # Some editors send a whole line, or the whole text, for one changed letter.
        first, last, text = difference(buffer.slice(start, end), change.text)
        document.edit(Replacement(start + first, start + last, text))
    document.version = params.text_document.version
    announce(server, document)
    follow_neighbours(server)


@feature(types.TEXT_DOCUMENT_DID_CLOSE)
def closed(server: Server, params: types.DidCloseTextDocumentParams) -> None:
    close_draft(server, params.text_document.uri)
    check_drafts(server)
    if _forget(server, params.text_document.uri) and not pulls(server):
        server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(params.text_document.uri, []))
    follow_neighbours(server)


def _forget(server: Server, uri: str) -> bool:
    document = server.documents.pop(identity(uri), None)
    if document:
        document.close()
    return document is not None
