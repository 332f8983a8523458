"""Edits to the window and the layout of a convolution or a pool."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.dialects.tensorflow import write
from shapelens.dialects.tensorflow.geometry import OTHER_LAYOUT, POOLS_CHANNELS, geometry_of, list_input, list_names
from shapelens.dialects.tensorflow.opdefs import OpDef
from shapelens.graph.rewrite import Rewrite, combined, rewrite_of
from shapelens.graph.site import Site, inputs_of
from shapelens.graph.uses import WindowUse
from shapelens.shapes.tensor import Shape, show_shape
from shapelens.shapes.window import Window
from shapelens.syntax.proto.literals import quote


class WindowWriter:
    def __init__(self, site: Site, definition: OpDef) -> None:
        self._site, self._definition, self._specs = site, definition, definition.attrs
        self._inputs = inputs_of(site, len(definition.inputs))
        self._geometry = geometry = geometry_of(site.node, definition, self._inputs)
        _, self._dilations, _, self._ksize = names = list_names(definition)
        lists = geometry.strides, geometry.dilations, geometry.pads, geometry.ksize
        self._lists = dict(zip(names, lists, strict=True))

    def window(self, use: WindowUse, new: Window) -> Rewrite | None:
        if new.rounding != "floor" or new.padding == "same_lower" or any(new.output_padding):
            return None
        changes = [self._kernel(use, new.kernel), self._spatial("strides", new.stride), *self._padding(new)]
        return combined([*changes, self._spatial(self._dilations, new.dilation)])

    def _set_list(self, name: str, numbers: Sequence[int]) -> Rewrite | None:
        words = f"{name}: {list(numbers)}"
        if tuple(numbers) == self._lists[name]:
            return Rewrite([], words)
        if (index := list_input(self._definition, name)) is not None:
            return rewrite_of(write.set_elements(self._site, index, name, numbers), words)
        return rewrite_of(write.set_list(self._site, name, numbers) if name in self._specs else None, words)

    def _spatial(self, name: str, numbers: Sequence[int]) -> Rewrite | None:
        """Sets the spatial entries of a list."""
        old, axes = self._lists[name], self._geometry.axes
        full = [1] * len(self._geometry.layout)
        if len(old) == len(full) and self._site.node.op in POOLS_CHANNELS:
            full[self._geometry.channels] = max(old[self._geometry.channels], 1)
        for axis, number in zip(axes, numbers, strict=False):
            full[axis] = number
        optional = name == self._dilations and not (name in self._specs and self._specs[name].required)
        if optional and name not in self._site.node.attrs and set(full) == {1}:
            return Rewrite([], "")
        return self._set_list(name, full)

    def _kernel(self, use: WindowUse, kernel: Shape) -> Rewrite | None:
        if use.filter is None:
            sizes = [size for size in kernel if isinstance(size, int)]
            return self._spatial(self._ksize, sizes) if len(sizes) == len(kernel) else None
        if kernel == use.window.kernel:
            return Rewrite([], "")
        shape = (*kernel, *(self._inputs[use.filter].shape or ())[len(kernel) :])
        return rewrite_of(write.set_weights(self._site, use.filter, shape), f"filter shape: {show_shape(shape)}")

    def _padding(self, new: Window) -> list[Rewrite | None]:
        mode, pads = new.padding.upper(), []
        if mode == "EXPLICIT":
            pads = [0] * 2 * len(self._geometry.layout)
            for axis, pair in zip(self._geometry.axes, new.pads, strict=False):
                pads[2 * axis : 2 * axis + 2] = pair
        if mode == "EXPLICIT" and not any(pads) and self._geometry.padding != mode:
            mode, pads = "VALID", []
        if mode not in self._specs["padding"].allowed or min(pads, default=0) < 0:
            return [None]
        padding = Rewrite(write.set_scalar(self._site, "padding", "s", quote(mode)), f'padding: "{mode}"')
        return [padding, self._set_list("explicit_paddings", pads)]

    def layout(self, layout: str) -> Rewrite | None:
        if layout not in (self._geometry.layout, OTHER_LAYOUT[self._geometry.layout]):
            return None
        changes: list[Rewrite | None] = [
            Rewrite(write.set_scalar(self._site, "data_format", "s", quote(layout)), f'data_format: "{layout}"')
        ]
        for name in ("strides", self._dilations, self._ksize, "explicit_paddings"):
            numbers = self._lists[name]
            group = 2 if name == "explicit_paddings" else 1
            fits = len(numbers) == group * len(layout)
            # A list that is in the new order already stays: then only data_format was wrong.
            first = group * layout.index("C")
            if fits and set(numbers[first : first + group]) != {2 - group}:
                changes.append(self._set_list(name, self._geometry.reordered(numbers, layout, group)))
        return combined(changes)
