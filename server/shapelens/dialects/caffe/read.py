"""From the fields of a net to nodes and facts."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from shapelens.dialects.caffe import foreign
from shapelens.dialects.caffe.catalog import SYNOPSYS_TYPES, TYPES
from shapelens.dialects.caffe.legacy import upgrade
from shapelens.dialects.caffe.schema import LAYER, NET, SCHEMA
from shapelens.graph.model import Fact, Item, Node, Role
from shapelens.syntax.proto.decode import decode, decode_message
from shapelens.syntax.proto.schema import MessageType
from shapelens.syntax.tree import At, Block, ParseError

SYNOPSYS = "synopsys"  # a fact: the file has layers or fields that only Synopsys's fork has
CLIPS = "clips"  # a fact: the file has layers of C3D
VOLUMES = "volumes"  # a fact: the file is for a fork that pools over three axes

_NOTHING: Mapping[str, Any] = {}
_WIRING = frozenset({"name", "top", "bottom"})
_FACTS = frozenset({"input", "input_dim", "input_shape", "state"})
_SYNOPSYS_FIELDS = frozenset({"pad_t", "pad_b", "pad_l", "pad_r", "pad_type", "pixelshuffler", "add_eps_before_sqrt"})
# The blocks of C3D 1.1, and the stock blocks that C3D 1.0 extends instead, with a field that shows it.
_C3D_BLOCKS = {
    "convolution3d_param": ("convolution_param", "kernel_depth"),
    "pooling3d_param": ("pooling_param", "kernel_depth"),
    "video_data_param": ("image_data_param", "batch_size"),
}


def read(block: Block) -> Sequence[Item]:
    field = block.field
    if field is None:
        return ()
    at = At(block, field, block.field_start)
    value, parse_errors = decode(block, NET)
    items: list[Item] = []
    if field.name in ("layer", "layers"):
        for place, layer in _each(at, value):
            if layer is not None:
                layer, parse_errors = _in_todays_terms(items, place, layer, parse_errors)
                _add_layer(items, place, layer, parse_errors)
    elif field.name in _FACTS:
        for place, one in _each(at, value):
            items.append(Fact(place, field.name, one))
            if field.name == "input" and one:
                items.append(_legacy_input(place, one))
    elif field.name not in NET.fields:
        items.append(Fact(at, foreign.FOREIGN, True))
    return [*items, *foreign.findings(at, parse_errors, items)] if parse_errors else items


def _each(at: At, value: Any) -> list[tuple[At, Any]]:
    if not at.field.is_list:
        return [(at, value)]
    places = at.values()
    return list(zip(places, value or [None] * len(places), strict=True))


def _volume_pooling(layer: At) -> At | None:
    """The fields of a pool with a kernel_size for each of three axes, which only forks can read."""
    block = layer.get("pooling_param")
    return block if block and len(block.all("kernel_size")) == 3 else None


def _in_todays_terms(
    items: list[Item], at: At, layer: Mapping[str, Any], parse_errors: Sequence[ParseError]
) -> tuple[Mapping[str, Any], Sequence[ParseError]]:
    """Upgrades an old spelling, and reads again a stock block to which a fork gives another meaning."""
    if at.field.name == "layers":
        written = at.get("type")
        layer = upgrade(layer, (written and written.field.raw) or "")
    kind = TYPES.get(layer.get("type", ""))
    if kind and kind.block in _C3D_BLOCKS:
        items.append(Fact(at, CLIPS, True))
        older, sign = _C3D_BLOCKS[kind.block]
        if (block := at.get(older)) and block.get(sign):
            attrs, parse_errors = _reread(block, LAYER.inner(kind.block), parse_errors)
            return {**layer, kind.block: attrs}, parse_errors
    if parse_errors and (block := _volume_pooling(at)):
        items.append(Fact(at, VOLUMES, True))
        attrs, parse_errors = _reread(block, SCHEMA.message("VolumePoolingParameter"), parse_errors)
        return {**layer, "pooling_param": attrs}, parse_errors
    return layer, parse_errors


def _reread(
    block: At, message: MessageType, parse_errors: Sequence[ParseError]
) -> tuple[dict[str, Any], list[ParseError]]:
    attrs, own = decode_message(block.field, message)
    kept = [parse_error for parse_error in parse_errors if not foreign.within(parse_error, block)]
    kept += [
        parse_error._replace(start=parse_error.start + block.start, end=parse_error.end + block.start)
        for parse_error in own
    ]
    return attrs, kept


def _legacy_input(at: At, name: str) -> Node:
    return Node(at, "Input", name, (), (name,), _NOTHING, role=Role.INPUT, groups=(name,), hoisted=True, data=_NOTHING)


def _add_layer(items: list[Item], at: At, layer: Mapping[str, Any], parse_errors: Sequence[ParseError]) -> None:
    """`attrs` is the block of the layer's own fields, and `data` the whole layer."""
    if parse_errors and foreign.has_unknown_condition(at, parse_errors):
        layer = {**layer, "include": [{"stage": [foreign.FOREIGN]}], "exclude": []}
    op, bottoms, tops = layer.get("type", ""), layer.get("bottom", ()), layer.get("top", ())
    kind = TYPES.get(op)
    attrs = layer.get(kind.block, _NOTHING) if kind else _NOTHING
    if parse_errors and kind:
        attrs = foreign.attributes(at, attrs, parse_errors)
    groups: tuple[Hashable, ...] = tuple(dict.fromkeys([*bottoms, *tops]))
    if "param" in layer:
        groups += tuple(dict.fromkeys([("weight", spec["name"]) for spec in layer["param"] if spec.get("name")]))
    in_place = tops.index(bottoms[0]) if bottoms and bottoms[0] in tops else None
    fields = [child for child in at.field.children if child.name not in _WIRING]
    signature = (at.field.name, len(tops), in_place, bool(parse_errors), *fields)
    is_source = not bottoms and (op in ("Input", "Python") or op.endswith("Data"))
    role = Role.INPUT if is_source else Role.OPERATOR
    items.append(Node(at, op, layer.get("name", ""), bottoms, tops, attrs, signature, role, groups=groups, data=layer))
    if op in SYNOPSYS_TYPES or not _SYNOPSYS_FIELDS.isdisjoint(attrs):
        items.append(Fact(at, SYNOPSYS, True))
    if op == "Pooling":
        items.append(Fact(at, "ceil_mode", "ceil_mode" in attrs))
    if "include" in layer or "exclude" in layer:
        items.append(Fact(at, "conditional", layer))
