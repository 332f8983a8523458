"""Other heights, widths and lengths."""

import numpy as np

from tests.resizing.graphs import evaluated, graph, noise, refusal, resized, weights

TOKENS = graph(
    "(float[1,2,4,4] x) => (float[1,2,4,4] y)",
    "f = Reshape(x, flat)\np = Softmax<axis = 2>(f)\ny = Reshape(p, back)",
    "int64[3] flat = {1, 2, 16}, int64[4] back = {1, 2, 4, 4}",
)
SKIP = graph(
    "(float[1,1,8,8] x) => (float[1,1,8,8] y)",
    'd = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(x)\nu = Resize(d, "", "", size)\ny = Add(x, u)',
    "int64[4] size = {1, 1, 8, 8}",
)


def test_equal_height_and_width_are_told_apart():
    x = noise(3, 2, 6, 5)
    wanted = np.exp(x) / np.exp(x).sum((2, 3), keepdims=True)
    for shape in ("3,2,6,5", "batch,2,h,w"):
        np.testing.assert_allclose(evaluated(resized(TOKENS, f"x={shape}"), x), wanted, rtol=1e-5)


def test_a_resize_follows_the_tensor_that_it_joins():
    assert "{1, 1, 7, 10}" in resized(SKIP, "x=1,1,7,10")
    free = resized(SKIP, "x=1,1,h,w")
    assert [evaluated(free, noise(1, 1, *size)).shape[2:] for size in ((7, 10), (4, 5))] == [(7, 10), (4, 5)]


def test_weights_tell_which_piece_of_a_size_grows():
    def frames(length):
        constants = f"int64[3] s = {{1, {length // 3}, 3}}, {weights('w', 3, 2)}"
        return graph(
            f"(float[1,{length}] x) => (float[1,{length // 3},2] y)", "f = Reshape(x, s)\ny = MatMul(f, w)", constants
        )

    assert resized(frames(12), "x=1,18") == frames(18)
    assert "into parts of 3, but it is 20" in refusal(frames(12), "x=1,20")


def test_a_cut_that_could_grow_either_way_is_refused():
    text = graph("(float[1,12] x) => (float[1,4,3] y)", "y = Reshape(x, s)", "int64[3] s = {1, 4, 3}")
    assert "could become [1, 8, 3] or [1, 4, 6]" in refusal(text, "x=1,24")
    assert "does not tell" in refusal(text, "x=1,16")  # only one way fits, which may be luck


def test_a_table_is_sliced_as_far_as_it_reaches():
    constants = f"int64[1] zero = {{0}}, int64[1] stop = {{3}}, {weights('table', 6, 2)}"
    text = graph("(float[1,3,2] x) => (float[1,3,2] y)", "p = Slice(table, zero, stop)\ny = Add(x, p)", constants)
    assert "stop = {5}" in resized(text, "x=1,5,2")
    assert "'x' has 7 and 'p' has 6" in refusal(text, "x=1,7,2")


def test_weights_that_fix_a_size_are_named():
    text = graph("(float[1,4] x) => (float[1,2] y)", "y = MatMul(x, w)", weights("w", 4, 2))
    assert "at 'y': MatMul matches axis 1 of 'x' with axis 0 of 'w', which stays 4" in refusal(text, "x=1,5")


def test_places_that_may_have_been_folded_are_refused():
    last = graph("(float[1,4] x) => (float[1] y)", "y = Gather<axis = 1>(x, at)", "int64 at = {3}")
    assert "picks fixed places" in refusal(last, "x=1,6")
    assert "float[1,6] x" in resized(last.replace("{3}", "{-1}"), "x=1,6")
    constants = "int64[1] a = {0}, int64[1] b = {2}, int64[1] axes = {1}"
    half = graph("(float[1,4] x) => (float[1,2] y)", "y = Slice(x, a, b, axes)", constants)
    assert "cuts axis 1 of 'x' at 0:2" in refusal(half, "x=1,6")


def test_a_length_of_one_is_refused():
    assert "is 1 and no batch" in refusal(graph("(float[1,1] x) => (float[1,1] y)", "y = Relu(x)"), "x=batch,sequence")


def test_a_symbol_is_pinned_in_every_input_and_record():
    text = graph("(float[n,4] x, float[n,4] z) => (float[n,4] y)", "y = Add(x, z)")
    assert resized(text, "x=2,4") == text.replace("[n,", "[2,")


def test_a_frozen_symbol_is_pinned_to_another_size():
    text = graph("(float[n,2,3] x) => (float[n,6] y)", "y = Reshape(x, s)", "int64[2] s = {1, 6}")
    assert resized(text, "x=4,2,3") == text.replace("[n,", "[4,").replace("{1, 6}", "{4, 6}")


def test_a_pool_that_may_have_been_adaptive_is_refused():
    text = graph(
        "(float[1,1,7,7] x) => (float[1,1,1,1] y)", "y = AveragePool<kernel_shape = [7, 7], strides = [7, 7]>(x)"
    )
    assert "its window may come from that size" in refusal(text, "x=1,1,10,10")
    assert "float[4,1,1,1] y" in resized(text, "x=4,1,7,7")
