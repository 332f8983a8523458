"""Writes a window back in the spelling that its layer already has."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import chain

from shapelens.dialects.caffe import geometry
from shapelens.dialects.caffe.geometry import SPELLINGS, Spelling
from shapelens.dialects.caffe.layer import field_value
from shapelens.dialects.caffe.marks import oldest_block
from shapelens.graph.rewrite import Rewrite, combined
from shapelens.graph.site import Site
from shapelens.shapes.window import Window
from shapelens.syntax.proto.writer import Writer
from shapelens.syntax.tree import At, Edit


def write_window(site: Site, block: At, axes: int, window: Window) -> Rewrite | None:
    by_side = axes == 2 and any(field in site.node.attrs for pair in geometry.SIDES for field in pair)
    by_side = by_side and not any(field in site.node.attrs for field in SPELLINGS["pad"].fields)
    is_unwritable = "pad_type" in site.node.attrs or "kernel_depth" in site.node.attrs  # the spellings of forks
    wanted = None if is_unwritable else _by_role(window._replace(pads=()) if by_side else window, axes)
    if wanted is None:
        return None
    writer = _WindowWriter(site, block, axes)
    parts = [writer.role(role, values) for role, values in wanted.items()]
    parts += [writer.sides(window.pads or ((0, 0), (0, 0)))] if by_side else []
    parts.append(writer.rounding(window.rounding == "ceil"))
    return None if window.transposed != (site.node.op == "Deconvolution") else combined(parts)


def _by_role(window: Window, axes: int) -> dict[str, tuple[int, ...]] | None:
    """None for what Caffe cannot say: it pads both sides alike, by a number."""
    if window.padding != "explicit" or any(window.output_padding) or any(begin != end for begin, end in window.pads):
        return None
    kernel = tuple(size for size in window.kernel if isinstance(size, int))
    wanted = {
        "kernel": kernel,
        "stride": window.stride or (1,) * axes,
        "pad": tuple(begin for begin, _ in window.pads) or (0,) * axes,
        "dilation": window.dilation or (1,) * axes,
    }
    return wanted if all(len(values) == axes and min(values) >= 0 for values in wanted.values()) else None


class _WindowWriter:
    """Each method gives None for what the layer cannot say, and no edits where the text already says it."""

    def __init__(self, site: Site, block: At, axes: int) -> None:
        self._site = site
        self._block = block
        self._axes = axes
        self._node = site.node
        self._writer = Writer(site.text(block.block))
        self._is_pool = site.node.op == "Pooling"
        self._is_oldest = oldest_block(site.node) is not None

    def role(self, role: str, values: tuple[int, ...]) -> Rewrite | None:
        node, spelling, is_uniform = self._node, SPELLINGS[role], len(set(values)) == 1
        if values == geometry.values(node, role, self._axes) and not geometry.spelling_fault(node, role, self._axes):
            return Rewrite((), "")
        if role == "dilation" and (self._is_pool or self._is_oldest):
            return None
        if self._is_oldest:
            return self._scalar("kernelsize" if role == "kernel" else role, str(values[0])) if is_uniform else None
        written = len(geometry.plain_values(node, role))
        if spelling.pair and self._axes == 2 and written < 2:
            has_only_pair = not written and any(field in node.attrs for field in spelling.pair)
            if has_only_pair or not is_uniform:
                return self._pair(spelling, values)
        return self._plain(spelling, values[:1] if is_uniform and written != self._axes else values)

    def sides(self, pads: Sequence[tuple[int, int]]) -> Rewrite | None:
        wanted = dict(zip(chain(*geometry.SIDES), chain(*pads), strict=True))
        changed = {field: str(value) for field, value in wanted.items() if value != field_value(self._node, field)}
        return None if min(wanted.values()) < 0 else self._several(changed, tuple(wanted))

    def _scalar(self, field: str, text: str) -> Rewrite:
        return Rewrite(self._writer.set_scalar(self._block, field, text), f"{field}: {text}")

    def _remove(self, fields: Sequence[str]) -> list[Edit]:
        return [edit for at in self._block.children() if at.field.name in fields for edit in self._writer.remove(at)]

    def _plain(self, spelling: Spelling, values: Sequence[int]) -> Rewrite:
        texts = [str(value) for value in values]
        edits = self._remove(spelling.pair) + self._writer.set_values(self._block, spelling.plain, texts)
        return Rewrite(edits, f"{spelling.plain}: {texts[0] if len(texts) == 1 else list(values)}")

    def _pair(self, spelling: Spelling, values: Sequence[int]) -> Rewrite:
        wanted = {field: str(value) for field, value in zip(spelling.pair, values, strict=True)}
        written = self._several(wanted, spelling.fields)
        return Rewrite([*self._remove([spelling.plain]), *written.edits], written.words)

    def _several(self, wanted: Mapping[str, str], neighbours: Sequence[str]) -> Rewrite:
        edits: list[Edit] = []
        absent, words = {}, []
        for field, text in wanted.items():
            at = self._block.get(field)
            if at is None:
                absent[field] = text
            changes = self._writer.replace_value(at, text) if at else []
            words += [f"{field}: {text}"] if changes or at is None else []
            edits += changes
        beside = next((at for at in self._block.children() if at.field.name in neighbours), None)
        edits += self._writer.insert(self._block, absent, after=beside)
        return Rewrite(edits, ", ".join(words or (f"{field}: {text}" for field, text in wanted.items())))

    def rounding(self, up: bool) -> Rewrite | None:
        node = self._node
        if up == (geometry.window(node, self._axes).rounding == "ceil"):
            return Rewrite((), "")
        if not self._is_pool or self._is_oldest:
            return None
        texts = {"round_mode": "CEIL" if up else "FLOOR", "ceil_mode": "true" if up else "false"}
        usual = "ceil_mode" if any(self._site.facts("ceil_mode")) else "round_mode"
        fields = [field for field in texts if field in node.attrs] or [usual]
        return combined([self._scalar(field, texts[field]) for field in fields])
