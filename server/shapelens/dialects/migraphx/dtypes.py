"""MIGraphX's element types."""

from __future__ import annotations

TUPLE = "tuple"

# In the order of shape::type_t, whose numbers stand for types in attributes.
DTYPES = {
    "bool_type": "bool",
    "half_type": "float16",
    "float_type": "float32",
    "double_type": "float64",
    "uint8_type": "uint8",
    "int8_type": "int8",
    "uint16_type": "uint16",
    "int16_type": "int16",
    "int32_type": "int32",
    "int64_type": "int64",
    "uint32_type": "uint32",
    "uint64_type": "uint64",
    "fp8e4m3fnuz_type": "float8_e4m3fnuz",
    "fp8e4m3fn_type": "float8_e4m3fn",
    "fp8e5m2_type": "float8_e5m2",
    "bf16_type": "bfloat16",
    "fp8e5m2fnuz_type": "float8_e5m2fnuz",
    "tuple_type": TUPLE,
    "fp4x2_type": "fp4x2",
}
NUMBERED = tuple(DTYPES.values())
SPELLINGS = {dtype: name for name, dtype in DTYPES.items()}
FLOAT8 = tuple(dtype for dtype in NUMBERED if dtype.startswith("float8"))
