"""The other files that a graph depends on. To ask about one is to read a fact, so it is recorded like any other."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, Protocol

from shapelens.graph.context import FileFacts
from shapelens.shapes.dims import symbol
from shapelens.shapes.tensor import Tensor

VARIES = symbol("any")


class Question(NamedTuple):
    """The key of a fact. `path` starts at the graph's folder, and has forward slashes."""

    kind: str  # the name of a method of Neighbours
    path: str
    detail: str = ""


class Files(Protocol):
    def answer(self, question: Question) -> Any:
        """Plain JSON data, so that a client can send it. None is unknown."""


class Terminal(NamedTuple):
    """A model's input or output. A dim that varies is VARIES, and one that is unknown None."""

    tensor: Tensor  # an output as it is inferred without the file's records
    declared: Tensor | None = None  # of an output
    has_default: bool = False  # an input that is a weight too
    is_tensor: bool = True
    is_evident: bool = True  # its shape follows from shapes and constants alone, so a runtime infers it too


class Digest(NamedTuple):
    inputs: Mapping[str, Terminal]
    outputs: Mapping[str, Terminal]
    ir_version: int | None = None
    error: str | None = None  # why the file could not be read


class Refusal(NamedTuple):
    """A requirement of a model that some sizes break."""

    node: str
    words: str
    axes: Sequence[tuple[str, int]]  # the inputs' axes that it is about


class Elsewhere(NamedTuple):
    """A span of another file."""

    path: str
    text: str
    span: tuple[int, int]


class Neighbours:
    """What a dialect may ask, given a rule's context or any other facts. None is always "unknown", never "absent"."""

    def __init__(self, facts: FileFacts) -> None:
        self._facts = facts

    def _ask(self, kind: str, path: str, detail: str = "") -> Any:
        return self._facts.fact(Question(kind, path, detail))

    def name(self, path: str = "") -> str | None:
        """The last part of a path, such as "."; by default the name of the graph's own file."""
        name: str | None = self._ask("name", path)
        return name

    def kind(self, path: str) -> Literal["file", "folder", "absent"] | None:
        kind: Literal["file", "folder", "absent"] | None = self._ask("kind", path)
        return kind

    def folder(self, path: str) -> Sequence[str] | None:
        """The names in a folder, sorted. Those of folders end in a slash."""
        names: list[str] | None = self._ask("folder", path)
        return names

    def text(self, path: str) -> str | None:
        """Of a graph file, as an editor has it if it is open."""
        text: str | None = self._ask("text", path)
        return text

    def model(self, path: str) -> Digest | None:
        found = self._ask("model", path)
        if found is None:
            return None
        inputs, outputs = (
            {name: _terminal(*rest) for name, *rest in found.get(key, ())} for key in ("inputs", "outputs")
        )
        return Digest(inputs, outputs, found.get("ir_version"), found.get("error"))

    def refusal(self, path: str, inputs: Mapping[str, Sequence[int | None]]) -> Refusal | None:
        """What a model has against these sizes, whatever those left as None are; None if nothing is known."""
        found = self._ask("refusal", path, json.dumps(inputs))
        return Refusal(found["node"], found["words"], list(map(tuple, found["axes"]))) if found else None

    def weights(self, path: str) -> Mapping[str, Sequence[Tensor]] | None:
        """The types and shapes that a file holds under each name."""
        found = self._ask("weights", path)
        return None if found is None else {name: list(map(_tensor, tensors)) for name, tensors in found.items()}


def tensor_data(tensor: Tensor) -> list[Any]:
    shape = None if tensor.shape is None else [dim if isinstance(dim, int | None) else -1 for dim in tensor.shape]
    return [tensor.dtype, shape]


def _tensor(data: Sequence[Any]) -> Tensor:
    return Tensor(data[0], None if data[1] is None else tuple(VARIES if dim == -1 else dim for dim in data[1]))


def _terminal(tensor: Sequence[Any], declared: Sequence[Any] | None, *flags: bool) -> Terminal:
    return Terminal(_tensor(tensor), _tensor(declared) if declared else None, *flags)
