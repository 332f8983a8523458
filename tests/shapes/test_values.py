import itertools
import math

import numpy as np
import pytest

from shapelens.shapes import dtypes
from shapelens.shapes.tensor import UNKNOWN
from shapelens.shapes.values import cast, constant, dims_of, elementwise, expand, fill, ints, range_, scalar, shape_of
from tests.shapes.support import counting, h, n, of, refusal, s, tensor, vector

REFERENCES = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "floordiv": np.floor_divide,
    "mod": np.mod,
    "fmod": np.fmod,
    "min": np.minimum,
    "max": np.maximum,
    "equal": np.equal,
    "not_equal": np.not_equal,
    "less": np.less,
    "less_equal": np.less_equal,
    "greater": np.greater,
    "greater_equal": np.greater_equal,
}


@pytest.mark.parametrize(("op", "dtype"), list(itertools.product(REFERENCES, ["int64", "int8", "float32"])))
def test_folding_against_numpy(op, dtype):
    a, b = np.array([[-7.3], [2], [100]]).astype(dtype), np.array([-2, 2, 90.1]).astype(dtype)
    assert elementwise(op, [of(a), of(b)]) == of(REFERENCES[op](a, b))


def run(op, *tensors):
    return elementwise(op, tensors)


def floats(*elements):
    return vector(*elements, dtype="float32")


def test_division_and_undefined_results():
    assert run("div", vector(7, 1), vector(-2, 0)) == vector(-3, None)
    assert run("div", floats(7, 1), floats(-2, 0)) == floats(-3.5, None)
    assert run("sqrt", floats(4, -1)) == floats(2, None)
    assert run("pow", vector(2, 2, n), vector(3, 10**9, 2)) == vector(8, None, n * n)
    assert floats(math.nan, 1) == floats(None, 1)


def test_the_exporters_expand_pattern_keeps_symbols():
    target = vector(n, -1, None)
    assert run("where", run("equal", target, vector(-1)), vector(1), target) == vector(n, 1, None)
    assert run("equal", vector(n, n), vector(s, n)).value == (None, True)


def test_logic_needs_only_the_deciding_side():
    a, b = vector(True, False, None, dtype="bool"), tensor(3, dtype="bool")
    assert [run("and", a, b).value, run("or", a, b).value] == [(None, False, None), (True, None, None)]
    assert run("not", a).value == (False, True, None)


def test_symbols_survive_a_trip_through_floats():
    size = cast(vector(h), "float32")
    assert cast(size, "int32").value == (h,)
    assert cast(run("ceil", run("div", size, floats(7))), "int64").value == ((h + 6) // 7,)
    assert cast(run("mul", size, floats(0.5)), "int64").value == (h // 2,)
    assert dims_of(run("mul", size, floats(0.5))) == (None,)
    assert run("mul", size, floats(0.7)).value is None
    assert run("mul", run("div", size, floats(7)), floats(7)).value is None
    assert cast(size, "int8").value is None


def test_cast_rounds_and_wraps():
    assert cast(vector(2**24 + 1), "float32").value == (2.0**24,)
    assert cast(floats(-1.9, math.inf), "int32").value == (-1, None)
    assert cast(vector(2**63 - 1), "int32").value == (-1,)
    assert cast(vector(0, 3, n), "bool").value == (False, True, True)
    assert cast(vector(1), "string").value is None


def test_reading_values():
    assert [ints(vector(1, 2)), ints(vector(1, n)), ints(tensor(0)), ints(UNKNOWN)] == [(1, 2), None, (), None]
    assert [dims_of(tensor(2)), dims_of(tensor(n)), dims_of(shape_of(tensor(n, None)))] == [
        (None,) * 2,
        None,
        (n, None),
    ]
    assert [scalar(vector(n)), scalar(vector(1, 2)), shape_of(UNKNOWN).shape] == [n, None, (None,)]


def test_big_values_are_never_built():
    assert constant("int64", (10**12,), itertools.count()).value is None
    assert constant("int64", (2,), [1, 2, 3]).value is None
    assert fill("int64", (10**6, 10**6), 1).value is None
    assert expand(vector(1), (10**12, 0)).shape == (10**12, 0)
    assert range_("int64", 0, 10**15, 1) == tensor(10**15, dtype="int64")._replace(bounds=(0, 10**15 - 1), ramp=(-1, 1))


def test_fill_expand_and_range():
    assert fill("int64", (2,), n) == vector(n, n)
    assert expand(of(counting(2, 1)), (3,)) == of([[0] * 3, [1] * 3])
    assert range_("int64", 5, 0, -2) == vector(5, 3, 1)
    assert range_("int64", n, n + 2, 1) == vector(n, n + 1)
    assert range_("float32", 0.0, 1.0, 0.25) == floats(0, 0.25, 0.5, 0.75)
    assert [range_("int64", 0, s, 2).shape, range_("int64", 3, 0, 1).shape] == [((s + 1) // 2,), (0,)]
    assert refusal(range_, "int64", 0, 1, 0).code == refusal(fill, "int64", (-2,)).code == "invalid-input"


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint16", "int32", "uint64", "float16", "float32", "float64"])
def test_bytes_against_numpy(dtype):
    array = np.array([0, 1, 100]).astype(dtype)
    assert dtypes.unpack(dtype, array.tobytes()) == tuple(array.tolist())
    assert dtypes.pack(dtype, array.tolist()) == array.tobytes()
    assert dtypes.item_bits(dtype) == array.itemsize * 8


def test_bytes_that_do_not_fit():
    assert dtypes.unpack("int32", b"abc") is dtypes.unpack("string", b"") is None
    assert dtypes.pack("int8", [300]) is dtypes.pack("bool", [None]) is None
