"""From the fields of a net to nodes and facts."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from shapelens.dialects.caffe.catalog import TYPES, is_lookalike
from shapelens.dialects.caffe.legacy import upgrade
from shapelens.dialects.caffe.schema import NET, SCHEMA
from shapelens.graph.diagnostic import Diagnostic, from_flaw
from shapelens.graph.model import Fact, Item, Node, Role
from shapelens.shapes.failure import Severity
from shapelens.syntax.proto.decode import decode, decode_message
from shapelens.syntax.tree import At, Block, Flaw

FOREIGN = "!foreign"  # among a layer's settings: it also has one that only some fork knows
VOLUMES = "volumes"  # a fact: the file is for a fork that pools over three axes

_NOTHING: Mapping[str, Any] = {}
_WIRING = frozenset({"name", "top", "bottom"})
_FACTS = frozenset({"input", "input_dim", "input_shape", "state"})
_OPEN_ENUMS = ("'type'", "'engine'")  # forks add to these


def read(block: Block) -> Sequence[Item]:
    field = block.field
    if field is None:
        return ()
    at = At(block, field, block.field_start)
    value, flaws = decode(block, NET)
    items: list[Item] = []
    if field.name in ("layer", "layers"):
        for place, layer in _each(at, value):
            if flaws and layer and (pooling := _volume_pooling(place)):
                layer, flaws = _as_volume(layer, pooling, flaws)
                items.append(Fact(place, VOLUMES, True))
            if layer is not None:
                _add_layer(items, place, layer, flaws)
    elif field.name in _FACTS:
        for place, one in _each(at, value):
            items.append(Fact(place, field.name, one))
            if field.name == "input" and one:
                items.append(_legacy_input(place, one))
    return [*items, *_diagnostics(block, flaws, items)] if flaws else items


def _each(at: At, value: Any) -> list[tuple[At, Any]]:
    if not at.field.is_list:
        return [(at, value)]
    places = at.values()
    return list(zip(places, value or [None] * len(places), strict=True))


def _volume_pooling(layer: At) -> At | None:
    """The settings of a pool with a kernel_size for each of three axes, which only forks can read."""
    settings = layer.get("pooling_param")
    return settings if settings and len(settings.all("kernel_size")) == 3 else None


def _as_volume(layer: Mapping[str, Any], settings: At, flaws: Sequence[Flaw]) -> tuple[dict[str, Any], list[Flaw]]:
    attrs, own = decode_message(settings.field, SCHEMA.message("VolumePoolingParameter"))
    kept = [flaw for flaw in flaws if not _within(flaw, settings)]
    kept += [flaw._replace(start=flaw.start + settings.start, end=flaw.end + settings.start) for flaw in own]
    return {**layer, "pooling_param": attrs}, kept


def _within(flaw: Flaw, at: At) -> bool:
    return at.start <= flaw.start < at.place.end


def _legacy_input(at: At, name: str) -> Node:
    return Node(at, "Input", name, (), (name,), _NOTHING, role=Role.INPUT, groups=(name,), hoisted=True, data=_NOTHING)


def _add_layer(items: list[Item], at: At, layer: Mapping[str, Any], flaws: Sequence[Flaw]) -> None:
    """`attrs` is the block of the layer's own settings, and `data` the whole layer."""
    if at.field.name == "layers":
        written = at.get("type")
        layer = upgrade(layer, (written and written.field.raw) or "")
    op, bottoms, tops = layer.get("type", ""), layer.get("bottom", ()), layer.get("top", ())
    kind = TYPES.get(op)
    attrs = layer.get(kind.block, _NOTHING) if kind else _NOTHING
    if flaws and kind and _has_foreign_field(at.get(kind.block), flaws):
        attrs = {**attrs, FOREIGN: True}
    groups: tuple[Hashable, ...] = tuple(dict.fromkeys([*bottoms, *tops]))
    if "param" in layer:
        groups += tuple(dict.fromkeys([("weight", spec["name"]) for spec in layer["param"] if spec.get("name")]))
    in_place = tops.index(bottoms[0]) if bottoms and bottoms[0] in tops else None
    fields = [child for child in at.field.children if child.name not in _WIRING]
    signature = (at.field.name, len(tops), in_place, bool(flaws), *fields)
    is_source = not bottoms and (op in ("Input", "Python") or op.endswith("Data"))
    role = Role.INPUT if is_source else Role.OPERATOR
    items.append(Node(at, op, layer.get("name", ""), bottoms, tops, attrs, signature, role, groups=groups, data=layer))
    if op == "Pooling":
        items.append(Fact(at, "ceil_mode", "ceil_mode" in attrs))
    if "include" in layer or "exclude" in layer:
        items.append(Fact(at, "conditional", layer))


def _has_foreign_field(settings: At | None, flaws: Sequence[Flaw]) -> bool:
    starts = {child.start for child in settings.children()} if settings else set()
    return any(flaw.code == "unknown-field" and not flaw.replacement and flaw.start in starts for flaw in flaws)


def _diagnostics(block: Block, flaws: Sequence[Flaw], items: Sequence[Item]) -> list[Diagnostic]:
    nodes = [item for item in items if isinstance(item, Node)]
    foreign = [node for node in nodes if node.op and node.op not in TYPES]
    return [
        from_flaw(block, flaw, _severity(flaw))._replace(node=nodes[0].label if nodes else None)
        for flaw in flaws
        if not any(_comes_with(node, flaw) for node in foreign)
    ]


def _comes_with(node: Node, flaw: Flaw) -> bool:
    """A layer of a fork brings its own settings and, in `layers`, its own enum name. They are no more news than it."""
    if flaw.code == "unknown-field":
        return any(_within(flaw, child) for child in node.at.children() if child.field.name.endswith("_param"))
    written = node.at.get("type")
    is_its_type = flaw.code == "unknown-enum-value" and written is not None and _within(flaw, written)
    return is_its_type and (not flaw.replacement or is_lookalike(node.op, flaw.replacement))


def _severity(flaw: Flaw) -> Severity:
    from_fork = flaw.code == "unknown-enum-value" and flaw.message.startswith(_OPEN_ENUMS)
    return "warning" if from_fork or flaw.code == "unknown-field" else "error"
