"""What a file format tells the engine: how it is read, inferred and shown."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from enum import Enum
from typing import Any, NamedTuple

from shapelens.graph.context import Context, FileFacts
from shapelens.graph.diagnostic import Diagnostic
from shapelens.graph.model import Fact, Graph, Item, Mark, Node, Record
from shapelens.graph.naming import Naming
from shapelens.graph.parts.customising import Customising
from shapelens.graph.parts.helping import Helping
from shapelens.graph.parts.writing import Writing
from shapelens.graph.uses import WeightUse
from shapelens.shapes.compare import contradicts, merge_tensors
from shapelens.shapes.failure import Failure, Severity
from shapelens.shapes.tensor import Shape, Tensor, show_shape
from shapelens.syntax.document import Document
from shapelens.syntax.tree import Block, Syntax


class Binding(Enum):
    """How a name finds its producer."""

    LATEST = "the latest earlier writer"
    ORDERED = "its one definition, which must come first unless it is an input or a constant"
    ANY = "its one definition, anywhere"


class Member(NamedTuple):
    node: Node
    weights: tuple[WeightUse, ...]


class Dialect(Customising, Writing, Helping, ABC):
    """One instance serves every file of its form, so it holds nothing of any file."""

    name: str | None
    syntax: Syntax
    binding = Binding.ANY
    naming = Naming()
    is_checked = True  # at least the syntax
    records_define = False  # a name with a record needs no producer
    resizes_inputs = False  # the framework runs an input at other sizes than the numbers that it declares
    hides_rules = False  # its operators stand for whole models, so what they require is not known
    may_shadow = True  # a nested graph may define a name that a graph around it has
    has_phases = False  # `enabled` depends on the phase
    structural_facts: frozenset[Hashable] = frozenset()  # those that `enabled` reads
    tensor_word = "tensor"
    node_word = "node"
    record_op = ""  # shown as the operator of a tensor that only a record defines

    # Reading

    @abstractmethod
    def read(self, block: Block) -> Sequence[Item]:
        """What a block with a field holds, whatever its state of repair. The engine reports its parse errors."""

    @abstractmethod
    def marks(self, item: Node | Record | Fact) -> Iterable[Mark]:
        """Where the parts of an item are written; not those of the graphs that it holds."""

    def enabled(self, node: Node, facts: FileFacts, phase: str) -> bool:
        return True

    def variants(self, facts: FileFacts) -> Mapping[str, Sequence[str]]:
        """The options besides the phase that make this file another graph, with all their values, for safe fixes."""
        return {}

    def unchosen(self, facts: FileFacts) -> Mapping[str, Sequence[str]]:
        """The other values of the variants that nobody has chosen. The file is checked at each of them too."""
        return {}

    def choices(self, facts: FileFacts) -> Mapping[str, str]:
        """The present value of each variant."""
        return {}

    # Inference

    @abstractmethod
    def infer(self, node: Node, inputs: tuple[Tensor | None, ...], context: Context) -> Sequence[Tensor]:
        """The outputs of a node of any role; those left out are unknown. An absent input is None.

        It raises Failure to refuse the node. For an operator without a rule, the code is "unknown-operator".
        """

    def may_clash(self, key: Hashable, nodes: Sequence[Node]) -> bool:
        """A quick look at a group, in any order, that spares most groups `check_group`."""
        return len(nodes) > 1

    def check_group(self, key: Hashable, members: Sequence[Member]) -> Iterable[tuple[Node, Failure]]:
        """Checks across the nodes, in file order, that have `key` among their groups."""
        return ()

    def needs_reader(self, node: Node) -> bool:
        """Whether an operator is in vain if nothing reads it: it is no result for the framework, and has no effect.

        Under `PositionNaming`, the last layer is a result whatever this says.
        """
        return False

    def recursion(self, graph: Graph) -> Failure:
        """What to say of a graph that calls itself."""
        return Failure("cycle", f"'{graph.name}' calls itself, directly or through other functions")

    def reconcile(self, inferred: Tensor, recorded: Tensor) -> Tensor | None:
        """The inferred tensor with its gaps filled from the record, or None if they contradict each other."""
        return None if contradicts(inferred, recorded) else merge_tensors(inferred, recorded)

    def record_severity(self, record: Record, inferred: Tensor, facts: FileFacts) -> Severity:
        """Of a record that `inferred` contradicts."""
        return record.severity

    def override(self, declared: Tensor, shape: Shape, dtype: str | None) -> Tensor:
        """A graph input with the shape that the user asks for."""
        return declared.with_shape(shape).with_dtype(dtype or declared.dtype)

    def review(self, diagnostic: Diagnostic, facts: FileFacts) -> Diagnostic | None:
        """The last word on each diagnostic, for what only the whole file can tell."""
        return diagnostic

    def audit(self, document: Document, facts: FileFacts, found: Sequence[Diagnostic]) -> Sequence[Diagnostic]:
        """All that is said of a file, given what the engine found. It runs at each edit, so it suits small files."""
        return found

    # Showing

    def tensor_name(self, node: Node, output: int) -> str:
        return self.naming.name(node, output)

    def tensor_id(self, node: Node, output: int) -> str:
        return self.naming.id(node, output)

    @property
    def referent_word(self) -> str:
        """What a reference names."""
        return self.node_word if self.naming.names_nodes else self.tensor_word

    def show(self, tensor: Tensor) -> str:
        """A tensor in a message about its record, with all that `reconcile` compares."""
        return str(tensor) if tensor.dtype else show_shape(tensor.shape)

    def describe(self, tensor: Tensor) -> Sequence[str]:
        """Lines for a tensor's hover, beyond its type, shape, layout and elements."""
        return ()

    def json_fields(self, tensor: Tensor) -> dict[str, Any]:
        """Keys to add to, or replace in, a tensor's JSON."""
        return {}
