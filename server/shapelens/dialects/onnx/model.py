"""What a reader of either form makes: nodes whose attributes are plain values, and the facts of a model.

A graph's `value_info` is a Record, and its output is an output node and a Record. A subgraph is a Graph with
`closure`; a local function is a Fact whose Graph has a Function as its data.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from math import prod
from typing import Any, NamedTuple, TypeAlias

from shapelens.dialects.onnx.payload import Payload
from shapelens.graph.model import Fact, Graph, Node, Role
from shapelens.shapes.dtypes import is_integer, unpack
from shapelens.shapes.tensor import Element, Tensor
from shapelens.shapes.values import constant, small_shape
from shapelens.syntax.tree import At

Opsets: TypeAlias = Mapping[str, int] | None

IR_VERSION = "ir_version"
BROKEN_HEADER = "broken header"  # a fact: what the header seems to lack may be there
MAX_FLOATS = 16  # more are weights, and never decide a shape
NO_ATTRIBUTES: Mapping[str, Any] = {}
DOMAIN_PREFIXES = ("", "ai.onnx.ml.", "ai.onnx.preview.", "com.microsoft.")  # of the operators that have rules
_OWN_DOMAINS = ("", "ai.onnx.ml")


def canonical(domain: str) -> str:
    return "" if domain == "ai.onnx" else domain


def opset_key(domain: str) -> Hashable:
    return "opset", canonical(domain)


def function_key(domain: str, name: str, overload: str = "") -> Hashable:
    return "function", canonical(domain), name, overload


def input_key(name: str) -> Hashable:
    return "input", name


class Reference(NamedTuple):
    """The value of an attribute that stands for one of the enclosing function's."""

    name: str


class Stored(NamedTuple):
    """A tensor written in the file. It has no payload if only its type and dims are."""

    tensor: Tensor
    payload: Payload | None = None


class Attribute(NamedTuple):
    """`kind` is AttributeProto's type in lower case.

    The value is an int, a float, a str, a Stored (for a sparse tensor too), a Graph, a Tensor (for a type), a tuple of
    one of these, or a Reference. `fault` says what is wrong with how it is written, to follow "attribute 'x' ".
    """

    kind: str
    value: Any
    fault: str = ""


class Function(NamedTuple):
    """A local function's attributes, with None for those that have no default."""

    attributes: Mapping[str, Attribute | None]


class Operation:
    """All of a node but its names. Nodes that share one also share the results of their rule.

    `opsets` are the imports of the enclosing function, by canonical domain; None outside a function.
    """

    __slots__ = ("attributes", "bodies", "calls", "domain", "name", "opsets", "overload", "values", "wanted")

    def __init__(
        self,
        name: str,
        domain: str,
        attributes: Iterable[tuple[str, Attribute]],
        outputs: Sequence[str],
        overload: str = "",
        opsets: Opsets = None,
    ) -> None:
        self.name = name
        self.domain = canonical(domain)
        self.overload = overload
        self.opsets = opsets
        self.wanted = tuple(map(bool, outputs))
        self.attributes: dict[str, Attribute] = {}
        for key, attribute in attributes:
            self.attributes[key] = attribute._replace(fault="is given twice") if key in self.attributes else attribute
        self.values = {key: attribute.value for key, attribute in self.attributes.items()}
        self.bodies = tuple(value for value in self.values.values() if isinstance(value, Graph))
        self.calls = () if self.domain in _OWN_DOMAINS else (function_key(domain, name, overload),)

    @property
    def full_name(self) -> str:
        return f"{self.domain}.{self.name}" if self.domain else self.name


def stored(
    dtype: str | None, dims: Sequence[int], payload: Payload | None, elements: Callable[[], Iterable[Element] | None]
) -> Stored:
    """`elements` is called only for a tensor that may decide a shape."""
    shape = tuple(dims)
    if 0 in shape:
        return Stored(constant(dtype, shape, ()), payload)
    size = prod(shape) if payload and small_shape(shape) is not None else 0
    if payload and size and (size <= MAX_FLOATS or is_integer(dtype) or dtype == "bool") and payload.fits(dtype, size):
        return Stored(constant(dtype, shape, elements()), payload)
    return Stored(Tensor(dtype, shape), payload)


def listed_elements(dtype: str | None, entries: Iterable[Any]) -> Iterable[Element] | None:
    if dtype == "float16":
        return unpack(dtype, b"".join((bits & 0xFFFF).to_bytes(2, "little") for bits in entries))
    return None if dtype in ("string", "bfloat16") else entries


def operator_node(at: At, name: str, inputs: Sequence[str], outputs: Sequence[str], operation: Operation) -> Node:
    node = Node(at, operation.name, name, inputs, outputs, operation.values, operation, data=operation)
    if name and operation.opsets is None:
        node.groups = (name,)
    if operation.bodies or operation.calls:
        node.bodies, node.calls = operation.bodies, operation.calls
    return node


def input_node(at: At, name: str, declared: Tensor) -> Node:
    return Node(at, "Input", "", (), (name,), NO_ATTRIBUTES, None, Role.INPUT, groups=(name,), data=declared)


def input_fact(node: Node) -> Fact:
    """Goes with each input of the main graph."""
    return Fact(node.at, input_key(node.outputs[0]), node)


def constant_node(at: At, name: str, value: Stored, main: bool = True) -> Node:
    """An initializer, of the `main` graph or of a subgraph."""
    data = value, main
    return Node(at, "Initializer", "", (), (name,), NO_ATTRIBUTES, data, Role.CONSTANT, groups=(name,), data=data)


def output_node(at: At, name: str) -> Node:
    return Node(at, "Output", "", (name,), (), NO_ATTRIBUTES, Role.OUTPUT, Role.OUTPUT)
