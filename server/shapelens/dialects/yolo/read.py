"""From a block to its row, its setting or the graph's input, and where their parts are written."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from shapelens.dialects.yolo.catalog import Module
from shapelens.dialects.yolo.scaling import is_entry, is_number
from shapelens.graph.diagnostic import Diagnostic
from shapelens.graph.model import Fact, Item, Mark, Node, Role
from shapelens.graph.positions import IMAGE, referred
from shapelens.syntax.tree import At, Block, Field, Place
from shapelens.syntax.yolo.parser import SECTIONS, State
from shapelens.syntax.yolo.values import OPAQUE, Table, held

SETTINGS = [
    "nc",
    "scales",
    "depth_multiple",
    "width_multiple",
    "channel_multiple",
    "anchors",
    "kpt_shape",
    "reg_max",
    "end2end",
    "ch",
    "channels",
]
# Keys of facts, which no setting has:
LIGHT_HEAD = "light head"  # a module has appeared after which Ultralytics builds depthwise heads
DISORDERED = "disordered"  # the rows do not count in the order of the text
OTHER_ROWS = "other rows"  # a fork may count rows under a third key

ABSENT_SCALE = "absent scale"  # the subject of a diagnostic that `review` keeps only if it applies
_LIGHTENING = ("C3k2", "A2C2f", "C2fCIB")
_SHAPE = "A row is [from, repeats, module, [arguments]]"


class Written(NamedTuple):
    """A row's `data`; None for one that cannot be read."""

    sources: tuple[int, ...]
    is_list: bool  # `from` has brackets
    repeats: int
    arguments: tuple[Any, ...]
    module: Module | None


def read(block: Block, field: Field, modules: Mapping[str, Module], first_row: int) -> list[Item]:
    at, state = At(block, field, block.field_start), block.state
    assert isinstance(state, State)
    if block.path:
        return _row(at, state.rows, first_row if state.rows == 0 else 1, modules)
    if not block.nesting:
        return list(_setting(at))
    if (*state.seen, field.name) != SECTIONS[: len(state.seen) + 1]:
        message = "The rows are not checked, since the file does not have one 'backbone' and then one 'head'"
        notice = Diagnostic("invalid-graph", "information", message, at.place)
        return [Fact(at, DISORDERED, True), *[notice] * (field.name == "head" or field.name in state.seen)]
    return [] if state.seen else [Node(at, "Input", IMAGE, (), (IMAGE,), {}, role=Role.INPUT)]


def _setting(at: At) -> Iterator[Item]:
    name, value = at.field.name, at.field.decoded
    if name in SETTINGS:
        yield Fact(at, name, held(value))
    elif type(value) is tuple and value and all(_slip(row) is None for row in value):
        yield Fact(at, OTHER_ROWS, True)
        message = f"Ultralytics ignores '{name}', but a fork may count its rows, so the wiring is not checked"
        yield Diagnostic("unknown-field", "information", message, at.name_place)
    if name == "scales" and isinstance(value, Table) and value.pairs:
        yield Diagnostic("invalid-value", "error", "", at.name_place, subject=ABSENT_SCALE)
        for (scale, entry), written in zip(value.pairs, list(at.children())[1::2], strict=False):
            if entry is not OPAQUE and not is_entry(entry):
                message = f"Scale {scale} needs three numbers: [depth, width, max_channels]"
                yield Diagnostic("invalid-value", "error", message, written.place, subject=f"scale {scale}")
            elif entry is not OPAQUE and len(entry) > 3 and scale == value.pairs[0][0]:
                message = "Ultralytics takes three numbers for a scale, so only a fork can read more"
                yield Diagnostic("invalid-value", "information", message, written.place)
    elif name in ("depth_multiple", "width_multiple") and value is not OPAQUE and not is_number(value):
        yield Diagnostic("invalid-value", "warning", f"'{name}' needs a number", at.place)


