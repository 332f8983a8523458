"""`shapelens.analyze` and its results."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from shapelens.api.arguments import Dim, Graph, Inputs, Path, open_graph, options_for, sizes_layer
from shapelens.engine.analysis import Analysis
from shapelens.engine.places import node_place
from shapelens.engine.site import Net, Port
from shapelens.engine.snapshot import Snapshot
from shapelens.graph import diagnostic
from shapelens.graph.model import Role
from shapelens.ide.origins import origin_at
from shapelens.neighbours.disk import Disk
from shapelens.repair.diagnose import diagnose
from shapelens.repair.sizing.spelling import Spelling
from shapelens.repair.trial import finish
from shapelens.reports.data import show_tensor
from shapelens.reports.result import ends, usage_errors
from shapelens.shapes import tensor
from shapelens.shapes.dims import to_json
from shapelens.sources.origins import Frame
from shapelens.sources.source import Source
from shapelens.syntax.tree import Place
from shapelens.syntax.usage import UsageError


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
class Origin:
    """The line of code that a node was exported from, as the model records it."""

    module: str
    path: str
    line: int
    function: str
    code: str | None

    def __str__(self) -> str:
        return Frame(self.path, self.line, self.function, self.code).words()


@dataclass(frozen=True)
class Related:
    start: Position
    end: Position
    message: str
    origin: Origin | None = None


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
    origin: Origin | None = None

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
    assumed: bool = False  # it rests on a guess at a custom operator's rule

    def __str__(self) -> str:
        return show_tensor({"dtype": self.dtype, "shape": self.shape})


@dataclass(frozen=True)
class Requirement:
    """`condition` is a Python expression over the inputs' symbols, true at every size that the graph accepts."""

    condition: str
    words: str
    node: str  # the first that needs it
    start: Position
    end: Position

    def __str__(self) -> str:
        return self.words


@dataclass(frozen=True)
class Result:
    dialect: str | None  # None for protobuf text that is no graph
    diagnostics: tuple[Diagnostic, ...]
    tensors: tuple[Tensor, ...]
    inputs: tuple[Tensor, ...] = ()
    outputs: tuple[Tensor, ...] = ()
    requirements: tuple[Requirement, ...] = ()  # of the inputs' free dims
    complete: bool = False  # the requirements are sufficient too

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
    path: Graph | None = None,
    *,
    text: str | None = None,
    inputs: Inputs = (),
    dims: Mapping[str, int] | None = None,
    phase: Literal["train", "test"] | None = None,
    scale: str | None = None,
    dialect: str | None = None,
    ignore_declared: bool = False,
    strict_type: bool = False,
    strict_lens: bool = False,
    config: Path | None = None,
    weights: Path | None = None,
) -> Result:
    """Infers and checks the shapes of the graph in a file, or in `text`, for which `path` is then only a name.

    An ONNX model in memory, a `ModelProto` or its bytes, may stand in the place of `path`.
    `inputs` gives shapes by name, or in the sorted order of the inputs' names. A shape is a sequence such as
    `(1, 3, "height", None)`, or a string as `--input` takes it. `dims` gives symbols their sizes, as in
    `{"batch": 2}`. The other arguments are the command line's options.
    The `shapelens.yaml` nearest to `path` applies, unless `config` names another.

    What is wrong with the graph is in the result. A wrong call raises UsageError, and an unreadable file OSError.
    """
    source, name = open_graph(path, text)
    layer = sizes_layer(inputs, dims) | {"phase": phase, "scale": scale, "dialect": dialect}
    layer["weights"] = weights and os.fspath(weights)
    flags = {"ignore_declared": ignore_declared, "strict_type": strict_type, "strict_lens": strict_lens}
    analysis = Analysis(source.text, name, options_for(name, layer | flags, config), Disk(name)).settle()
    if weights and analysis.dialect.name != "caffe":
        raise UsageError("weights= is for Caffe nets, and this is none")
    diagnostics = diagnose(analysis)
    if (wrong := usage_errors(analysis, diagnostics)) and (inputs or dims or analysis.dialect.name):
        raise UsageError("; ".join(wrong))
    said = tuple(_diagnostic(analysis, source, found) for found in diagnostics)
    snapshot = Snapshot(analysis)
    tensors = tuple(_tensors(snapshot))
    if analysis.dialect.name is None:
        return Result(None, said, tensors)
    by_id = {tensor.id: tensor for tensor in tensors if tensor.graph is None}

    def at(ports: Iterable[Port]) -> tuple[Tensor, ...]:
        ids = (snapshot.dialect.tensor_id(site.node, output) for site, output in ports)
        return tuple(by_id[one] for one in ids if one in by_id)

    borders = at(snapshot.main.named_inputs().values()), at(_outputs(snapshot.main))
    if any(isinstance(dim, str) for one in borders[0] for dim in one.shape or ()):
        return Result(analysis.dialect.name, said, tensors, *borders, *_requirements(analysis))
    covered = snapshot.coverage()
    checked = not covered.reasons and not covered.unchecked_nodes and all(one.severity != "error" for one in said)
    return Result(analysis.dialect.name, said, tensors, *borders, complete=checked)


