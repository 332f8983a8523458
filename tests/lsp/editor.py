"""A pytest-lsp client with the habits of an editor."""

import asyncio
import sys
from collections import defaultdict
from contextlib import asynccontextmanager
from itertools import count

from lsprotocol import converters, types
from pytest_lsp import ClientServerConfig, LanguageClient
from pytest_lsp.client import DEFAULT_CLIENT_FEATURES, register_lsp_features

from shapelens.text.buffer import Buffer
from shapelens.text.edits import Replacement, apply
from tests.ide.samples import offset_of

SERVE = [sys.executable, "-m", "shapelens", "serve"]
PATIENCE = 60  # seconds, after which a test fails rather than hangs
PUBLISH = types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS
RECORDED = (
    PUBLISH,
    "shapelens/status",
    types.WORKSPACE_INLAY_HINT_REFRESH,
    types.WORKSPACE_CODE_LENS_REFRESH,
    types.CLIENT_REGISTER_CAPABILITY,
    types.WINDOW_SHOW_MESSAGE,
    types.WINDOW_SHOW_DOCUMENT,
)

_numbers = count()


def _converter():
    """lsprotocol's own takes an action that has a command for a mere command."""
    made = converters.get_converter()
    made.register_structure_hook(
        types.Command | types.CodeAction, lambda json, _: made.structure(json, types.CodeAction)
    )
    return made


class Editor(LanguageClient):
    def __init__(self):
        super().__init__(converter_factory=_converter)
        self.encoding = "utf-16"
        self.heard = defaultdict(list)
        self._news = asyncio.Event()
        register_lsp_features(self, DEFAULT_CLIENT_FEATURES | {method: self._recorder(method) for method in RECORDED})

    def _recorder(self, method):
        def record(params):
            self.heard[method].append(params)
            self._news.set()

        return record

    async def hears(self, method, fits=lambda params: True):
        """The latest message that fits, once there is one."""
        async with asyncio.timeout(PATIENCE):
            while not (found := list(filter(fits, self.heard[method]))):
                self._news.clear()
                await self._news.wait()
        return found[-1]

    async def ask(self, method, params):
        """JSON in and out, but for the methods of LSP, whose results are typed."""
        if kind := types.METHOD_TO_TYPES.get(method):
            params = self.protocol._converter.structure(params, kind[2])
        return await asyncio.wait_for(self.protocol.send_request_async(method, params), PATIENCE)

    def open(self, text, uri=None):
        return File(self, uri or f"untitled:net{next(_numbers)}.prototxt", text)


class File:
    def __init__(self, editor, uri, text):
        self.editor, self.uri, self.text, self.version = editor, uri, text, 1
        editor.text_document_did_open(types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "", 1, text)))

    def position(self, offset):
        line, character = Buffer(self.text).position(offset, self.editor.encoding)
        return {"line": line, "character": character}

    def at(self, marked):
        return self.position(offset_of(self.text, marked))

    def span(self, range):
        buffer = Buffer(self.text)
        return tuple(buffer.offset(end.line, end.character, self.editor.encoding) for end in (range.start, range.end))

    def under(self, range):
        return self.text[slice(*self.span(range))]

    def splice(self, start, end, new):
        where = types.Range(*(types.Position(**self.position(offset)) for offset in (start, end)))
        self.send(types.TextDocumentContentChangePartial(range=where, text=new))
        self.text = apply(self.text, [Replacement(start, end, new)])

    def send(self, change):
        self.version += 1
        identifier = types.VersionedTextDocumentIdentifier(uri=self.uri, version=self.version)
        self.editor.text_document_did_change(types.DidChangeTextDocumentParams(identifier, [change]))

    def replace(self, old, new):
        start = self.text.index(old)
        self.splice(start, start + len(old), new)

    def apply(self, edit):
        edits = edit.changes[self.uri] if edit.changes else edit.document_changes[0].edits
        for start, end, new in sorted([(*self.span(edit.range), edit.new_text) for edit in edits], reverse=True):
            self.splice(start, end, new)

    def close(self):
        self.editor.text_document_did_close(types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(self.uri)))

    async def ask(self, feature, marked=None, **params):
        params |= {"textDocument": {"uri": self.uri}} | ({"position": self.at(marked)} if marked else {})
        return await self.editor.ask(f"textDocument/{feature}", params)

    async def hover(self, marked):
        return (await self.ask("hover", marked)).contents.value

    async def hints(self):
        return await self.ask("inlayHint", range={"start": self.position(0), "end": self.position(len(self.text))})

    async def actions(self, marked, **context):
        where = {"start": self.at(marked), "end": self.at(marked)}
        return await self.ask("codeAction", range=where, context={"diagnostics": [], **context})

    async def published(self, fits=lambda diagnostics: True):
        def is_it(params):
            return (params.uri, params.version) == (self.uri, self.version) and fits(params.diagnostics)

        return list((await self.editor.hears(PUBLISH, is_it)).diagnostics)


@asynccontextmanager
async def started(capabilities, **params):
    editor = await ClientServerConfig(SERVE, client_factory=Editor).start()
    try:
        if isinstance(capabilities, dict):
            capabilities = converters.get_converter().structure(capabilities, types.ClientCapabilities)
        result = await editor.initialize_session(types.InitializeParams(capabilities, **params))
        editor.offers = result.capabilities
        editor.encoding = types.PositionEncodingKind(result.capabilities.position_encoding).value
        yield editor
    finally:
        await editor.shutdown_session()
        await editor.stop()
