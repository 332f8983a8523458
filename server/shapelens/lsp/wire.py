"""How messages become lsprotocol's types, and results become JSON."""

from __future__ import annotations

from enum import Enum, EnumType
from functools import cache
from typing import TYPE_CHECKING, Any

from lsprotocol import converters, types
from pygls.protocol import JsonRPCResponseMessage, LanguageServerProtocol

if TYPE_CHECKING:
    from cattrs import Converter

_LARGEST = 2**31 - 1


class Protocol(LanguageServerProtocol):
    def get_result_type(self, method: str) -> type[Any] | None:
        """The client's answers are taken as plain JSON, which cannot be of a wrong type."""
        return None


@cache
def converter() -> Converter:
    """Unlike pygls's own, it leaves the parameters of custom methods as JSON."""
    made = converters.get_converter()
    made.register_structure_hook(types.Position, _position)
    for kind in vars(types).values():
        if isinstance(kind, EnumType):
            made.register_structure_hook(kind, _member)
            made.register_unstructure_hook(kind, lambda member: getattr(member, "value", member))
    # What a handler has already made JSON, in slices, is not walked again.
    made.register_unstructure_hook(
        JsonRPCResponseMessage, lambda response: {"jsonrpc": "2.0", "id": response.id, "result": response.result}
    )
    return made


def _position(value: dict[str, Any], _: type) -> types.Position:
    """To refuse an edit for a position out of range would lose step with the client's text."""
    return types.Position(*(min(max(int(value[key]), 0), _LARGEST) for key in ("line", "character")))


def _member(value: Any, kind: type[Enum]) -> Any:
    """LSP lets a newer client send values that we do not know. Such a value stays as it is, and equals no member."""
    try:
        return kind(value)
    except ValueError:
        if isinstance(value, int | str):
            return value
        raise
