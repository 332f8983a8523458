"""From the shared description of a window back to an operator's spelling of it."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.dialects.ge.geometry import MODES, spelling_of
from shapelens.dialects.ge.operation import IMAGE_LAYOUTS
from shapelens.dialects.ge.write import Editor
from shapelens.graph.rewrite import Rewrite, combined
from shapelens.graph.uses import WindowUse
from shapelens.shapes.dims import Dim
from shapelens.shapes.lists import whole
from shapelens.shapes.window import Window

_UNCHANGED = Rewrite((), "")


def write_window(editor: Editor, use: WindowUse, new: Window) -> Rewrite | None:
    spelling = spelling_of(editor.site.node.op)
    return combined(
        [
            _list(editor, use, spelling.kernel, new.kernel, 1) if spelling.kernel else _filter(editor, use, new),
            _list(editor, use, spelling.stride, new.stride, 1),
            _list(editor, use, spelling.dilation, new.dilation, 1),
            _list(editor, use, spelling.output_padding, new.output_padding, 0),
            _padding(editor, use, new),
            _rounding(editor, use.window, new),
        ]
    )


def write_layout(editor: Editor, old: str, new: str) -> Rewrite | None:
    node = editor.site.node
    spelling = spelling_of(node.op)
    if new not in IMAGE_LAYOUTS or spelling.output_padding:
        return None
    changes = [editor.attribute("data_format", new)]
    if node.data.inputs and node.data.inputs[0].layout == old:
        changes += [editor.layout("input", 0, new), editor.layout("output", 0, new)]
    for name in filter(None, () if spelling.spatial else (spelling.kernel, spelling.stride, spelling.dilation)):
        if len(values := editor.value(name)) == 4:
            changes.append(editor.attribute(name, tuple(values[old.index(letter)] for letter in new)))
    return combined(changes)


def _list(editor: Editor, use: WindowUse, name: str | None, new: Sequence[Dim], neutral: int) -> Rewrite | None:
    spelling, neutrals = spelling_of(editor.site.node.op), (neutral,) * len(use.axes)
    values = whole(new or neutrals)
    if name is None or values is None:
        return _UNCHANGED if values == neutrals else None
    if not spelling.spatial:
        old, rank = editor.value(name), len(values) + 2
        spatial = dict(zip((1, 2) if spelling.torch else use.axes, values, strict=True))
        values = tuple(spatial.get(axis, old[axis] if len(old) == rank else neutral) for axis in range(rank))
    return editor.attribute(name, values)


def _filter(editor: Editor, use: WindowUse, new: Window) -> Rewrite | None:
    if new.kernel == use.window.kernel:
        return _UNCHANGED
    site, port, rank = editor.site, use.filter or 0, len(use.axes) + 2
    weights = site.inputs[port] if port < len(site.inputs) else None
    if weights is None or weights.rank != rank:
        return None
    kernel = dict(zip("DHW"[-len(use.axes) :], new.kernel, strict=True))
    for layout in (*(desc.layout for desc in site.node.data.inputs[port : port + 1]), weights.layout or ""):
        if sorted(layout) == sorted(["N", "C", *kernel]):
            return editor.weights(port, tuple(kernel.get(letter, weights.dim(i)) for i, letter in enumerate(layout)))
    return None


def _padding(editor: Editor, use: WindowUse, new: Window) -> Rewrite | None:
    attrs, spelling, padding = editor.site.node.attrs, spelling_of(editor.site.node.op), new.padding
    pairs = new.pads or ((0, 0),) * len(use.axes)
    pads = tuple(side for pair in pairs for side in pair)
    modes = [mode for mode in MODES if mode in editor.prototype.attributes]
    if padding == "explicit" and spelling.pad:
        if (spelling.spatial or spelling.torch) and pads[::2] != pads[1::2]:
            return None
        if spelling.torch:
            return _list(editor, use, spelling.pad, pads[::2], 1)
        explicit = [editor.attribute(mode, next(iter(MODES[mode]))) for mode in modes if attrs.get(mode)]
        return combined([*explicit, editor.attribute(spelling.pad, pads)])
    if padding == "explicit" and not any(pads):
        padding = "valid"
    if padding == use.window.padding:
        return _UNCHANGED
    # An `auto_pad` that is written wins over `padding`; otherwise `padding` is the usual spelling.
    for mode in modes if "auto_pad" in attrs else reversed(modes):
        if words := [word for word, meaning in MODES[mode].items() if meaning == padding != "explicit"]:
            return editor.attribute(mode, words[0])
    return None


def _rounding(editor: Editor, old: Window, new: Window) -> Rewrite | None:
    if new.rounding == old.rounding:
        return _UNCHANGED
    ceil = new.rounding == "ceil"
    if editor.value("ceil_mode") is None or new.rounding == "truncate" or (ceil and new.padding != "explicit"):
        return None
    # As in Caffe, the `ceil_mode` of Pooling is 0 for ceil.
    return editor.attribute("ceil_mode", int(not ceil) if spelling_of(editor.site.node.op).spatial else ceil)
