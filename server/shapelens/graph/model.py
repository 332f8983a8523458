"""What a dialect reads from a block: nodes, recorded shapes and facts about the file."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any, Literal, NamedTuple, TypeAlias

from shapelens.graph.diagnostic import Diagnostic
from shapelens.shapes.failure import Severity
from shapelens.shapes.tensor import Tensor
from shapelens.syntax.tree import At, Place


class Role(Enum):
    OPERATOR = "operator"
    INPUT = "input"
    CONSTANT = "constant"  # may share its name with an input, and then wins
    OUTPUT = "output"  # its inputs are the graph's results
    DEFINITION = "definition"  # made by the engine, to infer a function that stands alone


@dataclass(slots=True, eq=False)
class Record:
    """The type and shape that the file states for a tensor."""

    at: At
    name: str
    tensor: Tensor
    severity: Severity = "error"  # of a contradiction


@dataclass(slots=True, eq=False)
class Node:
    """One operation, graph input, constant or graph output. Once read, only its place may change.

    Names are resolved by the engine. An input named "" is absent, and an output named "" is skipped.
    Under `PortNaming`, `outputs` holds the node's one name, `ports` says which output of each input's
    producer is meant, and the rule decides how many outputs there are.

    Nodes with equal `signature`s share the results of their rule, so it must stand for all that the rule reads from
    the node: typically the operator, the attributes' shared Fields and the number of outputs. None shares nothing.
    """

    at: At
    op: str
    name: str
    inputs: Sequence[str]
    outputs: Sequence[str]
    attrs: Mapping[str, Any]
    signature: Hashable = None
    role: Role = Role.OPERATOR
    ports: Sequence[int] | None = None
    controls: tuple[str, ...] = ()  # must exist and run first, but give no tensor; numbered after the inputs
    records: Sequence[Record | None] = ()  # by output, where a node holds its own
    bodies: tuple[Graph, ...] = ()  # graphs written inside it
    calls: tuple[Hashable, ...] = ()  # keys of the facts that hold graphs it calls
    groups: tuple[Hashable, ...] = ()  # see Dialect.check_group
    hoisted: bool = False  # defined before every other node, wherever it is written
    feedback: bool = False  # closes a legal loop: its consumers see an unknown tensor
    data: Any = None  # the dialect's own
    rule: Any = None  # the user's rule for its operator, which the engine sets as the node is read
    own_op: str = ""  # the operator as written, where that rule makes `op` another

    @property
    def written_op(self) -> str:
        return self.own_op or self.op

    @property
    def label(self) -> str:
        """What to call the node, since names are often optional."""
        return self.name or next((name for name in self.outputs if name), self.op)


class Operators(NamedTuple):
    """Lets an edit replace some operators of a Graph. They stand together in its list of items, in the text's order."""

    before: int  # how many other items precede them
    after: int
    read: Callable[[Sequence[Node], Sequence[At]], Sequence[Node] | None]  # what replaces some; None if more changes


@dataclass(slots=True, eq=False)
class Graph:
    """A graph other than the main one: a branch, a loop's body, a function or a submodule. It lies in one block."""

    at: At
    name: str
    items: Sequence[Node | Record]
    parameters: Sequence[Node]  # its INPUT nodes, in the order of a call's arguments
    closure: bool = False  # it sees the names around its caller
    standalone: bool = True  # held by a fact, it is also inferred by itself, from its declared inputs
    data: Any = None
    operators: Operators | None = None  # without it, an edit reads the whole block again

    @property
    def declarations(self) -> Sequence[Node | Record]:
        """Its inputs, constants, outputs and records, found without passing its operators where that is possible."""
        if self.operators is None:
            return [item for item in self.items if isinstance(item, Record) or item.role is not Role.OPERATOR]
        return [*self.items[: self.operators.before], *self.items[len(self.items) - self.operators.after :]]


@dataclass(slots=True, eq=False)
class Fact:
    """Something that holds for the whole file, such as an opset, or a function as a Graph. Keys may repeat."""

    at: At
    key: Hashable
    value: Any


Item: TypeAlias = Node | Record | Fact | Diagnostic
MarkKind: TypeAlias = Literal["op", "name", "input", "output", "attribute", "mention", "shape"]


class Mark(NamedTuple):
    """Where one part of an item is written.

    `key` is the index of an "input" or "output", the name of an "attribute", and the tensor's name for a "mention":
    a reference that carries no data, such as the name in a record. "name" is the node's own, and "shape" is the text
    that states a record's shape, with the output's index as key where a node holds it.
    `place` is what to underline; `word` is just the name, without quotes or port, and is what a rename replaces.
    """

    kind: MarkKind
    key: int | str | None
    place: Place
    word: Place | None = None