def _outputs(net: Net) -> list[Port]:
    """Those that the file names; in a format that names none, what no node reads."""
    sites = list(net.in_file_order())
    named = [site for site in sites if site.node.role is Role.OUTPUT]
    if named:
        return [port for site in named for port in site.origins()[: len(site.node.inputs)] if port]
    read = {port for site in sites for port in site.origins()}
    ports = (Port(site, one.output) for site in sites if site.node.inputs for one in site.tensors())
    return [port for port in ports if port not in read]


def _requirements(analysis: Analysis) -> tuple[tuple[Requirement, ...], bool]:
    from shapelens.sizes.cache import proof_of

    proof = finish(proof_of(Snapshot(analysis)))
    found = []
    for condition in proof.conditions:
        start, end = (Position(*one) for one in ends(analysis, node_place(analysis.dialect, condition.node)))
        found.append(Requirement(condition.expression, condition.words, condition.node.label, start, end))
    return tuple(found), proof.complete


def _diagnostic(analysis: Analysis, source: Source, found: diagnostic.Diagnostic) -> Diagnostic:
    def marked(place: Place) -> tuple[Position, Position]:
        start, end = ends(analysis, place)
        return Position(*start), Position(*end)

    def origin(place: Place) -> Origin | None:
        module, frame = origin_at(Snapshot(analysis), place, source)
        return Origin(".".join(module), *frame) if frame else None

    related = tuple(Related(*marked(one.place), one.message, origin(one.place)) for one in found.related)
    fixes = tuple(
        Fix(fix.title, fix.safe, tuple(Edit(*marked(edit.place), edit.text) for edit in fix.edits))
        for fix in found.fixes
    )
    return Diagnostic(
        *marked(found.place), found.code, found.severity, found.message, found.node, related, fixes, origin(found.place)
    )


def _tensors(snapshot: Snapshot) -> Iterator[Tensor]:
    spelling = Spelling(snapshot, wait=True)
    for named in snapshot.tensors():
        node = named.site.node
        yield Tensor(
            named.id,
            named.name,
            node.label,
            node.written_op,
            *_described(named.tensor, spelling),
            named.graph,
            named.assumed,
        )
    for graph, record in snapshot.bare_records():
        name = record.name
        yield Tensor(name, name, name, snapshot.dialect.record_op, *_described(record.tensor, spelling), graph)


def _described(
    found: tensor.Tensor, spelling: Spelling
) -> tuple[str | None, tuple[Dim, ...] | None, str | None, tuple[Dim, ...] | None]:
    shape = spelling.json(found.shape)
    strides = None if found.strides is None else tuple(map(to_json, found.strides))
    return found.dtype, None if shape is None else tuple(shape), found.layout, strides
