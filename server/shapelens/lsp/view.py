"""One version of a document, as a request sees it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from lsprotocol import types

from shapelens.ide.index import Index
from shapelens.ide.markup import Markup
from shapelens.lsp import wire
from shapelens.lsp.document import OpenDocument, Outdated
from shapelens.lsp.origins import exports
from shapelens.lsp.server import Server
from shapelens.lsp.slices import IDLE, drain
from shapelens.text.edits import Replacement

T = TypeVar("T")


class View:
    def __init__(self, server: Server, document: OpenDocument) -> None:
        """The document must be settled."""
        self.server = server
        self.document = document
        self.index = Index(document.analysis, exports(server, document.uri))
        self.positions = server.positions(document.analysis.buffer)
        self._stamp = document.stamp

    @classmethod
    async def of(cls, server: Server, document: OpenDocument) -> View:
        """Of the text to which a request that has just come refers."""
        edits = document.edits
        await document.settle()
        if document.edits != edits:
            raise Outdated("The document has changed")
        return cls(server, document)

    def check(self) -> None:
        if self.document.stamp != self._stamp:
            raise Outdated("The document has changed")

    async def collect(self, items: Iterable[T]) -> list[T]:
        """In slices, for what grows with the file."""
        found: list[T] = []

        def steps() -> Iterator[None]:
            for item in items:
                found.append(item)
                yield

        await drain(steps(), IDLE, self.check)
        return found

    async def collect_json(self, items: Iterable[object]) -> list[Any]:
        return await self.collect(map(wire.converter().unstructure, items))

    def workspace_edit(self, replacements: Iterable[Replacement]) -> types.WorkspaceEdit:
        """With the version where the client takes one, so that it is never made on another text."""
        edits, document = self.positions.edits(replacements), self.document
        if not self.server.capability("workspace.workspace_edit.document_changes"):
            return types.WorkspaceEdit(changes={document.uri: edits})
        identifier = types.OptionalVersionedTextDocumentIdentifier(uri=document.uri, version=document.version)
        return types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(identifier, edits)])


def markup_for(server: Server, capability: str) -> Markup:
    formats = server.capability(capability)
    return Markup(not formats or types.MarkupKind.Markdown in formats)


def content(markup: Markup, text: str) -> types.MarkupContent:
    return types.MarkupContent(types.MarkupKind.Markdown if markup.markdown else types.MarkupKind.PlainText, text)
