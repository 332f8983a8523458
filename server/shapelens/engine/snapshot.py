"""A handle for one version of a file: the way in to its graphs, findings and trials for the layers above."""

from __future__ import annotations

from collections.abc import Generator, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from shapelens.config.options import InputShape, Options
from shapelens.engine import findings, listing, variant
from shapelens.engine.analysis import Analysis
from shapelens.engine.coverage import Coverage, coverage
from shapelens.engine.environment import Environment
from shapelens.engine.scope import Scope
from shapelens.engine.site import NamedTensor, Net, Site, WrongRecord
from shapelens.engine.trial import Trial
from shapelens.engine.view import Call
from shapelens.graph.context import Watcher
from shapelens.graph.diagnostic import Diagnostic
from shapelens.graph.dialect import Dialect
from shapelens.graph.model import Graph, Item, Record, Role
from shapelens.shapes.failure import Failure
from shapelens.shapes.tensor import Shape
from shapelens.syntax.document import Document
from shapelens.syntax.tree import Block, Edit


class Finding(NamedTuple):
    """A diagnostic with the node and the fault behind it, where inference found one."""

    diagnostic: Diagnostic
    site: Site | None = None
    fault: Failure | WrongRecord | None = None


class Snapshot:
    """The analysis must be settled, and the next edit makes this void. It implements graph.context.FileFacts."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self.filename = analysis.filename
        self.options = analysis.options
        self.buffer = analysis.buffer
        self.derived = analysis.derived  # shared by all snapshots of this version

    @property
    def dialect(self) -> Dialect:
        return self._analysis.dialect

    @property
    def document(self) -> Document:
        return self._analysis.document

    @property
    def items(self) -> Mapping[Block, Sequence[Item]]:
        return self._analysis.items

    @property
    def given(self) -> Mapping[str, InputShape]:
        """The user's input shapes that apply, by the name of their tensor."""
        return self._analysis.environment.overrides

    def fact(self, key: Hashable, default: Any = None) -> Any:
        return self._analysis.environment.fact(key, default)

    def facts(self, key: Hashable) -> tuple[Any, ...]:
        return self._analysis.environment.facts(key)

    # Graphs

    @property
    def main(self) -> Net:
        return Net(self.document, self._analysis.scope)

    def nets(self) -> list[Net]:
        """The main graph, then each other graph once: as its first caller sees it, or else as it stands alone."""
        return [Net(self.document, scope) for scope in self._analysis.scopes()]

    def uninferred(self, graph: Graph) -> Net:
        """A graph with only its names bound, for one that nothing calls."""
        scope = Scope(self._analysis.environment, Call(graph, open=True))
        for _ in scope.change((), graph.items):
            pass
        return Net(self.document, scope)

    def tensors(self) -> Iterator[NamedTensor]:
        """Graph by graph, in file order."""
        return (tensor for net in self.nets() for site in net.in_file_order() for tensor in site.tensors())

    def bare_records(self) -> Iterator[tuple[str | None, Record]]:
        """The records that define a tensor which no node writes, each with the name of its graph."""
        return listing.bare_records(self._analysis)

    def coverage(self) -> Coverage:
        return coverage(self._analysis)

    # Findings

    def findings(self) -> list[Finding]:
        """What is wrong, in file order, without root causes or fixes."""
        return [
            Finding(diagnostic, self._analysis.site(cell, scope) if cell else None, fault)
            for diagnostic, scope, cell, fault in self._analysis.findings()
        ]

    def admit(self, further: Iterable[Finding]) -> list[Finding]:
        """Further findings, as the dialect, the file's comments and the settings let them stand."""
        return [
            finding._replace(diagnostic=admitted.diagnostic)
            for finding in further
            for admitted in self._analysis.admit([findings.Finding(finding.diagnostic)])
        ]

    def describe(self, site: Site, fault: Failure | WrongRecord) -> list[Finding]:
        """A fault as a finding, if that is admitted."""
        return self.admit([Finding(findings.describe(site._scope, site._cell, fault), site, fault)])

    # The file as it might be

    def trial(self, edits: Iterable[Edit]) -> Generator[None, None, Trial | None]:
        """Reads the edited blocks alone. None if that cannot tell what they do; ValueError if they overlap."""
        overlay = yield from variant.overlay(self._analysis, edits)
        return Trial(self.main, overlay.fork(self._analysis), overlay.diagnostics) if overlay else None

    def edited(self, edits: Iterable[Edit]) -> Generator[None, None, Snapshot]:
        """A new analysis of the edited text, for what no trial can tell. ValueError if the edits overlap."""
        return _settled(variant.edited(self._analysis, edits))

    def under(self, options: Options) -> Generator[None, None, Snapshot]:
        """A new analysis of this text."""
        return _settled(Analysis(self.buffer.text, self.filename, options, self._analysis.reads))

    def supposing(self, inputs: Mapping[str, Shape], watcher: Watcher | None = None) -> Generator[None, None, Net]:
        """The same nodes inferred afresh, with these shapes for the inputs of these names, and without records."""
        present = self._analysis.environment
        options = self.options._replace(ignore_declared=True, strict_lens=False, strict_type=False)
        environment = Environment(self.dialect, options, present.reads, self.filename)
        environment.declarations, environment.watcher = present.declarations, watcher
        environment.overrides = dict(present.overrides)
        for name, shape in inputs.items():
            environment.overrides[name] = present.overrides.get(name, InputShape(name, shape))._replace(shape=shape)
        scope, main = Scope(environment, Call()), self._analysis.scope
        nodes = (node for node in main.cells if node.role is not Role.DEFINITION)
        yield from scope.change((), [*nodes, *(record for records in main.declared.values() for record in records)])
        yield from scope.infer()
        return Net(self.document, scope)

    def trim(self) -> None:
        """Frees what trials have left behind, if that is much."""
        self._analysis.environment.trim()


def _settled(analysis: Analysis) -> Generator[None, None, Snapshot]:
    yield from analysis.work()
    return Snapshot(analysis)
