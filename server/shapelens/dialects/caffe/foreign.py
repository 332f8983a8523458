"""Fields and enum values that we do not know. Each may be a fork's, however much it looks like a typo."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from shapelens.dialects.caffe.catalog import ELEMENT_WISE, TYPES, is_lookalike
from shapelens.graph.context import FileFacts
from shapelens.graph.diagnostic import Diagnostic, from_parse_error
from shapelens.graph.model import Fact, Item, Node
from shapelens.syntax.proto.decode import INVALID
from shapelens.syntax.tree import At, ParseError

FOREIGN = "!foreign"  # among a layer's fields, or as a fact of the net: an unknown name there may change shapes
CODES = ("unknown-field", "unknown-enum-value")

_SHAPING_ENUMS = frozenset({"round_mode", "resize_mode", "pad_type"})
_SYNONYMS = {"AVG": "AVE"}  # other frameworks' words for what Caffe has


def within(parse_error: ParseError, at: At) -> bool:
    return at.start <= parse_error.start < at.place.end


def _path(at: At, parse_error: ParseError) -> list[At]:
    """The fields inside `at` that hold a parse error, the outermost first."""
    path = []
    while inner := next((child for child in at.children() if within(parse_error, child)), None):
        path.append(at := inner)
    return path


def _unknowns(layer: At, parse_errors: Sequence[ParseError]) -> Iterator[tuple[ParseError, list[str]]]:
    for parse_error in parse_errors:
        if parse_error.code in CODES and (path := _path(layer, parse_error)):
            yield parse_error, [at.field.name for at in path]


def attributes(layer: At, attrs: Mapping[str, Any], parse_errors: Sequence[ParseError]) -> Mapping[str, Any]:
    """A layer's fields, in which an unknown enum value is no fault, with FOREIGN if its shapes are in doubt."""
    found = dict(attrs)
    for parse_error, path in _unknowns(layer, parse_errors):
        if parse_error.code == "unknown-enum-value":
            found[INVALID] = [name for name in found.get(INVALID, ()) if name != path[-1]]
            may_shape = path[-1] in _SHAPING_ENUMS
        else:
            may_shape = not any(name == "param" or name.endswith("filler") for name in path[:-1])
        if may_shape:
            found[FOREIGN] = True
    if not found.get(INVALID):
        found.pop(INVALID, None)
    return found


def has_unknown_condition(layer: At, parse_errors: Sequence[ParseError]) -> bool:
    """Then nobody can tell when the layer runs."""
    return any(path[0] in ("include", "exclude") for _, path in _unknowns(layer, parse_errors))


def findings(at: At, parse_errors: Sequence[ParseError], items: Sequence[Item]) -> Iterator[Diagnostic | Fact]:
    """The diagnostics of a top-level field, and for each unknown name a fact that says where it stands."""
    nodes = [item for item in items if isinstance(item, Node)]
    for parse_error in parse_errors:
        if any(_comes_with(node, parse_error) for node in nodes):
            continue
        may_be_a_forks = parse_error.code in CODES and not _is_respelling(at, parse_error)
        diagnostic = from_parse_error(at.block, parse_error, "warning" if may_be_a_forks else "error")
        yield diagnostic._replace(node=nodes[0].label if nodes else None)
        if may_be_a_forks:
            yield Fact(at, (FOREIGN, parse_error.message), diagnostic.place)


def _is_respelling(at: At, parse_error: ParseError) -> bool:
    """Whether an enum value is just one of Caffe's in other letters, which no fork has a reason to add."""
    if (
        parse_error.code != "unknown-enum-value"
        or not (path := _path(at, parse_error))
        or path[-1].field.name in ("type", "engine")
    ):
        return False
    written = (path[-1].field.raw or "").upper()
    return _SYNONYMS.get(written, written) == parse_error.replacement


def _comes_with(node: Node, parse_error: ParseError) -> bool:
    """A layer of a fork brings its own fields and, in `layers`, its own enum name. They are no more news than it."""
    kind = TYPES.get(node.op)
    if not node.op or (kind and kind.stock):
        return False
    if parse_error.code == "unknown-field":
        blocks = (child for child in node.at.children() if child.field.name.endswith("_param"))
        return (not kind or node.op in ELEMENT_WISE) and any(within(parse_error, block) for block in blocks)
    written = node.at.get("type")
    is_its_type = parse_error.code == "unknown-enum-value" and written is not None and within(parse_error, written)
    return is_its_type and (
        kind is not None or not parse_error.replacement or is_lookalike(node.op, parse_error.replacement)
    )


def first_only(diagnostic: Diagnostic, facts: FileFacts) -> Diagnostic | None:
    """An unknown name is reported where it first stands, with the number of its uses."""
    places = facts.facts((FOREIGN, diagnostic.message))
    if len(places) < 2:
        return diagnostic
    if places[0] != diagnostic.place:
        return None
    return diagnostic._replace(message=f"{diagnostic.message} (the first of {len(places):,} places)")
