"""An open file: its analysis, and the work in progress on its newest version."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable
from itertools import takewhile
from urllib.parse import unquote

from pygls.exceptions import JsonRpcContentModified

from shapelens.config.layers import Layer
from shapelens.config.options import Options
from shapelens.engine.analysis import Analysis
from shapelens.engine.snapshot import Snapshot
from shapelens.graph.diagnostic import Diagnostic
from shapelens.graph.files import Files
from shapelens.graph.positions import PositionNaming
from shapelens.ide.causes import with_causes
from shapelens.ide.index import Index
from shapelens.ide.layer_history import LayerHistory
from shapelens.lsp.collector import collector
from shapelens.lsp.recent import Recent
from shapelens.lsp.slices import IDLE, URGENT, drain
from shapelens.lsp.tried_errors import marked
from shapelens.repair.diagnose import diagnose_steps
from shapelens.text.edits import Replacement

log = logging.getLogger(__name__)


class Outdated(JsonRpcContentModified):
    """The document changed, or was closed, while a request waited."""


class OpenDocument:
    def __init__(self, uri: str, version: int, text: str, options: Options, files: Files | None = None) -> None:
        self.uri = uri
        self.version = version
        self.analysis = Analysis(text, unquote(uri), options, files)
        self.tried: Layer = {}  # over the settings
        self.untried: Callable[[], Options] | None = None  # the settings alone, once something has been tried
        self.pinned: Options | None = None  # instead of the settings
        self.edits = 0
        self.stamp = 0  # counts all that voids a result: edits, other options, and closing
        self.closed = False
        self.publishing: asyncio.Task[None] | None = None
        self._searches: dict[bool, asyncio.Task[list[Diagnostic]]] = {}  # by whether they verify spellings
        self._recent = Recent()
        self._history = LayerHistory()
        self._fresh = True

    def edit(self, change: Replacement) -> None:
        if not (self.edits or self._history.has_begun) and isinstance(self.analysis.dialect.naming, PositionNaming):
            self._history.follow(Snapshot(self.analysis.settle()))  # the first edit came before the first analysis
        self.analysis.edit(*change)
        self._history.edited(change)
        self._recent.edited(change)
        self.edits += 1
        self._drop_work()

    def configure(self, options: Options) -> bool:
        """Whether they are other options."""
        if options == self.analysis.options:
            return False
        self.analysis.configure(options)
        self._drop_work()
        return True

    def recheck(self) -> bool:
        """Whether another file that it read has changed."""
        changed = self.analysis.recheck()
        if changed:
            self._drop_work()
        return changed

    def close(self) -> None:
        self.closed = True
        self._drop_work()
        self.analysis.release()
        collector.sweep_soon()

    def _drop_work(self) -> None:
        self.stamp += 1
        for task in (self.publishing, *self._searches.values()):
            if task:
                task.cancel()
        self.publishing, self._searches = None, {}

    def _check_open(self) -> None:
        if self.closed:
            raise Outdated("The document was closed")

    async def settle(self, *, findings_only: bool = False) -> None:
        """On return the analysis, or at least its findings, are of the newest version."""

        def is_behind(_: None = None) -> bool:
            return not (self.analysis.checked if findings_only else self.analysis.settled)

        self._check_open()
        while is_behind():
            analysis = self.analysis
            try:
                with collector.paused(replaces=not self._fresh):
                    await drain(takewhile(is_behind, analysis.work()), URGENT, self._check_open)
            except Outdated:
                raise
            except Exception:
                # An analysis that failed halfway cannot be trusted with another edit.
                self.analysis = Analysis(
                    analysis.buffer.text, analysis.filename, analysis.options, analysis.reads.files
                )
                if self._fresh:
                    raise
                log.exception("following an edit failed, so the file is analysed anew")
                self._fresh = True
            else:
                self._fresh = False
                if self.analysis.settled:
                    self._history.follow(Snapshot(self.analysis))

    def findings(self) -> list[Diagnostic]:
        diagnostics = [finding.diagnostic for finding in self.analysis.findings()]
        self._recent.found(diagnostics)
        return diagnostics

    async def diagnosed(self, *, all_fixes: bool = False) -> list[Diagnostic]:
        """Of the settled analysis, with root causes and fixes. All who wait share one search."""
        stamp = self.stamp
        respelling = all_fixes and any(found.replacement is not None for found in self.findings())
        if respelling not in self._searches:
            self._searches[respelling] = asyncio.create_task(self._diagnose(respelling))
        search = self._searches[respelling]
        if not search.done():
            await asyncio.wait([search])
        if self.stamp != stamp:
            raise Outdated("The document has changed")
        return search.result()

    async def _diagnose(self, respelling: bool) -> list[Diagnostic]:
        findings = self.findings()
        try:
            meant = self._history.follow(Snapshot(self.analysis))
            steps = diagnose_steps(self.analysis, self._recent.span, respelling=respelling, meant=meant)
            diagnostics = await drain(steps, IDLE)
            if self.untried:
                diagnostics = await drain(marked(Snapshot(self.analysis), self.untried(), diagnostics), IDLE)
            return with_causes(Index(self.analysis), diagnostics)
        except Exception:
            log.exception("the search for fixes failed")
            return findings

    async def newest_diagnosed(self) -> list[Diagnostic]:
        """Follows the edits that come meanwhile."""
        while True:
            await self.settle()
            try:
                return await self.diagnosed()
            except Outdated:
                continue
