"""GE's element types, which have two numberings and several spellings."""

from __future__ import annotations

_SHARED_RUN = "STRING DUAL_SUB_INT8 DUAL_SUB_UINT8 COMPLEX64 COMPLEX128 QINT8 QINT16 QINT32 QUINT8 QUINT16 RESOURCE"
_SHARED_RUN += " STRING_REF DUAL VARIANT BF16"
_NARROW = "INT4 UINT1 INT2 UINT2 COMPLEX32 HIFLOAT8 FLOAT8_E5M2 FLOAT8_E4M3FN FLOAT8_E8M0 FLOAT6_E3M2 FLOAT6_E2M3"
_NARROW += " FLOAT4_E2M1 FLOAT4_E1M2"
# In the order of ge_ir.proto, which descs use.
_PROTO = (
    f"UNDEFINED FLOAT FLOAT16 INT8 UINT8 INT16 UINT16 INT32 INT64 UINT32 UINT64 BOOL DOUBLE {_SHARED_RUN} {_NARROW}"
)
# In the order of types.h, which integer attributes use.
_CPP = "FLOAT FLOAT16 INT8 INT32 UINT8 UNDEFINED INT16 UINT16 UINT32 INT64 UINT64 DOUBLE BOOL"
_CPP += f" {_SHARED_RUN} UNDEFINED {_NARROW}"
_RENAMED = {
    "UNDEFINED": None,
    "FLOAT": "float32",
    "DOUBLE": "float64",
    "BF16": "bfloat16",
    "FLOAT8_E8M0": "float8_e8m0fnu",
    "FLOAT4_E2M1": "float4_e2m1fn",
}

ENUM_MEMBERS = " ".join(f"DT_{word}={number}" for number, word in enumerate(_PROTO.split()))
BY_NUMBER = {number: _RENAMED.get(word, word.lower()) for number, word in enumerate(_CPP.split())}
BY_NAME = {"DT_BFLOAT16": "bfloat16"} | {f"DT_{word}": _RENAMED.get(word, word.lower()) for word in _PROTO.split()}
ENUM_NAMES = {dtype: name for name, dtype in BY_NAME.items() if dtype}
STRING_NAMES = ENUM_NAMES | {"bfloat16": "DT_BFLOAT16"}

# Each holds those before it, but for the pairs in `_WIDER`.
_ORDER = "bool uint8 int8 int16 int32 int64 float16 bfloat16 float32 float64 complex32 complex64 complex128"
_LADDER = _ORDER.split()
_WIDER = {
    ("uint8", "int8"): "int16",
    ("float16", "bfloat16"): "float32",
    ("bfloat16", "complex32"): "complex64",
    ("float32", "complex32"): "complex64",
    ("float64", "complex32"): "complex128",
    ("float64", "complex64"): "complex128",
}


def promoted(a: str | None, b: str | None) -> str | None:
    """The type that two types are promoted to (add_graph_infer.cpp)."""
    if a not in _LADDER or b not in _LADDER:
        return a if a == b else None
    low, high = sorted((a, b), key=_LADDER.index)
    return _WIDER.get((low, high), high)
