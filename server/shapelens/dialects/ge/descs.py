"""Tensor descriptors: what a dump says of each input and output, and how far that can be trusted."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from shapelens.shapes.compare import contradicts, merge_tensors, shapes_differ
from shapelens.shapes.dims import ceildiv, differ
from shapelens.shapes.tensor import MAX_RANK, Shape, Tensor, show_shape

UNKNOWN_RANK = (-2,)
# The `extra` of a scalar that may instead be an input whose shape was never set.
MAYBE_UNSET = "maybe unset"
_AXIS_LAYOUTS = frozenset({"NCHW", "NHWC", "HWCN", "CHWN", "NCDHW", "NDHWC", "DHWCN", "DHWNC"})


class Storage(NamedTuple):
    """The `extra` of a tensor that the compiler has placed. `layout` and `shape` are set for an internal layout."""

    layout: str | None = None
    shape: Shape | None = None
    origin_dtype: str | None = None


class Desc(NamedTuple):
    """A descriptor as written."""

    dtype: str | None = None
    dims: tuple[int, ...] = ()
    format: str = ""
    origin_dtype: str | None = None
    origin_dims: tuple[int, ...] = ()
    origin_format: str = ""
    initialized: bool | None = None
    parent_index: int | None = None

    @property
    def internal(self) -> bool:
        return self.format.startswith("FRACTAL") or "C0" in self.format

    @property
    def layout(self) -> str:
        """The layout of `shape`."""
        return self.origin_format if self.internal else self.format

    @property
    def shape(self) -> Shape | None:
        """The dims that operators reason about."""
        if self.internal:
            return shape_from(self.origin_dims) if self.origin_dims else None
        return shape_from(self.dims)

    @property
    def inferred(self) -> bool:
        """Whether the shape was ever set: an empty one is otherwise only a default."""
        return bool(self.dims) or (self.origin_dtype is not None and self.initialized is not False)

    @property
    def lowered(self) -> bool:
        """Whether the compiler chose another layout or type than the model's."""
        return self.internal or (self.origin_dtype is not None and self.origin_dtype != self.dtype)


def shape_from(dims: Sequence[int]) -> Shape | None:
    return None if -2 in dims or len(dims) > MAX_RANK else tuple([dim if dim >= 0 else None for dim in dims])


def dims_from(shape: Shape | None) -> tuple[int, ...]:
    return UNKNOWN_RANK if shape is None else tuple(dim if isinstance(dim, int) else -1 for dim in shape)


def declared(desc: Desc, compiled: bool = False) -> Tensor:
    """The tensor of a desc, with an empty shape as a scalar."""
    shape, layout = desc.shape, desc.layout
    storage = None
    if compiled:
        origin_dtype = None if desc.origin_dtype == desc.dtype else desc.origin_dtype
        storage = Storage(origin_dtype=origin_dtype)
        if desc.internal:
            storage = Storage(desc.format, shape_from(desc.dims), origin_dtype)
    names_axes = layout in _AXIS_LAYOUTS and shape is not None and len(shape) == len(layout)
    return Tensor(desc.dtype, shape, layout if names_axes else None, extra=storage)


@lru_cache(maxsize=1024)
def recorded(desc: Desc, compiled: bool) -> Tensor:
    """What a desc proves of a computed tensor. DT_FLOAT and an empty shape are also the defaults."""
    if desc.inferred or compiled:
        return declared(desc, compiled)
    return Tensor(None if desc.dtype == "float32" else desc.dtype)


def reconcile(inferred: Tensor, record: Tensor) -> Tensor | None:
    """An empty recorded shape contradicts nothing."""
    if inferred.extra == MAYBE_UNSET and record.shape:
        inferred = Tensor(inferred.dtype)
    if not isinstance(record.extra, Storage):
        return None if record.shape and contradicts(inferred, record) else merge_tensors(inferred, record)
    # The compiler picks its own types, and pads or reorders dims around the layouts that it inserts.
    if record.shape and shapes_differ(inferred.shape, record.shape):
        return None if inferred.rank == record.rank and differ(inferred.size, record.size) else record
    merged = merge_tensors(inferred, record)
    layout = record.layout if merged.rank == record.rank else None
    return merged._replace(dtype=record.dtype or merged.dtype, layout=layout, extra=record.extra)


def stored_dims(desc: Desc, shape: Shape | None) -> tuple[int, ...] | None:
    """The dims that hold `shape` in the desc's layout; None for a layout whose tiling is not modelled."""
    if shape is None or not desc.internal:
        return dims_from(shape)
    if min(desc.dims[-1:], default=0) < 1:
        return None
    if desc.format.startswith("NC1HWC0") and desc.origin_format in ("NCHW", "NHWC") and len(shape) == 4:
        n, c, h, w = (shape[desc.origin_format.index(letter)] for letter in "NCHW")
        return dims_from((n, ceildiv(c, desc.dims[-1]), h, w, desc.dims[-1]))
    if desc.format == "FRACTAL_NZ" and len(shape) >= 2 and len(desc.dims) >= 4 and desc.dims[-2] > 0:
        rows, columns = desc.dims[-2:]
        return dims_from((*shape[:-2], ceildiv(shape[-1], columns), ceildiv(shape[-2], rows), rows, columns))
    return None


def describe(tensor: Tensor) -> list[str]:
    storage = tensor.extra
    if not isinstance(storage, Storage):
        return ["An empty shape: a scalar, or a shape that was never set"] if storage == MAYBE_UNSET else []
    lines = []
    if storage.layout:
        origin = " ".join(filter(None, (tensor.layout, show_shape(tensor.shape))))
        lines.append(f"Stored as {storage.layout} {show_shape(storage.shape)}; the origin shape is {origin}")
    if storage.origin_dtype:
        lines.append(f"The origin type is {storage.origin_dtype}")
    return lines
