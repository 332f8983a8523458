"""The least edits that give a section's keys other values."""

from collections.abc import Iterator, Mapping
from typing import Any

from shapelens.dialects.darknet.catalog import CONVOLUTIONS, HEADS, KINDS
from shapelens.dialects.darknet.layer import head_channels, value_of
from shapelens.dialects.darknet.read import keys_of, number_place
from shapelens.graph.model import Node
from shapelens.graph.rewrite import Rewrite
from shapelens.graph.site import Site
from shapelens.graph.uses import Adjustable, DimsUse, NumberUse, WindowUse
from shapelens.shapes.window import Window
from shapelens.syntax.darknet import Section
from shapelens.syntax.tree import Edit, Place


def write(site: Site, use: Adjustable, value: Any) -> Rewrite | None:
    if isinstance(use, WindowUse):
        keys = _window_keys(site.node, use.window, value)
        return None if keys is None else _set(site.node, keys)
    if isinstance(use, DimsUse):
        is_image = len(value) == 4 and value[0] == 1 and all(isinstance(dim, int) for dim in value)
        return _set(site.node, {"width": value[3], "height": value[2], "channels": value[1]}) if is_image else None
    if not isinstance(use, NumberUse):
        return None
    own = _set(site.node, {str(use.operand): value})
    others = [_set(node, {"filters": value}) for node in _before_like_heads(site, value)] if own.edits else []
    if not others:
        return own
    edits = [edit for rewrite in (own, *others) for edit in rewrite.edits]
    return Rewrite(edits, f"{own.words} before {len(others) + 1} heads, first")


def _before_like_heads(site: Site, channels: int) -> Iterator[Node]:
    """Where `site` is mended for its head: the other convolutions that lack just these channels for theirs."""

    def feeds_head(one: Site) -> bool:
        heads = (reader.node for reader in one.readers() if reader.node.op in HEADS)
        return any(head.inputs[0] == one.node.outputs[0] and head_channels(head)[0] == channels for head in heads)

    if site.node.op not in CONVOLUTIONS or not feeds_head(site):
        return
    found, seen = [site], {site.node}
    for one in found:
        for other in (*one.readers(), *map(one.producer, range(len(one.node.inputs)))):
            if other and other.node not in seen:
                seen.add(other.node)
                found.append(other)
                if other.node.op in CONVOLUTIONS and value_of(other.node, "filters") != channels and feeds_head(other):
                    yield other.node


def _window_keys(node: Node, old: Window, new: Window) -> dict[str, int] | None:
    size, (down, across), (begin, end) = new.kernel[0], new.stride, new.pads[0]
    uneven = new.kernel[1] != size or new.pads[1] != new.pads[0]
    if uneven or not isinstance(size, int) or (new.dilation, new.rounding) != (old.dilation, old.rounding):
        return None
    keys = {"size": size} if new.kernel != old.kernel or "size" not in node.attrs else {}
    if new.stride != old.stride:
        apart = down != across or "stride_x" in node.attrs or "stride_y" in node.attrs
        keys |= {"stride_x": across, "stride_y": down} if apart else {"stride": down}
    if (new.padding, new.pads) != (old.padding, old.pads):
        is_same = new.padding == "same"
        if "pad" not in KINDS[node.op].keys:
            keys["padding"] = size - 1 if is_same else begin + end
        elif begin != end:
            return None
        elif is_same or begin == size // 2 > 0:
            keys["pad"] = 1
        else:
            keys |= {"pad": 0, "padding": begin} if begin or "padding" in node.attrs else {"pad": 0}
    return keys if set(keys) <= set(KINDS[node.op].keys) else None


def _set(node: Node, values: Mapping[str, int]) -> Rewrite:
    section, written, end = node.at.field, keys_of(node.at), node.at.place.end
    assert isinstance(section, Section)
    changed = {key: value for key, value in values.items() if value != value_of(node, key)}
    edits = [Edit(number_place(written[key]), str(value)) for key, value in changed.items() if key in written]
    if added := "".join(f"{section.line_end}{key}={value}" for key, value in changed.items() if key not in written):
        edits.append(Edit(Place(node.at.block, end, end), added))
    return Rewrite(edits, ", ".join(f"{key}={value}" for key, value in changed.items()))
