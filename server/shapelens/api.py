"""The Python interface: `shapelens.analyze` and its results."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from shapelens.config.layers import options_from_json
from shapelens.config.settings import resolve
from shapelens.engine.analysis import Analysis
from shapelens.engine.snapshot import Snapshot
from shapelens.graph import diagnostic
from shapelens.repair.diagnose import diagnose
from shapelens.reports.data import show_tensor
from shapelens.reports.result import ends, usage_errors
from shapelens.shapes import tensor
from shapelens.shapes.dims import to_json
from shapelens.sources.opening import read_graph
from shapelens.syntax.tree import Place
from shapelens.syntax.usage import UsageError as UsageError

Dim: TypeAlias = int | str | None
Dims: TypeAlias = str | Sequence[Dim]


class Position(NamedTuple):
    """Both start at 1, and columns count code points. The end of a range is exclusive."""

    line: int
    column: int


@dataclass(frozen=True)
class Edit:
    start: Position
    end: Position
    text: str


@dataclass(frozen=True)
class Fix:
    title: str
    safe: bool
    edits: tuple[Edit, ...]


@dataclass(frozen=True)
class Related:
    start: Position
    end: Position
    message: str


@dataclass(frozen=True)
class Diagnostic:
    start: Position
    end: Position
    code: str
    severity: Literal["error", "warning", "information", "hint"]
    message: str
    node: str | None
    related: tuple[Related, ...]
    fixes: tuple[Fix, ...]  # best first

    def __str__(self) -> str:
        return f"{self.start.line}:{self.start.column}: {self.severity}[{self.code}]: {self.message}"


@dataclass(frozen=True)
class Tensor:
    """None is unknown. A dim that is a string is an expression over the inputs' symbols."""

    id: str
    name: str
    node: str
    op: str
    dtype: str | None
    shape: tuple[Dim, ...] | None
    layout: str | None
    strides: tuple[Dim, ...] | None
    graph: str | None  # None for the main graph

    def __str__(self) -> str:
        return show_tensor({"dtype": self.dtype, "shape": self.shape})


@dataclass(frozen=True)
class Result:
    dialect: str | None  # None for protobuf text that is no graph
    diagnostics: tuple[Diagnostic, ...]
    tensors: tuple[Tensor, ...]

    @property
    def ok(self) -> bool:
        """Whether there is no error."""
        return all(diagnostic.severity != "error" for diagnostic in self.diagnostics)

    def tensor(self, name: str, graph: str | None = None) -> Tensor:
        """The tensor with this id, or else the last with this name. Raises KeyError."""
        tensors = [tensor for tensor in reversed(self.tensors) if tensor.graph == graph]
        found = [tensor for tensor in tensors if tensor.id == name] or [t for t in tensors if t.name == name]
        if not found:
            raise KeyError(name)
        return found[0]


def analyze(
    path: str | os.PathLike[str] | None = None,
    *,
    text: str | None = None,
    inputs: Mapping[str, Dims] | Sequence[Dims] = (),
    dims: Mapping[str, int] | None = None,
    phase: Literal["train", "test"] | None = None,
    dialect: str | None = None,
    ignore_declared: bool = False,
    strict_type: bool = False,
    strict_lens: bool = False,
    config: str | os.PathLike[str] | None = None,
) -> Result:
    """Infers and checks the shapes of the graph in a file, or in `text`, for which `path` is then only a name.

    `inputs` gives shapes by name, or in the sorted order of the inputs' names. A shape is a sequence such as
    `(1, 3, "height", None)`, or a string as `--input` takes it. `dims` gives symbols their sizes, as in
    `{"batch": 2}`. The other arguments are the command line's options.
    The `shapelens.yaml` nearest to `path` applies, unless `config` names another.

    What is wrong with the graph is in the result. A wrong call raises UsageError, and an unreadable file OSError.
    """
    if path is None and text is None:
        raise UsageError("give a path, or the graph as text=")
    name = "" if path is None else os.fspath(path)
    sizes = [f"{symbol}={size}" for symbol, size in (dims or {}).items()]
    layer = {"inputs": _input_texts(inputs), "dims": sizes, "phase": phase, "dialect": dialect}
    flags = {"ignore_declared": ignore_declared, "strict_type": strict_type, "strict_lens": strict_lens}
    if name or config:
        options = resolve(name, layer | flags, os.fspath(config) if config else None)
    else:
        options = options_from_json(layer | flags)
    analysis = Analysis(read_graph(name) if text is None else text, name, options).settle()
    diagnostics = diagnose(analysis)
    if (wrong := usage_errors(analysis, diagnostics)) and (inputs or dims or analysis.dialect.name):
        raise UsageError("; ".join(wrong))
    said = tuple(_diagnostic(analysis, found) for found in diagnostics)
    return Result(analysis.dialect.name, said, tuple(_tensors(Snapshot(analysis))))


def _input_texts(inputs: Mapping[str, Dims] | Sequence[Dims]) -> list[str]:
    def written(dims: Dims) -> str:
        if isinstance(dims, int):
            raise UsageError("each of the inputs is a whole shape, as in inputs=[(1, 3, 224, 224)]")
        return dims if isinstance(dims, str) else ",".join("?" if dim is None else str(dim) for dim in dims)

    if isinstance(inputs, Mapping):
        return [f"{name}={written(dims)}" for name, dims in inputs.items()]
    return [inputs] if isinstance(inputs, str) else list(map(written, inputs))


def _diagnostic(analysis: Analysis, found: diagnostic.Diagnostic) -> Diagnostic:
    def marked(place: Place) -> tuple[Position, Position]:
        start, end = ends(analysis, place)
        return Position(*start), Position(*end)

    related = tuple(Related(*marked(one.place), one.message) for one in found.related)
    fixes = tuple(
        Fix(fix.title, fix.safe, tuple(Edit(*marked(edit.place), edit.text) for edit in fix.edits))
        for fix in found.fixes
    )
    return Diagnostic(*marked(found.place), found.code, found.severity, found.message, found.node, related, fixes)


def _tensors(snapshot: Snapshot) -> Iterator[Tensor]:
    for named in snapshot.tensors():
        node = named.site.node
        yield Tensor(named.id, named.name, node.label, node.written_op, *_described(named.tensor), named.graph)
    for graph, record in snapshot.bare_records():
        name = record.name
        yield Tensor(name, name, name, snapshot.dialect.record_op, *_described(record.tensor), graph)


def _described(found: tensor.Tensor) -> tuple[str | None, tuple[Dim, ...] | None, str | None, tuple[Dim, ...] | None]:
    shape, strides = (None if dims is None else tuple(map(to_json, dims)) for dims in (found.shape, found.strides))
    return found.dtype, shape, found.layout, strides
