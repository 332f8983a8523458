"""Keeps open documents current with the other files that they read."""

from __future__ import annotations

from shapelens.lsp.publishing import announce, reconfigure
from shapelens.lsp.server import Server


def follow_neighbours(server: Server) -> None:
    changed = [document for document in server.documents.values() if document.recheck()]
    for document in changed:
        announce(server, document)
    if changed:
        reconfigure(server, redraw=True)
