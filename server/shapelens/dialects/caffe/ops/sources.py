"""Layers without bottoms. One that reads a data set gives what the file tells, and symbols for the rest."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from shapelens.dialects.caffe.foreign import FOREIGN
from shapelens.dialects.caffe.layer import FLOAT, SCALAR, UNRANKED, Layer, blob, written_dims
from shapelens.dialects.caffe.ops import op
from shapelens.dialects.caffe.read import CLIPS
from shapelens.graph.context import FileFacts
from shapelens.shapes.dims import Dim
from shapelens.shapes.failure import Failure, bad_operand
from shapelens.shapes.tensor import Tensor, show_shape

UNDECLARED = Tensor(FLOAT, extra="an input without a shape")
OLD_DIMS = ("num", "channels", "height", "width")


def _declared(dims: Sequence[int] | None) -> Tensor:
    if dims is None:
        return UNRANKED
    if any(dim < 0 for dim in dims):
        raise bad_operand("shape", f"dims of at least 0, but they are {show_shape(tuple(dims))}")
    return blob(*dims)


def input_dims(facts: FileFacts, index: int) -> slice:
    """Which input_dim belong to an input: four each, but five in a file for C3D."""
    rank = 5 if len(facts.facts("input_dim")) == 5 * len(facts.facts("input")) and facts.facts(CLIPS) else 4
    return slice(rank * index, rank * index + rank)


def legacy_input(layer: Layer) -> Tensor:
    """A top-level `input` takes the input_shape at its position, or else its four input_dim."""
    context = layer.context
    index = context.facts("input").index(layer.node.name)
    shapes, dims = context.facts("input_shape"), context.facts("input_dim")
    if not shapes and not dims:
        return UNRANKED if context.facts(FOREIGN) else UNDECLARED
    if shapes and index < len(shapes):
        return _declared(written_dims(shapes[index]))
    own = dims[input_dims(context, index)]
    if shapes or len(own) < 4:
        needed, found = ("an input_shape", len(shapes)) if shapes else ("four input_dim", len(dims))
        message = f"Each input needs {needed}, but the file has {found} for {len(context.facts('input'))}"
        raise Failure("missing-attribute", message, output=0)
    return blob(*own) if None in own else _declared(own)


def _for_each_top(layer: Layer, name: str) -> Sequence[Any]:
    given = list(layer[name])
    if not given:
        raise layer.missing(name)
    if len(given) not in (1, layer.tops):
        raise bad_operand(name, f"one {name}, or as many as tops ({layer.tops}), but has {len(given)}")
    return given * layer.tops if len(given) == 1 else given


@op("Input")
def input_layer(layer: Layer) -> list[Tensor]:
    if not layer["shape"]:
        return [SCALAR] * layer.tops
    return [_declared(written_dims(shape)) for shape in _for_each_top(layer, "shape")]


@op("DummyData")
def dummy_data(layer: Layer) -> list[Tensor]:
    if layer["data_filler"]:
        _for_each_top(layer, "data_filler")
    if not any(layer[name] for name in OLD_DIMS):
        return [_declared(written_dims(shape)) for shape in _for_each_top(layer, "shape")]
    if layer["shape"]:
        raise bad_operand("shape", "either shape or num, channels, height and width, but has both")
    return [blob(*dims) for dims in zip(*(_for_each_top(layer, name) for name in OLD_DIMS), strict=True)]


@op("Parameter")
def parameter(layer: Layer) -> Tensor:
    top = _declared(written_dims(layer["shape"]))
    layer.learn("value", top.shape)
    return top


@op("MemoryData")
def memory_data(layer: Layer) -> list[Tensor]:
    dims = [layer.positive(name) for name in ("batch_size", *OLD_DIMS[1:])]
    return [blob(*dims), blob(dims[0])]


def _transform(layer: Layer) -> Mapping[str, Any]:
    transform: Mapping[str, Any] = layer.node.data.get("transform_param", {})
    return transform


def _images(layer: Layer, channels: Dim, height: Dim = None, width: Dim = None) -> list[Tensor]:
    """A batch and its labels. A crop has the last word on the size, and SSD's resizing the one before."""
    transform = _transform(layer)
    if resizes := transform.get("resize_param"):
        resize = resizes[0]  # YOLO's forks draw one of several for each batch
        is_fixed = len(resizes) == 1 and resize.get("resize_mode") != "FIT_SMALL_SIZE"
        height, width = (resize.get("height"), resize.get("width")) if is_fixed else (None, None)
    crop = transform.get("crop_size")
    told = [layer["batch_size"], channels, crop or transform.get("crop_h") or height]
    told.append(crop or transform.get("crop_w") or width)
    dims = [dim or layer.context.symbol(0, axis) for axis, dim in enumerate(told)]
    return [blob(*dims), blob(dims[0])]


@op("Data", "AnnotatedData")
def data(layer: Layer) -> list[Tensor]:
    """SSD's label is a list of boxes or of classes, as the database decides."""
    means = len(_transform(layer).get("mean_value", ()))
    images, labels = _images(layer, means if means > 1 else None)
    return [images, labels if layer.op == "Data" else UNRANKED]


@op("ImageData")
def image_data(layer: Layer) -> list[Tensor]:
    return _images(layer, 3 if layer["is_color"] else 1, layer["new_height"], layer["new_width"])


@op("DenseImageData")
def dense_image_data(layer: Layer) -> list[Tensor]:
    size = (layer[f"crop_{side}"] or layer[f"new_{side}"] for side in ("height", "width"))
    images, _ = _images(layer, 3 if layer["is_color"] else 1, *size)
    label_size = (images.dim(2), images.dim(3)) if layer["label_divide_factor"] == 1 else (None, None)
    return [images, blob(images.dim(0), 1, *label_size)]


@op("VideoData", "VideoSegmentationData", "VideoWithVoxelTruthData")
def video_data(layer: Layer) -> list[Tensor]:
    """C3D's clips. Other forks have a VideoData that stacks the frames along the channels, and lacks these fields."""
    is_c3d = any(name in layer for name in ("use_image", "show_data", "use_temporal_jitter"))
    if layer.op == "VideoData" and ("num_segments" in layer or not is_c3d):
        raise layer.another_forks()
    crop = _transform(layer).get("crop_size") or layer["crop_size"]
    told = [layer["batch_size"], 3 if layer.op == "VideoData" else None, layer["new_length"]]
    told += [crop or layer["new_height"], crop or layer["new_width"]]
    dims = [dim or layer.context.symbol(0, axis) for axis, dim in enumerate(told)]
    if layer.op != "VideoData":
        return [blob(*dims), blob(dims[0], layer["num_truth_channels"], *dims[2:])]
    return [blob(*dims), UNRANKED if layer["use_multiple_label"] else blob(dims[0])]


@op("WindowData")
def window_data(layer: Layer) -> list[Tensor]:
    return _images(layer, None)


@op("HDF5Data")
def hdf5_data(layer: Layer) -> list[Tensor]:
    layer.context.remark("The HDF5 files decide its shapes; give them with --input to check what follows.")
    return [UNRANKED] * layer.tops
