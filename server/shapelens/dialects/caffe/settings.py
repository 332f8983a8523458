"""What a fix may change in a layer."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from shapelens.dialects.caffe import geometry
from shapelens.dialects.caffe.catalog import WINDOWS
from shapelens.dialects.caffe.foreign import FOREIGN
from shapelens.dialects.caffe.layer import Settings
from shapelens.dialects.caffe.marks import oldest_settings, settings_block
from shapelens.dialects.caffe.ops.sources import input_dims
from shapelens.dialects.caffe.window_writer import write_window
from shapelens.graph.rewrite import Rewrite
from shapelens.graph.settings import DimsKind, DimsSetting, NumberKind, NumberSetting, Setting, WindowSetting
from shapelens.graph.site import Site
from shapelens.shapes.lists import filled_from, whole
from shapelens.shapes.tensor import MAX_RANK, Shape, show_shape
from shapelens.syntax.proto.literals import to_int
from shapelens.syntax.proto.writer import Writer
from shapelens.syntax.tree import At

_WIDTH = {"Convolution", "Deconvolution", "DepthwiseConvolution", "InnerProduct", "Embed", "LSTM", "RNN"}
_GROUP = {"Convolution", "Deconvolution", "DepthwiseConvolution", "ShuffleChannel"}
_AXIS = {"Concat", "Slice", "Scale", "Bias", "Softmax", "SoftmaxWithLoss", "Accuracy", "Flatten", "Crop", "Tile"}
_SCALES = {"Upsample": ("scale",), "Interp": ("zoom_factor", "shrink_factor")}
_SHAPES: dict[str, DimsKind] = {"Input": "input", "DummyData": "input", "Reshape": "reshape", "Parameter": "constant"}
_SEPARATE_DIMS: dict[str, tuple[DimsKind, tuple[str, ...]]] = {
    "MemoryData": ("input", ("batch_size", "channels", "height", "width")),
    "Interp": ("size", ("height", "width")),
    "Upsample": ("size", ("upsample_h", "upsample_w")),
    "ROIPooling": ("size", ("pooled_h", "pooled_w")),
}


def settings(site: Site) -> Iterator[Setting]:
    if site.node.hoisted:
        yield from _legacy_input(site)
        return
    layer, block = Settings(site.node), settings_block(site.node)
    if FOREIGN in layer or (block is not None and block.field.raw is not None):
        return
    if block is not None:
        yield from _window(site, layer, block)
        yield from _dims(site, layer, block)
    yield from _numbers(site, layer, block)


def _window(site: Site, layer: Settings, block: At) -> Iterator[WindowSetting]:
    if layer.op not in WINDOWS or not site.inputs or site.node.attrs.get("global_pooling"):
        return
    rank = site.inputs[0].rank if site.inputs[0] else None
    if layer.op == "Pooling":
        needed = 5 if len(geometry.plain_values(layer, "kernel")) == 3 else 4
        axes = range(2, needed if rank in (needed, None) else 0)
    else:
        axes = range(layer["axis"] % rank + 1, rank) if rank else range(0)
    if axes:
        learned = layer.op not in ("Pooling", "Im2col")
        write = partial(write_window, site, block, len(axes))
        yield WindowSetting(geometry.window(layer, len(axes)), 0, tuple(axes), write, learned)


def _numbers(site: Site, layer: Settings, block: At | None) -> Iterator[NumberSetting]:
    def number(kind: NumberKind, field: str) -> NumberSetting:
        return NumberSetting(kind, int(layer[field]), partial(_write_number, site, block, field))

    if layer.op in _WIDTH:
        yield number("width", "num_output")
    if layer.op in _GROUP:
        yield number("group", "group")
    if layer.op in _AXIS:
        field = next((old for old in ("concat_dim", "slice_dim") if old in layer), "axis")
        if field != "axis" or oldest_settings(site.node) is None:
            yield number("axis", field)
    for field in _SCALES.get(layer.op, ()):
        if field in layer and float(layer[field]).is_integer():
            yield number("scale", field)


def _write_number(site: Site, block: At | None, field: str, value: int) -> Rewrite | None:
    if value < 0 and field != "axis":
        return None
    layer, writer = site.node.at, Writer(site.text(site.node.at.block))
    if block is None:
        edits = writer.insert(layer, {Settings(site.node).block: {field: str(value)}})
    else:
        edits = writer.set_scalar(block, field, str(value))
    return Rewrite(edits, f"{field}: {value}")


def _dims(site: Site, layer: Settings, block: At) -> Iterator[DimsSetting]:
    if layer.op in _SHAPES:
        for output, shape in enumerate(block.all("shape")):
            yield from _listed(site, _SHAPES[layer.op], shape, "dim", output)
    elif layer.op == "Permute":
        yield from _listed(site, "order", block, "order")
    elif layer.op in _SEPARATE_DIMS:
        kind, fields = _SEPARATE_DIMS[layer.op]
        places = [at for field in fields if (at := block.get(field))]
        if len(places) == len(fields):
            yield from _separate(site, kind, places)


def _legacy_input(site: Site) -> Iterator[DimsSetting]:
    index = site.facts("input").index(site.node.name)
    shapes, dims = site.declarations("input_shape"), site.declarations("input_dim")[input_dims(site, index)]
    if index < len(shapes):
        yield from _listed(site, "input", shapes[index].at, "dim")
    elif not shapes and len(dims) >= 4:
        yield from _separate(site, "input", [fact.at for fact in dims])


def _written(places: Sequence[At]) -> Shape | None:
    dims = tuple(to_int(at.field.raw or "") for at in places[: MAX_RANK + 1])
    return None if None in dims or len(dims) > MAX_RANK else dims


def _texts(old: Shape, new: Shape) -> list[str] | None:
    """An unknown dim stays as it is written."""
    numbers = whole(filled_from(old, new))
    return None if numbers is None else list(map(str, numbers))


def _listed(site: Site, kind: DimsKind, message: At, field: str, output: int = 0) -> Iterator[DimsSetting]:
    """Dims that are the values of one repeated field."""
    old = _written(message.all(field))
    if old is None or message.field.raw is not None:
        return

    def write(new: Shape) -> Rewrite | None:
        texts = _texts(old, new)
        if texts is None:
            return None
        edits = Writer(site.text(message.block)).set_values(message, field, texts)
        return Rewrite(edits, f"{field}: [{', '.join(texts)}]")

    yield DimsSetting(kind, old, write, output)


def _separate(site: Site, kind: DimsKind, places: Sequence[At]) -> Iterator[DimsSetting]:
    """Dims that each have a field, so that their number is fixed."""
    old = _written(places)
    if old is None:
        return

    def write(new: Shape) -> Rewrite | None:
        texts = _texts(old, new)
        if texts is None or len(texts) != len(places):
            return None
        pairs = list(zip(places, texts, strict=True))
        edits = [edit for at, text in pairs for edit in Writer(site.text(at.block)).replace_value(at, text)]
        if places[0].field.name == "input_dim":
            return Rewrite(edits, f"input_dim: {show_shape(tuple(map(int, texts)))}")
        return Rewrite(edits, ", ".join(f"{at.field.name}: {text}" for at, text in pairs))

    yield DimsSetting(kind, old, write)
