"""All that a rule may ask and say besides its node, its inputs and its result."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from enum import Enum
from typing import Any, Protocol, TypeAlias

from shapelens.graph.model import Graph, Node
from shapelens.graph.uses import Use
from shapelens.shapes.dims import Dim
from shapelens.shapes.failure import Failure
from shapelens.shapes.tensor import Tensor

Inputs: TypeAlias = tuple[Tensor | None, ...]
Outputs: TypeAlias = tuple[Tensor, ...]


class Outside(Enum):
    """Keys of facts that the text does not hold."""

    FILENAME = "the file's name"
    SCALE = "the scale that the user asks for"
    WEIGHTS = "the path of the weights that the user names"


class FileFacts(Protocol):
    def fact(self, key: Hashable, default: Any = None) -> Any:
        """The value of the last fact with this key."""

    def facts(self, key: Hashable) -> tuple[Any, ...]:
        """The values of all facts with this key, in file order."""


class Context(FileFacts, Protocol):
    """Each read is recorded, so the rule runs again when what it read changes."""

    def bindings(self) -> Any:
        """What the caller of this graph passed to `infer`; None in the main graph and in one that stands alone."""

    def own_name(self) -> str:
        """For a rule whose result depends on it. Nodes that are alike then no longer share that result."""

    def recorded(self, output: int) -> Tensor | None:
        """The file's record of an output, even with --ignore-declared. The engine merges records by itself."""

    def symbol(self, output: int, axis: int, *, hidden: bool = False) -> Dim:
        """A symbol for a dim of this node's output. A hidden one stands for a size that depends on data."""

    def infer(
        self,
        graph: Graph,
        inputs: Sequence[Tensor | None] | None,
        *,
        bindings: Hashable = None,
        records: bool = True,
        checked: bool = True,
        sized: bool = True,
        always: bool = False,
    ) -> tuple[Tensor, ...]:
        """The results of a graph, with `inputs` as the outputs of its parameters; a None leaves one to its own rule.

        Without `records`, the graph's recorded shapes are neither used nor checked.
        Unless `checked`, this is a trial: nothing in the graph is reported or shown.
        Unless `sized`, the graph sees only the types of the names around it.
        Only if it runs `always` when this node does, as a function does, is what it needs required of the inputs.
        """

    def report(self, failure: Failure) -> None:
        """A finding that does not stop the rule."""

    def assume(self, reason: str) -> None:
        """Says, before its checks, that the rule is a guess. What follows from it is shown so, and is never an error.

        A proof takes no guess, so there this raises Failure, as for an operator without a rule.
        """

    def remark(self, text: str) -> None:
        """A line for the node's hover."""

    def note(self, use: Use) -> None:
        """Says what the rule read, or what its work costs."""


class Watcher(Protocol):
    """Stands between the engine and every rule. Unless a node runs `always`, it lies in a branch or a loop."""

    def watch(self, node: Node, inputs: Inputs, rule: Callable[[Inputs], Outputs], *, always: bool) -> Outputs:
        """Runs the rule."""

    def refuse(self, node: Node, failure: Failure, *, always: bool) -> None:
        """Hears of a refusal, an error that a rule went on from, or the lack of a rule."""


def with_symbols(x: Tensor, context: Context, *, hidden: bool = False) -> Tensor:
    """A graph input with a symbol for each unknown dim, so that the dim equals itself downstream."""
    if x.shape is None or None not in x.shape:
        return x
    dims = [context.symbol(0, axis, hidden=hidden) if dim is None else dim for axis, dim in enumerate(x.shape)]
    return x._replace(shape=tuple(dims))
