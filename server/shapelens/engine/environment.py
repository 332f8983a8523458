"""What all graphs of one file share: its dialect, options and facts, and the results worth keeping."""

from __future__ import annotations

from bisect import insort
from collections.abc import Hashable, Iterable, Mapping, Sequence
from math import inf
from typing import TYPE_CHECKING, Any

from shapelens.config.options import InputShape, Options
from shapelens.engine.cell import Outcome
from shapelens.engine.reads import Reads
from shapelens.graph.context import Outside, Watcher
from shapelens.graph.dialect import Dialect
from shapelens.graph.files import Question
from shapelens.graph.model import Fact, Graph, Node, Record

if TYPE_CHECKING:
    from shapelens.engine.scope import Scope

MAX_SHARED_OUTCOMES = 20_000
MAX_SHARED_BODIES = 2_000


def position(item: Fact | Record | Node) -> int:
    return item.at.block.anchor + item.at.start


class Environment:
    def __init__(self, dialect: Dialect, options: Options, reads: Reads, filename: str) -> None:
        self.filename = filename
        self.reads = reads
        self.dialect = dialect
        self.options = options
        self.declarations: dict[Hashable, list[Fact]] = {}
        self.overrides: dict[str, InputShape] = {}
        self.outcomes: dict[Hashable, Outcome] = {}
        self.bodies: dict[Hashable, Scope] = {}
        self.keys_read: set[Hashable] = set()
        self.calling: list[Graph] = []
        self.expansion = 0  # nodes inferred in bodies for the current node of the main graph
        self.rules_run = 0
        self.watcher: Watcher | None = None
        self.body_steps = 0  # nodes inferred in bodies, ever
        self.pause_at = inf  # at so many, the rule that waits for a body is set aside

    def fact(self, key: Hashable, default: Any = None) -> Any:
        found = self.declarations.get(key)
        if found:
            return found[-1].value
        if key is Outside.WEIGHTS:
            return self.options.weights
        if type(key) is Outside:
            return self.filename if key is Outside.FILENAME else self.options.scale
        return self.reads.answer(key) if type(key) is Question else default

    def facts(self, key: Hashable) -> tuple[Any, ...]:
        return tuple(fact.value for fact in self.declarations.get(key, ()))

    def change_facts(self, removed: Sequence[Fact], added: Sequence[Fact], outdated: set[Question]) -> set[Hashable]:
        """Returns the keys whose values are now different, among them the `outdated` questions about other files."""
        before = {key: self.facts(key) for key in {fact.key for fact in (*removed, *added)}}
        for fact in removed:
            self.declarations[fact.key].remove(fact)
            if not self.declarations[fact.key]:
                del self.declarations[fact.key]
        for fact in added:
            insort(self.declarations.setdefault(fact.key, []), fact, key=position)
        changed = {key for key, values in before.items() if values != self.facts(key)}
        changed.update(outdated)
        if not changed.isdisjoint(self.keys_read):
            self.outcomes.clear()
            self.bodies.clear()
        return changed

    def varied(self, facts: Mapping[Fact, Fact]) -> Environment:
        """This environment with some facts replaced."""
        other = Environment(self.dialect, self.options, self.reads, self.filename)
        other.overrides, other.keys_read = self.overrides, self.keys_read
        other.declarations = dict(self.declarations)
        for key in {fact.key for fact in facts}:
            other.declarations[key] = [facts.get(fact, fact) for fact in self.declarations[key]]
        if all(old.value == new.value for old, new in facts.items()):
            other.outcomes, other.bodies = self.outcomes, self.bodies
        return other

    def trim(self) -> None:
        if len(self.outcomes) > MAX_SHARED_OUTCOMES:
            self.outcomes.clear()
        if len(self.bodies) > MAX_SHARED_BODIES:
            self.bodies.clear()

    def captures(self, node: Node) -> tuple[str, ...]:
        """The outer names that the graphs of a node use, directly or through the graphs that they call."""
        names: dict[str, None] = {}
        seen: set[Graph] = set()
        waiting: list[tuple[Graph, frozenset[str]]] = [(graph, frozenset()) for graph in self._closures(node)]
        while waiting:
            graph, around = waiting.pop()
            if graph in seen:
                continue
            seen.add(graph)
            nodes = [item for item in graph.items if isinstance(item, Node)]
            defined = around.union(name for inner in nodes for name in inner.outputs)
            for inner in nodes:
                names.update((name, None) for name in (*inner.inputs, *inner.controls) if name and name not in defined)
                waiting += [(body, defined) for body in self._closures(inner)]
        return tuple(names)

    def _closures(self, node: Node) -> Iterable[Graph]:
        graphs = (*node.bodies, *map(self.fact, node.calls))
        return [graph for graph in graphs if isinstance(graph, Graph) and graph.closure]
