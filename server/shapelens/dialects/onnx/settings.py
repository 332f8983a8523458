"""What a fix may change in a node, and how ONNX spells the new value."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial

from shapelens.dialects.onnx.arguments import Arguments, Listed
from shapelens.dialects.onnx.constants import Writers, is_constant, set_dims, set_values, set_weights, writer_at
from shapelens.dialects.onnx.ops.layout import padded_axes, written_pads
from shapelens.dialects.onnx.resolve import arguments_at
from shapelens.dialects.onnx.windows import PADDINGS, POOLS, spatial_rank, weights_input, window_of
from shapelens.dialects.onnx.writer import Value
from shapelens.graph.model import Role
from shapelens.graph.rewrite import Rewrite, rewrite_of
from shapelens.graph.settings import (
    DimsKind,
    DimsSetting,
    NumberKind,
    NumberSetting,
    PadSetting,
    Setting,
    WindowSetting,
)
from shapelens.graph.site import Site
from shapelens.shapes.failure import Failure
from shapelens.shapes.lists import whole
from shapelens.shapes.tensor import Shape, Tensor, show_shape
from shapelens.shapes.window import Window

_AUTO_PADS = {padding: name for name, padding in PADDINGS.items()}
_NUMBERS: dict[str, NumberKind] = {
    "axis": "axis",
    "group": "group",
    "num_groups": "group",
    "blocksize": "scale",
    "hidden_size": "width",
}


def settings(site: Site, writers: Writers) -> Iterator[Setting]:
    node = site.node
    if node.role is Role.INPUT:
        if node.data.shape:
            yield DimsSetting("input", node.data.shape, partial(_write_input, site, writers))
    elif is_constant(node) or node.op == "ConstantOfShape":
        if site.outputs and site.outputs[0].shape:
            yield DimsSetting("constant", site.outputs[0].shape, partial(_write_dims, site, writers))
    elif op := arguments_at(site):
        yield from _Settings(site, op, writers).all()


def _write_input(site: Site, writers: Writers, dims: Shape) -> Rewrite | None:
    return rewrite_of(writer_at(site, writers).set_type(site.node, Tensor(None, dims)), show_shape(dims))


def _write_dims(site: Site, writers: Writers, dims: Shape) -> Rewrite | None:
    return rewrite_of(set_dims(site, dims, writers), show_shape(dims))


class _Settings:
    def __init__(self, site: Site, op: Arguments, writers: Writers) -> None:
        self._site = site
        self._op = op
        self._writers = writers

    def all(self) -> Iterator[Setting]:
        op = self._op
        if (op.name in POOLS or op.name == "MaxUnpool" or weights_input(op)) and (count := spatial_rank(op)):
            window = window_of(op, count)
            write = partial(self._write_window, window)
            yield WindowSetting(window, 0, tuple(range(2, 2 + count)), write, learned=bool(weights_input(op)))
        if op.name == "Pad":
            with suppress(Failure):
                yield from self._pads()
        yield from self._lists()
        yield from self._scale()
        for name, kind in _NUMBERS.items():
            if isinstance(op.value(name), int):
                yield NumberSetting(kind, op.integer(name), partial(self._write_attribute, name))

    def _write_attribute(self, name: str, value: Value) -> Rewrite | None:
        return self._write_attributes({name: value})

    def _write_attributes(self, changes: Mapping[str, Value | None]) -> Rewrite | None:
        writer = writer_at(self._site, self._writers)
        words = [writer.words(name, value) for name, value in changes.items() if value is not None]
        removals = [f"no {name}" for name in changes]
        return rewrite_of(writer.set_attributes(self._site.node, changes), ", ".join(words or removals))

    def _write_list(self, listed: Listed, word: str, dims: Shape) -> Rewrite | None:
        numbers = whole(dims)
        if numbers is None:
            return None
        if not isinstance(listed.source, int):
            return self._write_attribute(listed.source or "", numbers)
        return rewrite_of(set_values(self._site, listed.source, word, numbers, self._writers), show_shape(numbers))

    def _lists(self) -> Iterator[DimsSetting]:
        op = self._op
        kind: DimsKind
        if op.name == "Reshape":
            kind, listed = "reshape", op.listed("shape", 1)
        elif op.name == "Resize":
            kind, listed = "size", op.listed("sizes", 3)
        elif op.name == "Transpose":
            kind, listed = "order", Listed(op.integers("perm") or tuple(range(op[0].rank or 0))[::-1], "perm")
        else:
            kind, listed = "size", Listed(op.integers("output_shape"), "output_shape")
        if listed and listed.dims:
            yield DimsSetting(
                kind, listed.dims, partial(self._write_list, listed, "sizes" if kind == "size" else "shape")
            )

    def _scale(self) -> Iterator[NumberSetting]:
        """The one whole factor by which a resize enlarges."""
        op = self._op
        index = 2 if op.name == "Resize" and op.version >= 11 else 1
        scales = (op.value("scales") or op[index].value) if op.name in ("Resize", "Upsample") else None
        factors = set(scales or ()) - {1}
        if not scales or len(factors) != 1 or not isinstance(old := factors.pop(), float) or not old.is_integer():
            return

        def write(factor: int) -> Rewrite | None:
            new = tuple(1.0 if scale == 1 else float(factor) for scale in scales)
            if "scales" in op.written:
                return self._write_attribute("scales", new)
            return rewrite_of(set_values(self._site, index, "scales", new, self._writers), f"scales: {list(new)}")

        yield NumberSetting("scale", int(old), write)

    def _pads(self) -> Iterator[PadSetting]:
        listed, rank = written_pads(self._op), self._op[0].rank
        axes = padded_axes(self._op, rank) if rank else None
        if not listed or listed.ints is None or not axes:
            return
        count = len(axes)
        amounts = (*listed.ints, *[0] * 2 * count)
        old = {axis: (amounts[i], amounts[i + count]) for i, axis in enumerate(axes)}

        def write(pads: tuple[tuple[int, int], ...]) -> Rewrite | None:
            if len(pads) != rank or any(pair != (0, 0) for axis, pair in enumerate(pads) if axis not in old):
                return None
            rewrite = self._write_list(listed, "pads", tuple(pads[axis][side] for side in (0, 1) for axis in old))
            return (
                rewrite._replace(words=f"pads: {rewrite.words}")
                if rewrite and isinstance(listed.source, int)
                else rewrite
            )

        yield PadSetting(tuple(old.get(axis, (0, 0)) for axis in range(rank or 0)), write)

    def _write_window(self, old: Window, new: Window) -> Rewrite | None:
        op, count, kernel = self._op, len(old.kernel), whole(new.kernel)
        weights = weights_input(op)
        wanted: dict[str, Value | None] = {}
        if kernel and (not weights or "kernel_shape" in op.written):
            wanted["kernel_shape"] = kernel
        for name, numbers, default in (
            ("strides", new.stride, 1),
            ("dilations", new.dilation, 1),
            ("output_padding", new.output_padding, 0),
        ):
            if name in op.written or set(numbers) - {default}:
                wanted[name] = numbers or (default,) * count
        if (new.rounding == "ceil") != (old.rounding == "ceil"):
            wanted["ceil_mode"] = int(new.rounding == "ceil")
        wanted.update(self._padding(new, count))
        changes = {name: value for name, value in wanted.items() if value != op.written.get(name)}
        if new.transposed != old.transposed or not all(map(op.accepts, changes)):
            return None
        rewrite = self._write_attributes(changes)
        if rewrite is None or not weights or new.kernel == old.kernel:
            return rewrite
        dims = (op[weights].dim(0), op[weights].dim(1), *new.kernel)
        edits = set_weights(self._site, weights, dims, self._writers)
        words = rewrite.words or f"weights of {show_shape(dims)}"
        return None if edits is None else Rewrite([*rewrite.edits, *edits], words)

    def _padding(self, new: Window, count: int) -> dict[str, Value | None]:
        if new.padding != "explicit":
            return {"auto_pad": _AUTO_PADS[new.padding], "pads": None}
        pads = tuple(pair[side] for side in (0, 1) for pair in new.pads or [(0, 0)] * count)
        wanted: dict[str, Value | None] = {"pads": pads} if any(pads) or "pads" in self._op.written else {}
        return wanted if self._op.text("auto_pad") in ("", "NOTSET") else {**wanted, "auto_pad": None}
