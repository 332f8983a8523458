"""The tensors of Const nodes. Only small ones are decoded."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import Any

from shapelens.dialects.tensorflow.attributes import Message, shape_of
from shapelens.dialects.tensorflow.dtypes import DTYPES
from shapelens.shapes.dtypes import is_float, item_bits, unpack
from shapelens.shapes.tensor import Tensor
from shapelens.shapes.values import constant, small_shape
from shapelens.syntax.proto.decode import INVALID

VALUE_FIELDS = {
    **dict.fromkeys(("int8", "uint8", "int16", "uint16", "int32"), "int_val"),
    "int64": "int64_val",
    "uint32": "uint32_val",
    "uint64": "uint64_val",
    "bool": "bool_val",
    "float32": "float_val",
    "float64": "double_val",
    "string": "string_val",
}
MAX_FLOATS = 8  # more are weights, not scales
MAX_STRING = 200
MAX_CONTENT = 10_000  # characters of tensor_content that are worth decoding

# TensorBoard's notebooks put this in place of weights, and so does the dump of a binary graph.
_STRIPPED = re.compile(r".<stripped(?: ([0-9]{1,18}) bytes>)?")


def stripped(size: int | None = None) -> bytes:
    """What stands for so many bytes, or for a list."""
    return b"<stripped>" if size is None else b"<stripped %d bytes>" % size


def read_tensor(proto: Message) -> Tensor:
    tensor = Tensor(DTYPES.get(proto.get("dtype", "")), shape_of(proto.get("tensor_shape", {})))
    shape = small_shape(tensor.shape)
    if shape is None or tensor.dtype not in VALUE_FIELDS or INVALID in proto:
        return tensor
    count = math.prod(shape)
    if count > MAX_FLOATS and is_float(tensor.dtype):
        return tensor
    return constant(tensor.dtype, shape, _elements(proto, tensor.dtype, count))


def _elements(proto: Message, dtype: str, count: int) -> Sequence[Any] | None:
    content = proto.get("tensor_content")
    if content and (content.at_most > MAX_CONTENT or _STRIPPED.match(content.raw)):
        return None
    if content and (data := content.data):
        return unpack(dtype, data)
    listed = proto.get(VALUE_FIELDS[dtype], ())
    given = [listed[i] for i in range(min(count, len(listed)))]
    if dtype == "string":
        given = [text.text if text.at_most <= MAX_STRING else None for text in given] or [""][:count]
    # The last value fills the rest, and none at all means zeros (tensor.cc).
    return given + (given[-1:] or [0]) * (count - len(given))


def content_sizes(proto: Message, tensor: Tensor) -> tuple[int, int] | None:
    """How many bytes `tensor_content` has, and how many the tensor needs."""
    content, bits, count = proto.get("tensor_content"), item_bits(tensor.dtype), tensor.size
    if not content or not bits or bits % 8 or not isinstance(count, int):
        return None
    note = _STRIPPED.match(content.raw)
    size = int(note[1] or 0) if note else content.size
    return (size, count * bits // 8) if size else None
