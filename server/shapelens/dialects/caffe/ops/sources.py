"""Layers without bottoms. One that reads a data set gives what the file tells, and symbols for the rest."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from shapelens.dialects.caffe.foreign import FOREIGN
from shapelens.dialects.caffe.layer import FLOAT, SCALAR, UNRANKED, Layer, blob, written_dims
from shapelens.dialects.caffe.ops import rule
from shapelens.dialects.caffe.read import CLIPS
from shapelens.graph.arguments import Undecided
from shapelens.graph.context import FileFacts
from shapelens.graph.uses import DimsUse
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


def legacy_input(op: Layer) -> Tensor:
    """A top-level `input` takes the input_shape at its position, or else its four input_dim."""
    context = op.context
    index = context.facts("input").index(op.node.name)
    shapes, dims = context.facts("input_shape"), context.facts("input_dim")
    if not shapes and not dims:
        return UNRANKED if context.facts(FOREIGN) else UNDECLARED
    own = dims[input_dims(context, index)]
    if index >= len(shapes) if shapes else len(own) < 4:
        needed, found = ("an input_shape", len(shapes)) if shapes else ("four input_dim", len(dims))
        message = f"Each input needs {needed}, but the file has {found} for {len(context.facts('input'))}"
        raise Failure("missing-attribute", message, output=0)
    declared = written_dims(shapes[index]) if shapes else own
    if declared is None or None in declared:
        return UNRANKED if shapes else blob(*own)
    op.note(DimsUse("input", declared))
    return _declared(declared)


def _for_each_top(op: Layer, name: str) -> Sequence[Any]:
    given = list(op.value(name))
    if not given:
        raise op.missing(name)
    if len(given) not in (1, op.tops):
        raise bad_operand(name, f"one {name}, or as many as tops ({op.tops}), but has {len(given)}")
    return given * op.tops if len(given) == 1 else given


@rule("Input")
def input_layer(op: Layer) -> list[Tensor]:
    op.note_shapes("input", op.value("shape"))
    if not op.value("shape"):
        return [SCALAR] * op.tops
    return [_declared(written_dims(shape)) for shape in _for_each_top(op, "shape")]


@rule("DummyData")
def dummy_data(op: Layer) -> list[Tensor]:
    op.note_shapes("input", op.value("shape"))
    if op.value("data_filler"):
        _for_each_top(op, "data_filler")
    if not any(op.value(name) for name in OLD_DIMS):
        return [_declared(written_dims(shape)) for shape in _for_each_top(op, "shape")]
    if op.value("shape"):
        raise bad_operand("shape", "either shape or num, channels, height and width, but has both")
    return [blob(*dims) for dims in zip(*(_for_each_top(op, name) for name in OLD_DIMS), strict=True)]


@rule("Parameter")
def parameter(op: Layer) -> Tensor:
    op.note_shapes("constant", [op.node.attrs.get("shape")])
    top = _declared(written_dims(op.value("shape")))
    op.learn("value", top.shape)
    return top


@rule("MemoryData")
def memory_data(op: Layer) -> list[Tensor]:
    names = ("batch_size", *OLD_DIMS[1:])
    op.note_fields("input", *names)
    dims = [op.integer(name, least=1) for name in names]
    return [blob(*dims), blob(dims[0])]


def _transform(op: Layer) -> Mapping[str, Any]:
    transform: Mapping[str, Any] = op.node.data.get("transform_param", {})
    return transform


def _images(op: Layer, channels: Dim, height: Dim = None, width: Dim = None) -> list[Tensor]:
    """A batch and its labels. A crop has the last word on the size, and SSD's resizing the one before."""
    transform = _transform(op)
    if resizes := transform.get("resize_param"):
        resize = resizes[0]  # YOLO's forks draw one of several for each batch
        is_fixed = len(resizes) == 1 and resize.get("resize_mode") != "FIT_SMALL_SIZE"
        height, width = (resize.get("height"), resize.get("width")) if is_fixed else (None, None)
    crop = transform.get("crop_size")
    told = [op.value("batch_size"), channels, crop or transform.get("crop_h") or height]
    told.append(crop or transform.get("crop_w") or width)
    dims = [dim or op.context.symbol(0, axis) for axis, dim in enumerate(told)]
    return [blob(*dims), blob(dims[0])]


@rule("Data", "AnnotatedData")
def data(op: Layer) -> list[Tensor]:
    """SSD's label is a list of boxes or of classes, as the database decides."""
    means = len(_transform(op).get("mean_value", ()))
    images, labels = _images(op, means if means > 1 else None)
    return [images, labels if op.name == "Data" else UNRANKED]


@rule("ImageData")
def image_data(op: Layer) -> list[Tensor]:
    return _images(op, 3 if op.flag("is_color") else 1, op.value("new_height"), op.value("new_width"))


@rule("DenseImageData")
def dense_image_data(op: Layer) -> list[Tensor]:
    size = (op.value(f"crop_{side}") or op.value(f"new_{side}") for side in ("height", "width"))
    images, _ = _images(op, 3 if op.flag("is_color") else 1, *size)
    label_size = (images.dim(2), images.dim(3)) if op.value("label_divide_factor") == 1 else (None, None)
    return [images, blob(images.dim(0), 1, *label_size)]


@rule("VideoData", "VideoSegmentationData", "VideoWithVoxelTruthData")
def video_data(op: Layer) -> list[Tensor]:
    """C3D's clips. Other forks have a VideoData that stacks the frames along the channels, and lacks these fields."""
    is_c3d = any(op.has(name) for name in ("use_image", "show_data", "use_temporal_jitter"))
    if op.name == "VideoData" and (op.has("num_segments") or not is_c3d):
        raise op.another_forks()
    crop = _transform(op).get("crop_size") or op.value("crop_size")
    told = [op.value("batch_size"), 3 if op.name == "VideoData" else None, op.value("new_length")]
    told += [crop or op.value("new_height"), crop or op.value("new_width")]
    dims = [dim or op.context.symbol(0, axis) for axis, dim in enumerate(told)]
    if op.name != "VideoData":
        return [blob(*dims), blob(dims[0], op.value("num_truth_channels"), *dims[2:])]
    return [blob(*dims), UNRANKED if op.flag("use_multiple_label") else blob(dims[0])]


@rule("WindowData")
def window_data(op: Layer) -> list[Tensor]:
    return _images(op, None)


@rule("HDF5Data")
def hdf5_data(op: Layer) -> list[Tensor]:
    op.context.remark("The HDF5 files decide its shapes; give them as input shapes to check what follows.")
    raise Undecided
