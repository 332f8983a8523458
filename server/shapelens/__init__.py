"""Tensor shapes for neural-network graphs kept as text.

The names in `__all__` are the public interface. Every submodule is internal.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from shapelens.api import (
        Diagnostic,
        Edit,
        Edited,
        Fix,
        Origin,
        Position,
        Related,
        Requirement,
        ResizeError,
        Result,
        Tensor,
        UsageError,
        analyze,
        apply_fix,
        resize,
    )

__all__ = [
    "Diagnostic",
    "Edit",
    "Edited",
    "Fix",
    "Origin",
    "Position",
    "Related",
    "Requirement",
    "ResizeError",
    "Result",
    "Tensor",
    "UsageError",
    "analyze",
    "apply_fix",
    "resize",
]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'shapelens' has no attribute '{name}'")
    from shapelens import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
