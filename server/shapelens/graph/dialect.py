"""What a file format tells the engine, the repair search and the editor features."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from enum import Enum
from typing import TYPE_CHECKING, Any, NamedTuple

from shapelens.graph.context import Context, FileFacts
from shapelens.graph.conversions import Conversions
from shapelens.graph.diagnostic import Diagnostic
from shapelens.graph.files import Elsewhere
from shapelens.graph.model import Fact, Graph, Item, Mark, Node, Record, Role
from shapelens.graph.naming import Naming
from shapelens.graph.rewrite import Rewrite
from shapelens.graph.site import Site
from shapelens.graph.spot import Spot, Word
from shapelens.graph.uses import Adjustable, WeightUse
from shapelens.shapes.compare import contradicts, merge_tensors
from shapelens.shapes.failure import Failure, Severity
from shapelens.shapes.tensor import Shape, Tensor, show_shape
from shapelens.syntax.document import Document
from shapelens.syntax.tree import Block, Edit, Syntax

if TYPE_CHECKING:
    from shapelens.graph.flows import Flows


class Binding(Enum):
    """How a name finds its producer."""

    LATEST = "the latest earlier writer"
    ORDERED = "its one definition, which must come first unless it is an input or a constant"
    ANY = "its one definition, anywhere"


class Member(NamedTuple):
    node: Node
    weights: tuple[WeightUse, ...]


class Dialect(ABC):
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

    # Custom operators

    def operator_names(self, node: Node) -> Sequence[str]:
        """The names by which a user's rule may mean the node's operator, the most exact first."""
        return (node.op,) if node.role is Role.OPERATOR else ()

    def attribute(self, node: Node, name: str) -> object:
        """A number, a string or a list of these, for any operator; None if unknown. Raises KeyError if not written."""
        return node.attrs[name]

    def read_as(self, node: Node, op: str) -> bool:
        """Turns a node that was just read into one of a known operator, less the attributes that this lacks."""
        return False

    def likenesses(self, node: Node) -> Sequence[str] | None:
        """The known operators that a node without a rule may well be like; None if the format never hints at any."""
        return None

    def made(self, dtype: str | None, shape: Shape | None) -> Tensor:
        """The output of a user's rule."""
        return Tensor(dtype, shape)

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

    # Writing

    def write(self, site: Site, use: Adjustable, value: Any) -> Rewrite | None:
        """The least edits that give a use of this node another value; None for what the format cannot say."""
        return None

    def conversions(self) -> Conversions:
        return Conversions()

    def flows(self) -> Flows:
        """Where nodes take their inputs' axes, for resizing."""
        from shapelens.graph.flows import Flows

        return Flows()

    def refresh(self, record: Record, tensor: Tensor, text: str) -> Sequence[Edit] | None:
        """Edits that make a record state `tensor`, given its block's text. A record with no shape gets one."""
        return None

    def spell(self, name: str, mark: Mark, text: str) -> Edit | None:
        """Writes `name` for the word of a mark, given its block's text; None if the format cannot hold that name."""
        return Edit(mark.word, name) if mark.word and name else None

    # Helping someone who types

    def operators(self) -> Iterable[str]:
        """The names of the operators that the format knows."""
        return ()

    def has_rule(self, op: str) -> bool:
        return False

    def document(self, op: str, facts: FileFacts) -> Word | None:
        """What an operator does."""
        return None

    def argument(self, node: Node, name: str, facts: FileFacts) -> Word | None:
        """What the attribute of a mark means, where the text does not name it."""
        return None

    def elsewhere(self, node: Node, offset: int, facts: FileFacts) -> Elsewhere | None:
        """What is named at an offset of a node's block, if another file defines it."""
        return None

    def inner_port(self, node: Node, output: int) -> str | None:
        """What follows a node's name where a subgraph reads this output; None if it is as in the main graph."""
        return None

    def spot(self, block: Block, text: str, offset: int, facts: FileFacts) -> Spot | None:
        """What belongs at an offset of a block, given its text, which may be half typed."""
        return None