def _slip(row: Any) -> tuple[int | None, str] | None:
    """The part that keeps a row from being read, and why."""
    if type(row) is not tuple or len(row) != 4:
        return None, _SHAPE + (f", but this has {len(row)} parts" if type(row) is tuple else "")
    sources, repeats, module, arguments = row
    if not all(type(one) is int and is_number(one) for one in (sources if type(sources) is tuple else (sources,))):
        return 0, "'from' needs a row's index, or a list of them"
    if not is_number(repeats):
        return 1, "The repeats need to be a number"
    if not isinstance(module, str) or not module:
        return 2, "The third part of a row needs to be a module's name"
    return None if type(arguments) is tuple else (3, "The arguments need to be a list, as in [64, 3, 2]")


def _row(at: At, index: int, count: int, modules: Mapping[str, Module]) -> list[Item]:
    row, outputs = at.field.decoded.value, [str(index + i) for i in range(count)]
    if slip := _slip(row):
        unread = Node(at, "", outputs[0], [referred(index, -1)], outputs, {})
        part, message = slip
        parts = list(at.children())
        place = parts[part].place if part is not None and parts else at.place
        # A fork's parser may take more in `from`, such as lists of lists.
        is_custom = part in (0, 3) and isinstance(row[2], str) and row[2] not in modules
        said = Diagnostic("invalid-value", "information" if is_custom else "error", message, place, unread.name)
        doubt = [Fact(at, OTHER_ROWS, True)] * is_custom
        return [unread] if at.block.parse_errors or row is OPAQUE else [unread, said, *doubt]
    sources, repeats, name, arguments = row
    if (index, name) == (0, "Silence") and "C2f" in modules:  # Ultralytics' loader renames it
        module: Module | None = modules["nn.Identity"]
    else:
        module = modules.get(name)
    is_list = type(sources) is tuple
    data = Written(sources if is_list else (sources,), is_list, repeats, arguments, module)
    inputs = [referred(index, source) for source in data.sources]
    attrs = {"repeats": repeats} | {f"arg{i}": value for i, value in enumerate(arguments)}
    signature = repr((is_list, count, index == 0, row[1:]))
    node = Node(at, name, outputs[0], inputs, outputs, attrs, signature, data=data)
    return [node, Fact(at, LIGHT_HEAD, True)] if name in _LIGHTENING else [node]


def parts(node: Node) -> list[At]:
    """`from`, the repeats, the module and the arguments; none if the row is unread, or an alias."""
    return list(node.at.children()) if node.data else []


def word(at: At) -> Place | None:
    """A scalar without its quotes; None for an alias, and for a value with an anchor or an escape."""
    raw, (block, start, end) = at.field.raw, at.place
    quotes = end - start - len(raw or "")
    if not raw or raw.startswith("*") or quotes not in (0, 2):
        return None
    return Place(block, start + quotes // 2, end - quotes // 2)


def argument_names(node: Node) -> list[str]:
    known = node.data.module.parameters if node.data.module else ()
    return [known[i] if i < len(known) else f"arg{i}" for i in range(len(node.data.arguments))]


def marks(node: Node) -> Iterator[Mark]:
    block, start, end = node.at.place
    if node.role is Role.INPUT:
        yield Mark("output", 0, node.at.place)
        return
    if written := parts(node):
        sources, repeats, module, arguments = written
        yield Mark("op", None, module.place, word(module))
        for i, source in enumerate(sources.values()):
            yield Mark("input", i, source.place, word(source))
        yield Mark("attribute", "repeats", repeats.place)
        for name, argument in zip(argument_names(node), arguments.children(), strict=False):
            yield Mark("attribute", name, argument.place)
    is_bracketed = bool(written) and written[-1].place.end < end
    yield Mark(
        "output", 0, Place(block, end - 1 if is_bracketed else end, end) if written else Place(block, start, end)
    )
    if span := node.at.field.decoded.index_comment:
        yield Mark("name", None, Place(block, *span), Place(block, *span))
