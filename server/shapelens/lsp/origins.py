"""The lines of the user's code that a diagnostic's nodes were exported from, as related locations."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from time import monotonic

from lsprotocol import types

from shapelens.engine.analysis import Analysis
from shapelens.engine.snapshot import Snapshot
from shapelens.graph.diagnostic import Diagnostic
from shapelens.ide.markup import one_line
from shapelens.ide.origins import origin_at
from shapelens.lsp.server import Server
from shapelens.lsp.uris import uri_of
from shapelens.sources.origins import Frame
from shapelens.sources.user_code import UserCode

LISTING_LIFE = 30  # seconds; a keystroke must not list the workspace


def code_locations(server: Server, analysis: Analysis, found: Diagnostic) -> list[types.DiagnosticRelatedInformation]:
    """None for a remote client, which has no roots here."""
    snapshot = Snapshot(analysis)
    places = found.place, *(related.place for related in found.related)
    locations = []
    for frame in dict.fromkeys(origin_at(snapshot, place).frame for place in places):
        if frame and (path := _finder(tuple(server.roots()), monotonic() // LISTING_LIFE)(frame)):
            start = types.Position(frame.line - 1, 0)
            location = types.Location(uri_of(str(path)), types.Range(start, start))
            locations.append(types.DiagnosticRelatedInformation(location, f"exported from {one_line(frame.words())}"))
    return locations


@lru_cache(maxsize=1)
def _finder(roots: tuple[str, ...], period: float) -> Callable[[Frame], Path | None]:
    return cache(UserCode(roots).find)
