"""One client's session: its documents, its settings and what it can do."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable, Coroutine, Iterable
from typing import Any, NamedTuple, TypeAlias

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInternalError
from pygls.lsp.server import LanguageServer
from pygls.uris import from_fs_path, to_fs_path

from shapelens.config.layers import Layer, options_from_json
from shapelens.config.options import Options
from shapelens.config.settings import ConfigError
from shapelens.graph.files import Files, Question
from shapelens.lsp import wire
from shapelens.lsp.configs import Configs
from shapelens.lsp.document import OpenDocument, Outdated
from shapelens.lsp.positions import Positions
from shapelens.lsp.uris import identity, model_uri, uri_of
from shapelens.neighbours.disk import Disk
from shapelens.neighbours.sent import Sent
from shapelens.text.buffer import Buffer, Encoding

log = logging.getLogger(__name__)

NAME = "shapelens"

Finder: TypeAlias = Callable[[str], Iterable[str]]  # the graph files under a folder


class Settings(NamedTuple):
    layer: Layer
    inlay_hints: bool = True
    code_lens: bool = True


class Server(LanguageServer):
    """It keeps its own documents, since pygls's copy the whole text at each edit and misplace some line ends."""

    def __init__(self, version: str, finder: Finder | None) -> None:
        """Without a `finder` the client is remote, and no path that it names is opened."""
        super().__init__(NAME, version, protocol_cls=wire.Protocol, converter_factory=wire.converter)
        self.finder = finder
        self.documents: dict[str, OpenDocument] = {}  # by the identity of their URIs
        self.questions: dict[str, list[Question]] = {}  # what each file that is not open last asked about others
        self.settings = Settings({})
        self.configs = Configs(self._report_config)
        self.initialized = False
        self.is_shut_down = False
        self.encoding: Encoding = "utf-16"
        self.wants_status = False
        self.has_commands = False
        self.ended = asyncio.Event()
        self._tasks: set[asyncio.Task[None]] = set()

    def document(self, uri: str) -> OpenDocument | None:
        return self.documents.get(identity(uri))

    def positions(self, buffer: Buffer) -> Positions:
        return Positions(buffer, self.encoding)

    def capability(self, path: str) -> Any:
        """What the client said of itself under a dotted path; None if nothing."""
        found: Any = self.client_capabilities
        for name in path.split("."):
            found = getattr(found, name, None)
        return found

    def path_of(self, uri: str) -> str | None:
        """For the text of a binary model, the model's."""
        try:
            return to_fs_path(model_uri(uri) or uri) if self.finder else None
        except ValueError:
            return None

    def files_for(self, uri: str) -> Files:
        """The disk with the open documents over it, or else what the client sends."""
        path = self.path_of(uri)
        return Disk(path, self._open_text) if path else Sent()

    def _open_text(self, path: str) -> str | None:
        document = self.document(uri_of(path))
        return document.analysis.buffer.text if document else None

    def roots(self) -> list[str]:
        """The paths of the workspace's folders."""
        uris = [folder.uri for folder in self.workspace.folders.values()] or [self.workspace.root_uri or ""]
        return list(filter(None, map(self.path_of, uris)))

    def options_for(self, uri: str) -> Options:
        """The configuration file, then the editor's settings, then what is being tried."""
        document, path = self.document(uri), self.path_of(uri)
        if document and document.pinned:
            return document.pinned
        options = options_from_json(self.settings.layer, self.configs.options_for(path) if path else Options())
        return options_from_json(document.tried, options) if document else options

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Runs beside the requests, until the session ends."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._reap)
        return task

    def _reap(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        error = None if task.cancelled() else task.exception()
        if error and not isinstance(error, Outdated):
            log.error("background work failed", exc_info=error)

    def warn(self, message: str) -> None:
        self.window_show_message(types.ShowMessageParams(types.MessageType.Warning, f"{NAME}: {message}"))

    def report_server_error(self, error: Exception, source: Any) -> None:
        """Bugs go to the log, where pygls would open a dialog. A refusal is only the client's business."""
        if isinstance(error, JsonRpcInternalError) or not isinstance(error, JsonRpcException):
            log.error("a handler failed: %s", error, exc_info=True)

    def _report_config(self, path: str, error: ConfigError | None) -> None:
        diagnostics = []
        if error:
            line, column = max(error.line - 1, 0), max(error.column - 1, 0)
            where = types.Range(types.Position(line, column), types.Position(line, column + 1))
            diagnostics.append(types.Diagnostic(where, error.message, types.DiagnosticSeverity.Error, source=NAME))
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(from_fs_path(path) or path, diagnostics))

    def release(self) -> None:
        for task in self._tasks:
            task.cancel()
        while self.documents:
            self.documents.popitem()[1].close()
