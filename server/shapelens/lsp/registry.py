"""The handlers of all sessions. Importing a module of `features` adds its own."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, NamedTuple, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from shapelens.lsp import wire
from shapelens.lsp.server import Server
from shapelens.lsp.view import View

F = TypeVar("F", bound=Callable[..., Any])
ViewHandler = TypeVar("ViewHandler", bound=Callable[[View, Any], Awaitable[Any]])

# These take the place of pygls's handlers, which would run as well.
_REPLACED = (types.TEXT_DOCUMENT_DID_OPEN, types.TEXT_DOCUMENT_DID_CHANGE, types.TEXT_DOCUMENT_DID_CLOSE, types.EXIT)


class RequestFailed(JsonRpcException):
    """A sound request that cannot be granted. Editors show the message."""

    CODE = types.LSPErrorCodes.RequestFailed.value
    MESSAGE = "Request failed"


class _Feature(NamedTuple):
    method: str
    options: Any
    handler: Callable[..., Any]
    local: bool


_features: list[_Feature] = []
_commands: dict[str, Callable[..., Any]] = {}


def feature(method: str, options: Any = None, *, local: bool = False) -> Callable[[F], F]:
    """For a handler of the server and the parameters. A `local` one is not offered to remote clients."""

    def add(handler: F) -> F:
        _features.append(_Feature(method, options, handler, local))
        return handler

    return add


def command(name: str) -> Callable[[F], F]:
    """For a handler of the server and a command's arguments. It is not offered to remote clients."""

    def add(handler: F) -> F:
        _commands[name] = handler
        return handler

    return add


def document_feature(method: str, options: Any = None) -> Callable[[ViewHandler], ViewHandler]:
    """For a handler of a view of the document that the request names. If that is not open, the answer is null."""

    def add(handler: ViewHandler) -> ViewHandler:
        async def run(server: Server, params: Any) -> Any:
            document = server.document(params.text_document.uri)
            return await handler(await View.of(server, document), params) if document else None

        feature(method, options)(run)
        return handler

    return add


def install(server: Server) -> None:
    for method, options, handler, local in _features:
        if method in _REPLACED:
            server.protocol.fm.add_builtin_feature(method, partial(handler, server))
        elif server.finder or not local:
            server.feature(method, options)(partial(handler, server))
    for name, handler in _commands.items() if server.finder else ():
        server.command(name)(_bound(handler, server))


def _bound(handler: Callable[..., Any], server: Server) -> Callable[..., Any]:
    """Not `partial`, whose annotations pygls would match with the wrong arguments."""
    return lambda *arguments: handler(server, *arguments)


def parameter(params: Any, name: str, kind: type, *, required: bool = True) -> Any:
    """One parameter of a custom method."""
    value = params.get(name) if isinstance(params, dict) else None
    if value is None and not required:
        return None
    try:
        return value if isinstance(value, kind) else _structured(value, kind)
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise JsonRpcInvalidParams(f"'{name}' must be a {kind.__name__}") from error


def _structured(value: Any, kind: type) -> Any:
    if kind is not types.Position:
        raise TypeError(kind)
    return wire.converter().structure(value, kind)
