"""An entry of `input` or `output`, and what it must be whatever the model."""

from __future__ import annotations

from math import prod
from typing import NamedTuple

from shapelens.dialects.triton.message import Dims, Message, show
from shapelens.dialects.triton.saying import invalid, removing, setting_dims, warning
from shapelens.dialects.triton.schema import NO_TYPE
from shapelens.graph.diagnostic import Diagnostic

SIDES = ("input", "output")
# Others, such as TensorRT and Python, may fill in what an entry lacks, and max_batch_size.
LITERAL_BACKENDS = ("onnxruntime", "pytorch", "ensemble")


class Entry(NamedTuple):
    side: str
    message: Message
    name: str | None
    type: str | None
    dims: Dims | None
    shape: Dims | None  # as the model sees it

    @property
    def shape_field(self) -> str:
        return "reshape" if self.message.get("reshape") else "dims"

    @property
    def is_optional(self) -> bool | None:
        optional: bool | None = self.side == "input" and self.message.value("optional")
        return optional

    def __str__(self) -> str:
        return f"{self.side} '{self.name}'" if self.name else f"this {self.side}"


def entries(config: Message, side: str) -> list[Entry]:
    return [
        Entry(side, part, part.value("name"), part.value("data_type"), part.dims(), _shape(part))
        for part in config.parts(side)
    ]


def _shape(part: Message) -> Dims | None:
    if part.is_hidden("reshape"):
        return None
    return part.part("reshape").dims("shape") if part.get("reshape") else part.dims()


def agree(one: Dims, other: Dims) -> bool:
    """An open or unknown dim agrees with any."""
    return len(one) == len(other) and all(a == b or {a, b} & {-1, None} for a, b in zip(one, other, strict=True))


def entry_fault(entry: Entry, batch: int | None, backend: str | None) -> Diagnostic | None:
    """The first, as in ValidateIOShape (model_config_utils.cc)."""
    message, dims, shape = entry.message, entry.dims, entry.shape
    if entry.name == "":
        return invalid(f"Triton needs a name for {entry}", message.place("name"))
    if entry.type == NO_TYPE or dims == []:
        field = "data_type" if entry.type == NO_TYPE else "dims"
        said, place = f"Triton needs the {field} of {entry}", message.place(field, "name")
        is_scalar = field == "dims" and message.get("dims") is not None
        said += ", unless its backend fills that in" * (backend not in LITERAL_BACKENDS)
        fault = invalid(
            said + "; a scalar is written as [1]" * is_scalar, place, *[setting_dims(message, [1])] * is_scalar
        )
        return fault if backend in LITERAL_BACKENDS else warning(fault)
    for field, sizes in (("dims", dims), ("reshape", shape)):
        if wrong := [size for size in sizes or () if size is not None and size < 1 and size != -1]:
            said = f"A dim must be at least 1, or -1 for any size, but {entry} has {wrong[0]}"
            opened = [-1 if size in wrong else size for size in dims or ()]
            return invalid(said, message.place(field), setting_dims(message, opened))
    if shape == [] and batch == 0:
        said = f"An empty reshape needs batching, but {entry} has one and max_batch_size is 0"
        return invalid(said, message.place("reshape"), removing(message, "reshape"))
    if dims and shape is not None and None not in (*dims, *shape) and _counts(dims) != _counts(shape):
        said = f"A reshape must keep the elements between its -1s, but {entry} goes from {show(dims)} to {show(shape)}"
        return invalid(said, message.place("reshape"), removing(message, "reshape"))
    layout = message.value("format") if entry.side == "input" else None
    if layout not in (None, "FORMAT_NONE") and dims and len(dims) != 3:
        said = f"{layout} needs 3 dims, but {entry} has {len(dims)}"
        return invalid(said, message.place("format"), removing(message, "format"))
    for field in ("is_shape_tensor", "is_non_linear_format_io"):
        if message.value(field) and backend not in (None, "tensorrt"):
            return invalid(f"Only TensorRT takes {field}", message.place(field), removing(message, field))
    return None


def _counts(dims: Dims) -> list[int]:
    runs: list[list[int]] = [[]]
    for dim in dims:
        if dim is None or dim == -1:
            runs.append([])
        else:
            runs[-1].append(dim)
    return list(map(prod, runs))
