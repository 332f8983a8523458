"""The window and the layout of a convolution or a pool, as settings that a fix may change."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from shapelens.dialects.tensorflow import opdefs, write
from shapelens.dialects.tensorflow.geometry import OTHER_LAYOUT, Geometry
from shapelens.graph.rewrite import Rewrite, combined, rewrite_of
from shapelens.graph.settings import LayoutSetting, Setting, WindowSetting
from shapelens.graph.site import Site, inputs_of
from shapelens.shapes.tensor import Shape, Tensor, show_shape
from shapelens.shapes.values import ints
from shapelens.shapes.window import Window
from shapelens.syntax.proto.literals import quote

TRANSPOSED = ("Conv2DBackpropInput", "Conv3DBackpropInputV2", "DepthwiseConv2dNativeBackpropInput")
_FILTERED = ("Conv2D", "Conv3D", "DepthwiseConv2dNative", "Dilation2D", "_FusedConv2D", *TRANSPOSED)
_POOLS = ("MaxPool", "AvgPool", "MaxPool3D", "AvgPool3D", "MaxPoolV2", "MaxPoolWithArgmax")
_PATCHES = ("ExtractImagePatches", "ExtractVolumePatches")
_POOL_INPUTS = {"ksize": 1, "strides": 2}  # of MaxPoolV2


def window_settings(site: Site) -> Iterator[Setting]:
    definition = opdefs.lookup(site.node.op)
    if definition is None:
        return
    text = _WindowText(site, definition)
    if text.layout not in OTHER_LAYOUT:
        return
    if site.node.op in (*_FILTERED, *_POOLS, *_PATCHES):
        data = 2 if site.node.op in TRANSPOSED else 0
        yield WindowSetting(text.window, data, text.geometry.axes, text.write, site.node.op in _FILTERED)
    if "data_format" in definition.attrs and OTHER_LAYOUT[text.layout] in definition.attrs["data_format"].allowed:
        yield LayoutSetting(text.layout, (OTHER_LAYOUT[text.layout],), text.write_layout)


class _WindowText:
    """Reads the attributes as they are written, sound or not."""

    def __init__(self, site: Site, definition: opdefs.OpDef) -> None:
        self._site, self._op, self._specs = site, site.node.op, definition.attrs
        self._dilations = "rates" if "rates" in self._specs else "dilations"
        self._ksize = "ksizes" if "ksizes" in self._specs else "ksize"
        self.layout = self._word("data_format") or ("NDHWC" if "3D" in self._op or "Volume" in self._op else "NHWC")
        lists = map(self._list, ("strides", self._dilations, "explicit_paddings"))
        self.geometry = Geometry(self.layout, self._word("padding"), *lists)

    def _written(self, name: str) -> Any:
        return self._site.node.attrs.get(name, {}) if name in self._specs else {}

    def _word(self, name: str) -> str:
        return str(self._written(name)["s"].text) if "s" in self._written(name) else ""

    def _input(self, index: int) -> Tensor:
        return inputs_of(self._site, index + 1)[index]

    def _list(self, name: str) -> tuple[int, ...]:
        if self._op == "MaxPoolV2" and name in _POOL_INPUTS:
            return ints(self._input(_POOL_INPUTS[name])) or ()
        return tuple(self._written(name).get("list", {}).get("i", ()))

    @property
    def window(self) -> Window:
        kernel: Shape = self.geometry.spatial(self._list(self._ksize))
        if self._op in _FILTERED:
            kernel = tuple(map(self._input(1).dim, range(len(kernel))))
        return self.geometry.window(kernel)._replace(transposed=self._op in TRANSPOSED)

    def write(self, new: Window) -> Rewrite | None:
        if new.rounding != "floor" or new.padding == "same_lower" or any(new.output_padding):
            return None
        changes = [self._kernel(new.kernel), self._spatial("strides", new.stride), *self._padding(new)]
        return combined([*changes, self._spatial(self._dilations, new.dilation)])

    def _set_list(self, name: str, numbers: Sequence[int]) -> Rewrite | None:
        words = f"{name}: {list(numbers)}"
        if tuple(numbers) == self._list(name):
            return Rewrite([], words)
        if self._op == "MaxPoolV2" and name in _POOL_INPUTS:
            return rewrite_of(write.set_elements(self._site, _POOL_INPUTS[name], name, numbers), words)
        return rewrite_of(write.set_list(self._site, name, numbers) if name in self._specs else None, words)

    def _spatial(self, name: str, numbers: Sequence[int]) -> Rewrite | None:
        """Sets the spatial entries of a list. Only MaxPool may have others than 1 on its channels."""
        old, axes = self._list(name), self.geometry.axes
        full = [1] * len(self.layout)
        if len(old) == len(full) and self._op in ("MaxPool", "MaxPoolV2"):
            full[self.geometry.channels] = max(old[self.geometry.channels], 1)
        for axis, number in zip(axes, numbers, strict=False):
            full[axis] = number
        optional = name == self._dilations and not (name in self._specs and self._specs[name].required)
        if optional and name not in self._site.node.attrs and set(full) == {1}:
            return Rewrite([], "")
        return self._set_list(name, full)

    def _kernel(self, kernel: Shape) -> Rewrite | None:
        if self._op not in _FILTERED:
            sizes = [size for size in kernel if isinstance(size, int)]
            return self._spatial(self._ksize, sizes) if len(sizes) == len(kernel) else None
        if kernel == self.window.kernel:
            return Rewrite([], "")
        shape = (*kernel, *(self._input(1).shape or ())[len(kernel) :])
        return rewrite_of(write.set_weights(self._site, 1, shape), f"filter shape: {show_shape(shape)}")

    def _padding(self, new: Window) -> list[Rewrite | None]:
        mode, pads = new.padding.upper(), []
        if mode == "EXPLICIT":
            pads = [0] * 2 * len(self.layout)
            for axis, pair in zip(self.geometry.axes, new.pads, strict=False):
                pads[2 * axis : 2 * axis + 2] = pair
        if mode == "EXPLICIT" and not any(pads) and self.geometry.padding != mode:
            mode, pads = "VALID", []
        if mode not in self._specs["padding"].allowed or min(pads, default=0) < 0:
            return [None]
        padding = Rewrite(write.set_scalar(self._site, "padding", "s", quote(mode)), f'padding: "{mode}"')
        return [padding, self._set_list("explicit_paddings", pads)]

    def write_layout(self, layout: str) -> Rewrite | None:
        if layout not in (self.layout, OTHER_LAYOUT[self.layout]):
            return None
        changes: list[Rewrite | None] = [
            Rewrite(write.set_scalar(self._site, "data_format", "s", quote(layout)), f'data_format: "{layout}"')
        ]
        for name in ("strides", self._dilations, self._ksize, "explicit_paddings"):
            numbers = self._list(name)
            group = 2 if name == "explicit_paddings" else 1
            fits = len(numbers) == group * len(layout)
            # A list that is in the new order already stays: then only data_format was wrong.
            first = group * layout.index("C")
            if fits and set(numbers[first : first + group]) != {2 - group}:
                changes.append(self._set_list(name, self.geometry.reordered(numbers, layout, group)))
        return combined(changes)
