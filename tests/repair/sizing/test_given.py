import pytest

from tests.drawn import analyse, errors
from tests.nets import hourglass

HEAD = '<ir_version: 8, opset_import: ["" : 17]>\n'
CELLS = """g (float[1, 3, h, w] x) => (float[1, 400] best, int64[1, 400] at) <int64[1] k = {400}> {
  c = MaxPool<kernel_shape = [16, 16], strides = [16, 16]>(x)
  m = ReduceMax<axes = [1]>(c)
  flat = Flatten(m)
  best, at = TopK(flat, k)
}"""


def test_a_sound_network_blames_the_given_size_first():
    (error,) = errors(analyse(hourglass(32), inputs=["data=1,8,30,30"]))
    cause = error.message.partition(" (Concat")[0]
    assert cause.startswith("'data' cannot be [1, 8, 30, 30]: height must be ")
    assert cause.endswith("the nearest sizes that work are [1, 8, 28, 28] and [1, 8, 32, 32]")
    assert error.related[0].message == "the size given for this input is at fault"
    assert not error.fixes


def test_all_errors_of_one_wrong_size_are_told_once():
    text = """g (float[1, 1, 8] x) => (float[1, ?, ?] y, float[1, ?, ?] z) <float[3] by = {1, 1, 2}> {
      a = MaxPool<kernel_shape = [2], strides = [2]>(x)
      b = Resize(a, , by)
      y = Concat<axis = 1>(b, x)
      z = Add(b, x)
    }"""
    (error,) = errors(analyse(HEAD + text, inputs=["x=1,1,101"]))
    assert "[1, 1, 100] and [1, 1, 102]" in error.message
    assert error.related[-1].message.startswith("it breaks this too")


def test_a_far_size_is_found_with_equal_axes_kept_equal():
    (error,) = errors(analyse(HEAD + CELLS, inputs=["x=1,3,32,32"]))
    assert "the nearest size that works is [1, 3, 320, 320] (" in error.message
    assert error.message.count("must") == 1
    assert not error.fixes


def test_a_wrong_stride_is_blamed_though_a_tiny_input_would_pass():
    text = """g (float[1, 3, h, w] x) => (float[1, ?, ?, ?] y) {
      a = MaxPool<kernel_shape = [3, 3], strides = [2, 2], pads = [1, 1, 1, 1]>(x)
      y = Concat<axis = 1>(a, x)
    }"""
    (error,) = errors(analyse(HEAD + text, inputs=["x=1,3,32,32"]))
    assert error.message.startswith("Concat")
    assert "strides = [1, 1]" in error.fixes[0].title


@pytest.mark.parametrize(("size", "offered"), [("70, 50", ["64, 48", "72, 56"]), ("1, 1", ["8, 8"])])
def test_a_written_size_is_offered_the_nearest_on_both_axes(size, offered):
    text = f"""g (float[1, 1, {size}] x) => (float[1, ?, ?, ?] y) <float[4] by = {{1, 1, 8, 8}}> {{
      a = MaxPool<kernel_shape = [9, 9], strides = [8, 8], pads = [4, 4, 4, 4]>(x)
      b = Resize(a, , by)
      y = Concat<axis = 1>(b, x)
    }}"""
    (error,) = errors(analyse(HEAD + text))
    titles = sorted(fix.title.partition(" on ")[0] for fix in error.fixes if " on 'x'" in fix.title)
    assert titles == [f"Set shape [1, 1, {sizes}]" for sizes in offered]


def test_an_opset_fix_says_that_it_breaks_the_file_as_written():
    text = "g (float[2] x) => (int64[1] y) { s = Clip<min = 0.0>(x)\n y = Shape(s) }"
    fixes = [fix for error in errors(analyse(HEAD + text, inputs=["x=2:float16"])) for fix in error.fixes]
    assert fixes
    assert all(fix.title.endswith("at the file's own input size") and not fix.safe for fix in fixes)
