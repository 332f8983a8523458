"""The parts of a node that a fix may change."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from shapelens.dialects.ge import geometry
from shapelens.dialects.ge.forms.form import Form
from shapelens.dialects.ge.geometry import MODES, SPELLINGS
from shapelens.dialects.ge.operation import IMAGE_LAYOUTS, LeftOut, Operation
from shapelens.dialects.ge.ops.windows import is_global
from shapelens.dialects.ge.prototypes import prototype
from shapelens.dialects.ge.write import Editor
from shapelens.graph.model import Role
from shapelens.graph.rewrite import Rewrite, combined
from shapelens.graph.settings import (
    DimsKind,
    DimsSetting,
    LayoutSetting,
    NumberKind,
    NumberSetting,
    PadSetting,
    Setting,
    WindowSetting,
)
from shapelens.graph.site import Site
from shapelens.shapes.dims import Dim
from shapelens.shapes.failure import Failure
from shapelens.shapes.lists import whole
from shapelens.shapes.tensor import Shape
from shapelens.shapes.window import Window

_DIMS: dict[str, DimsKind] = {
    "shape": "reshape",
    "input_size": "size",
    "size": "size",
    "dims": "size",
    "perm": "order",
}
_NUMBERS: dict[str, NumberKind] = {
    "num_output": "width",
    "groups": "group",
    "concat_dim": "axis",
    "split_dim": "axis",
    "axis": "axis",
}


def settings(form: Form, site: Site) -> list[Setting]:
    node, known = site.node, prototype(site.node.op)
    if known is None or node.data.fused or node.data.bare:
        return []
    op = Operation(node, known, site.inputs)
    editor = Editor(form, site, op)
    found: list[Setting] = []
    for family in (_own_dims(site, editor), _window(op, editor), _lists(op, editor), _numbers(op, editor)):
        with suppress(LeftOut, Failure):
            for setting in family:
                found.append(setting)
    return found


def _own_dims(site: Site, editor: Editor) -> Iterator[Setting]:
    node, shape = site.node, site.outputs[0].shape if site.outputs else None
    if shape is not None and node.role is Role.INPUT and node.data.parent_index is None:
        yield DimsSetting("input", shape, editor.own_shape)
    elif shape is not None and "value" in node.attrs:
        yield DimsSetting("constant", shape, partial(editor.weights, None))


def _lists(op: Operation, editor: Editor) -> Iterator[Setting]:
    names = (*op.prototype.inputs, *op.prototype.attributes)
    for name in _DIMS.keys() & names:
        if (dims := op.known(name)) is not None:
            kind = "size" if op.type.startswith("BroadcastTo") else _DIMS[name]
            yield DimsSetting(kind, dims, partial(_write_dims, editor, name))
    if "paddings" in names and (pads := op.pairs("paddings")) is not None:
        yield PadSetting(pads, lambda new: editor.setting("paddings", new, [side for pair in new for side in pair]))


def _write_dims(editor: Editor, name: str, shape: Shape) -> Rewrite | None:
    dims = whole(shape)
    return None if dims is None else editor.setting(name, dims, dims)


def _numbers(op: Operation, editor: Editor) -> Iterator[Setting]:
    for name in (*op.prototype.inputs, *op.prototype.attributes):
        if name in _NUMBERS and op.type != "Reshape" and (value := op.axis(name)) is not None:
            yield NumberSetting(_NUMBERS[name], value, partial(_write_number, editor, name))


def _write_number(editor: Editor, name: str, value: int) -> Rewrite | None:
    return editor.setting(name, value, [value])


def _window(op: Operation, editor: Editor) -> Iterator[Setting]:
    if op.type not in SPELLINGS or is_global(op):
        return
    layout = geometry.x_layout(op)
    writer = _WindowWriter(op, editor, layout, geometry.read_window(op, layout))
    learned = SPELLINGS[op.type].kernel is None
    yield WindowSetting(writer.window, op.port("x"), geometry.spatial_axes(layout), writer.write, learned)
    if not op.compiled:
        yield LayoutSetting(layout, tuple(other for other in IMAGE_LAYOUTS if other != layout), writer.write_layout)


class _WindowWriter:
    def __init__(self, op: Operation, editor: Editor, layout: str, window: Window) -> None:
        self._op = op
        self._editor = editor
        self._layout = layout
        self._spelling = SPELLINGS[op.type]
        self.window = window

    def write(self, new: Window) -> Rewrite | None:
        spelling = self._spelling
        return combined(
            [
                self._kernel(new),
                self._list(spelling.stride, new.stride, 1),
                self._list(spelling.dilation, new.dilation, 1),
                self._list(spelling.output_padding, new.output_padding, 0),
                *self._padding(new),
                self._rounding(new),
            ]
        )

    def write_layout(self, layout: str) -> Rewrite | None:
        op, editor, spelling = self._op, self._editor, self._spelling
        if layout not in IMAGE_LAYOUTS or spelling.output_padding:
            return None
        changes = [editor.attribute("data_format", layout)]
        if op.desc("x").layout == self._layout:
            changes += [editor.layout("input", 0, layout), editor.layout("output", 0, layout)]
        for name in filter(None, () if spelling.spatial else (spelling.kernel, spelling.stride, spelling.dilation)):
            values = op.numbers(name)
            moved = tuple(values[self._layout.index(letter)] for letter in layout) if len(values) == 4 else values
            changes.append(editor.attribute(name, moved))
        return combined(changes)

    def _list(self, name: str | None, pair: Sequence[Dim], neutral: int) -> Rewrite | None:
        values = whole(pair or (neutral, neutral))
        if name is None or values is None:
            return Rewrite([], "") if values == (neutral, neutral) else None
        if not self._spelling.spatial:
            old = self._op.numbers(name)
            spatial = dict(zip(geometry.spatial_axes(self._layout), values, strict=True))
            values = tuple(spatial.get(axis, old[axis] if len(old) == 4 else neutral) for axis in range(4))
        return self._editor.attribute(name, values)

    def _kernel(self, new: Window) -> Rewrite | None:
        if self._spelling.kernel:
            return self._list(self._spelling.kernel, new.kernel, 1)
        if new.kernel == self.window.kernel:
            return Rewrite([], "")
        dims = geometry.filter_dims(self._op) | dict(zip("HW", new.kernel, strict=True))
        return self._editor.weights("filter", tuple(dims.values()))

    def _padding(self, new: Window) -> list[Rewrite | None]:
        op, editor, name = self._op, self._editor, self._spelling.pad
        pads = tuple(side for pair in new.pads or ((0, 0), (0, 0)) for side in pair)
        modes = [mode for mode in MODES if mode in op.prototype.attributes]
        padding = new.padding
        if padding == "explicit" and name:
            if op.type == "Pooling" and (pads[0] != pads[1] or pads[2] != pads[3]):
                return [None]
            explicit = [editor.attribute(mode, next(iter(MODES[mode]))) for mode in modes if op.node.attrs.get(mode)]
            return [*explicit, editor.attribute(name, pads)]
        if padding == "explicit":
            padding = "explicit" if any(pads) else "valid"
        if padding == self.window.padding:
            return []
        # An `auto_pad` that is written wins over `padding`; otherwise `padding` is the usual spelling.
        for mode in modes if op.has("auto_pad") else reversed(modes):
            if words := [word for word, meaning in MODES[mode].items() if meaning == padding != "explicit"]:
                return [editor.attribute(mode, words[0])]
        return [None]

    def _rounding(self, new: Window) -> Rewrite | None:
        if new.rounding == self.window.rounding:
            return Rewrite([], "")
        if "ceil_mode" not in self._op.prototype.attributes or new.rounding == "truncate":
            return None
        ceil = new.rounding == "ceil"
        if ceil and new.padding != "explicit":
            return None
        return self._editor.attribute("ceil_mode", int(not ceil) if self._op.type == "Pooling" else ceil)
