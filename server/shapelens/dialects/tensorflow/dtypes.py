"""TensorFlow's element types."""

from __future__ import annotations

# In the order of their numbers, from 1.
_WORDS = (
    "float double int32 uint8 int16 int8 string complex64 int64 bool qint8 quint8 qint32 bfloat16 qint16 quint16 "
    "uint16 complex128 half resource variant uint32 uint64 float8_e5m2 float8_e4m3fn float8_e4m3fnuz "
    "float8_e4m3b11fnuz float8_e5m2fnuz int4 uint4 int2 uint2 float4_e2m1fn"
)
_NUMPY = {"float": "float32", "double": "float64", "half": "float16"}

DTYPES = {f"DT_{word.upper()}": _NUMPY.get(word, word) for word in _WORDS.split()}
SPELLINGS = {dtype: spelling for spelling, dtype in DTYPES.items()}
ENUM = "DT_INVALID=0 " + " ".join(f"{name}={n} {name}_REF={n + 100}" for n, name in enumerate(DTYPES, 1))
