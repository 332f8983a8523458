"""Where a node came from: the module and the line of code that its exporter noted. All of it is untrusted text."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple, Protocol

NAME, DOC = "name", "doc_string"  # their keys among a node's notes, beside those of its metadata
MAX_TEXT = 300  # characters of a path, a name or a line

_PYTHON_FRAME = re.compile(r'^ *File "(.+)", line ([1-9][0-9]{0,8}), in (\S+)\r?$(?:\n {4,}(\S.*))?', re.MULTILINE)
_SCRIPT_FRAME = re.compile(r"^(.+)\(([1-9][0-9]{0,8})\): (\S+)\r?$", re.MULTILINE)
# A folder of the user's may be called torch too.
_TORCH = re.compile(
    r"-packages/torch/|(?:^|/)torch/(?:(?:nn|onnx|jit|fx|export|autograd|_\w+)/|(?:functional|_\w+)\.py)"
)
_EXPORTER = re.compile(r"(?:^|/)torch/(?:jit/_trace\.py|onnx/)")
_QUOTED = re.compile(r"'([^']*)'")


class Frame(NamedTuple):
    path: str  # on the machine of the export, with forward slashes
    line: int
    function: str
    code: str | None  # TorchScript records none

    def words(self, path: str | None = None) -> str:
        return f"{path or self.path.rpartition('/')[2]}:{self.line}: {self.statement}"

    @property
    def statement(self) -> str:
        return self.code or f"in {self.function}"


class Origin(NamedTuple):
    module: tuple[str, ...] = ()  # the outermost first
    frame: Frame | None = None  # the innermost outside torch


class Annotated(Protocol):
    """A `Source`, for the layers that may not know its dialects."""

    is_binary: bool

    def node_notes(self, offset: int) -> dict[str, str]: ...


class NotedNode(NamedTuple):
    outputs: Sequence[str]
    notes: Mapping[str, str]


class NamedNotes:
    """A model's notes by what outlasts an edit of its text: a node's name, or its outputs. Read on first use."""

    def __init__(self, read: Callable[[], Iterable[NotedNode]]) -> None:
        self._read = read

    def of(self, name: str, outputs: Sequence[str]) -> Mapping[str, str]:
        """Empty where several nodes fit, as they may in subgraphs and functions."""
        return next((self._known[key] for key in _keys(name, outputs) if key in self._known), {})

    @cached_property
    def _known(self) -> dict[Hashable, Mapping[str, str]]:
        known: dict[Hashable, Mapping[str, str]] = {}
        with suppress(OSError):  # the text outlives its model
            for outputs, notes in self._read():
                known |= {key: {} if key in known else notes for key in _keys(notes[NAME], outputs)}
        return known


def _keys(name: str, outputs: Sequence[str]) -> list[Hashable]:
    return list(filter(None, [(name, tuple(outputs)), name, tuple(outputs)]))


def read_origin(notes: Mapping[str, str]) -> Origin:
    """Without a recorded module path, the one in a name such as `/encoder/layer.0/Add`."""
    recorded = notes.get("pkg.torch.onnx.name_scopes")
    scopes = _QUOTED.findall(recorded) if recorded else notes.get(NAME, "").split("/")
    return Origin(_relative([scope for scope in scopes[:-1] if scope]), _innermost(notes))


def _relative(scopes: Sequence[str]) -> tuple[str, ...]:
    """Torch repeats the parent in a child's name: `blocks`, `blocks.2`, `blocks.2.1`."""
    return tuple(scope.removeprefix(f"{parent}.") for parent, scope in zip(["", *scopes], scopes, strict=False))


def _innermost(notes: Mapping[str, str]) -> Frame | None:
    if trace := notes.get("pkg.torch.onnx.stack_trace"):
        frames = [_frame(*parts) for parts in reversed(_PYTHON_FRAME.findall(trace))]
    else:
        # TorchScript lists the innermost first, and goes on past the model to the script that exports it.
        listed = (_frame(*parts) for parts in _SCRIPT_FRAME.findall(notes.get(DOC, "")))
        frames = list(takewhile(lambda frame: not _EXPORTER.search(frame.path), listed))
    return next((frame for frame in frames if frame.path.endswith(".py") and not _TORCH.search(frame.path)), None)


def _frame(path: str, line: str, function: str, code: str = "") -> Frame:
    return Frame(path.replace("\\", "/")[-MAX_TEXT:], int(line), function[:MAX_TEXT], code.strip()[:MAX_TEXT] or None)
