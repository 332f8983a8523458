"""Short ways to make a diagnostic with its drafts."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from shapelens.dialects.triton.message import Dims, Message, show
from shapelens.graph.diagnostic import Diagnostic, Fix
from shapelens.syntax.tree import Edit, Place

_LISTED = 6


def invalid(message: str, place: Place, *drafts: Fix) -> Diagnostic:
    return Diagnostic("invalid-config", "error", message, place, drafts=drafts)


def unchecked(message: str, place: Place) -> Diagnostic:
    return Diagnostic("not-checked", "information", message, place)


def warning(diagnostic: Diagnostic) -> Diagnostic:
    return diagnostic._replace(severity="warning")


def fix(title: str, *edits: Sequence[Edit]) -> Fix:
    return Fix(title, tuple(edit for some in edits for edit in some))


def setting(message: Message, name: str, text: object) -> Fix:
    return fix(f"Set {name}: {text}", message.set(name, str(text)))


def setting_dims(message: Message, dims: Dims) -> Fix:
    """It has no edits if a dim is unknown."""
    return fix(f"Set dims: {show(dims)}", [] if None in dims else message.set_dims(dims))


def removing(message: Message, name: str) -> Fix:
    return fix(f"Remove {name}", message.unset(name))


def listed(names: Iterable[str]) -> str:
    quoted = [f"'{name}'" for name in names]
    return ", ".join(quoted[:_LISTED]) + f" and {len(quoted) - _LISTED} more" * (len(quoted) > _LISTED) or "none"
