"""The Python interface, which the package's top level gives out."""

from shapelens.api.analysis import (
    Diagnostic,
    Edit,
    Fix,
    Origin,
    Position,
    Related,
    Requirement,
    Result,
    Tensor,
    analyze,
)
from shapelens.api.editing import Edited, apply_fix
from shapelens.api.resizing import ResizeError, resize
from shapelens.syntax.usage import UsageError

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
