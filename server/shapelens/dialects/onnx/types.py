"""ONNX's types as tensors. A sequence, an optional and a map have their kind as dtype, and their content inside."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache, reduce

from shapelens.shapes.compare import relax
from shapelens.shapes.dims import Dim, Expr, parse_dim, symbol
from shapelens.shapes.tensor import UNKNOWN, Tensor

SEQUENCE, OPTIONAL, MAP = "sequence", "optional", "map"
MAX_MEMBERS = 256  # of a sequence whose members are told apart

# In the order of TensorProto.DataType, from 1: ONNX's name, and NumPy's where that is another.
_ELEMENTS = (
    "float:float32 uint8 int8 uint16 int16 int32 int64 string bool float16 double:float64 uint32 uint64 complex64 "
    "complex128 bfloat16 float8e4m3fn:float8_e4m3fn float8e4m3fnuz:float8_e4m3fnuz float8e5m2:float8_e5m2 "
    "float8e5m2fnuz:float8_e5m2fnuz uint4 int4 float4e2m1:float4_e2m1fn float8e8m0:float8_e8m0fnu uint2 int2 "
    "float6e2m3:float6_e2m3fn float6e3m2:float6_e3m2fn"
)
DTYPE_BY_NAME = {word.partition(":")[0]: word.rpartition(":")[2] for word in _ELEMENTS.split()}
DTYPE_BY_NUMBER = dict(enumerate(DTYPE_BY_NAME.values(), 1))
NUMBER_BY_DTYPE = {dtype: number for number, dtype in DTYPE_BY_NUMBER.items()}
NAME_BY_DTYPE = {dtype: name for name, dtype in DTYPE_BY_NAME.items()}


def declared_dim(written: int | str | None) -> Dim:
    """A `dim_value` or a `dim_param`. onnxruntime takes a negative size as unknown."""
    if isinstance(written, int):
        return written if written >= 0 else None
    return None if not written or written == "?" else _named_dim(written)


@lru_cache(maxsize=1024)
def _named_dim(text: str) -> Dim:
    # Exporters write derived sizes as sums, such as "past + sequence".
    if re.search(r"[+*]|//| - ", text):
        with suppress(ValueError):
            if isinstance(dim := parse_dim(text), Expr):
                return dim
    return symbol(text)


def sequence_of(element: Tensor) -> Tensor:
    return Tensor(SEQUENCE, inner=(element,))


def sequence_with(members: Sequence[Tensor], dtype: str | None = None) -> Tensor:
    """A sequence of just these tensors."""
    element = reduce(relax, members).plain() if members else Tensor(dtype)
    return Tensor(SEQUENCE, inner=(element,), extra=tuple(members) if len(members) <= MAX_MEMBERS else None)


def members_of(sequence: Tensor) -> tuple[Tensor, ...] | None:
    return sequence.extra if isinstance(sequence.extra, tuple) else None


def optional_of(content: Tensor) -> Tensor:
    return Tensor(OPTIONAL, inner=(content,))


def map_of(key: str | None, value: Tensor) -> Tensor:
    return Tensor(MAP, inner=(Tensor(key), value))


def content_of(container: Tensor) -> Tensor:
    return container.inner[-1] if container.inner else UNKNOWN


def type_name(tensor: Tensor) -> str | None:
    """As the table of signatures spells it, such as "sequence(float32)"; None unless all of it is known."""
    if tensor.dtype not in (SEQUENCE, OPTIONAL, MAP):
        return tensor.dtype
    parts = [name for part in tensor.inner or () if (name := type_name(part))]
    return f"{tensor.dtype}({','.join(parts)})" if parts and len(parts) == len(tensor.inner or ()) else None


def show_type(tensor: Tensor) -> str:
    return f"{tensor.dtype}({', '.join(map(show_type, tensor.inner))})" if tensor.inner else str(tensor)
