"""From blocks to nodes, and to the facts that hold submodules."""

from __future__ import annotations

from typing import NamedTuple

from shapelens.dialects.migraphx.notation import UNKNOWN_TYPE, decode
from shapelens.graph.diagnostic import Diagnostic, from_parse_error
from shapelens.graph.model import Fact, Graph, Item, Node, Record, Role
from shapelens.shapes.tensor import UNKNOWN, Tensor
from shapelens.syntax.migraphx.cursor import moved
from shapelens.syntax.migraphx.line import is_instruction
from shapelens.syntax.tree import At, Block, Field

MODULE_NAMES = "modules"  # the key of one fact for each submodule's name

_ROLES = {"@param": Role.INPUT, "@literal": Role.CONSTANT, "@return": Role.OUTPUT}


class Line(NamedTuple):
    """A node's `data`."""

    printed: Tensor = UNKNOWN
    modules: tuple[str, ...] = ()
    parameter: str = ""
    broken: bool = False


class Module(NamedTuple):
    """A graph's `data`."""

    returns: bool
    broken: bool


def module_key(name: str) -> tuple[str, str]:
    return "module", name


def read(block: Block, field: Field) -> list[Item]:
    at = At(block, field, block.field_start)
    said: list[Diagnostic] = []
    if is_instruction(field):
        return [_instruction(at, said, broken=bool(block.parse_errors)), *said]
    header = field.children[0] if field.children else None
    if header is None or header.raw is not None:
        return []
    graph = _submodule(at, (header.children[0].raw or "") if header.children else "", said)
    return [Fact(at, module_key(graph.name), graph), Fact(at, MODULE_NAMES, graph.name), *said]


def _instruction(at: At, said: list[Diagnostic], *, broken: bool) -> Node:
    parts = {child.name: child for child in at.field.children}
    name, op = at.field.name, _raw(parts.get("op"))
    role = _ROLES.get(op, Role.OPERATOR)
    printed = _printed(at, parts["shape"], said) if "shape" in parts else UNKNOWN
    attributes, modules = parts.get("attributes"), _names(parts.get("modules"))
    computed = role is Role.OPERATOR
    return Node(
        at,
        op,
        name,
        _names(parts.get("inputs")),
        () if role is Role.OUTPUT else (name,),
        _attributes(attributes) if attributes else {},
        (op, attributes, modules, broken, None if computed else parts.get("shape")),
        role,
        records=(Record(at, name, printed),) if computed else (None,),
        calls=tuple(map(module_key, modules)),
        data=Line(printed, modules, _raw(parts.get("parameter")), broken),
    )


def _raw(field: Field | None) -> str:
    return field.raw or "" if field else ""


def _names(field: Field | None) -> tuple[str, ...]:
    return tuple([child.raw or "" for child in field.children]) if field else ()


def _attributes(field: Field) -> dict[str, str]:
    if field.decoded is None:
        field.decoded = {child.name: child.raw for child in field.children}
    values: dict[str, str] = field.decoded
    return values


def _printed(at: At, shape: Field, said: list[Diagnostic]) -> Tensor:
    tensor, parse_errors = decode(shape)
    for parse_error in parse_errors:
        start = at.start + at.field.offsets[at.field.children.index(shape)]
        # Each release adds types.
        said.append(
            from_parse_error(
                at.block, moved(parse_error, start), "warning" if parse_error.code == UNKNOWN_TYPE else "error"
            )
        )
    return tensor


def _submodule(at: At, name: str, said: list[Diagnostic]) -> Graph:
    parse_errors = sorted(at.block.parse_errors, reverse=True)
    nodes = []
    for line in list(at.children())[1:]:
        while parse_errors and parse_errors[-1].start < line.start:
            parse_errors.pop()
        nodes.append(_instruction(line, said, broken=bool(parse_errors) and parse_errors[-1].start < line.place.end))
    returns = [node for node in nodes if node.role is Role.OUTPUT]
    for unreached in returns[1:]:
        unreached.role = Role.OPERATOR
    if nodes and not returns:
        # To `if`, `loop` and fused_reduce the last instruction is then the result (module::get_output_shapes).
        nodes.append(Node(nodes[-1].at, "@return", "", nodes[-1].outputs, (), {}, role=Role.OUTPUT, data=Line()))
    parameters = sorted((node for node in nodes if node.role is Role.INPUT), key=lambda node: node.data.parameter)
    defined = {node.name for node in nodes}
    closure = any(name not in defined for node in nodes for name in node.inputs) or any(node.calls for node in nodes)
    return Graph(at, name, nodes, parameters, closure, data=Module(bool(returns), bool(at.block.parse_errors)))
