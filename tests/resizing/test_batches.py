"""A freed batch computes each sample as before, or is refused."""

import numpy as np
import pytest

from tests.resizing.graphs import assert_batched, evaluated, graph, noise, refusal, resized, weights


def test_a_view_gets_zero_for_the_batch():
    text = graph("(float[1,2,3] x) => (float[1,6] y)", "y = Reshape(x, s)", "int64[2] s = {1, -1}")
    new = assert_batched(text, 1, 2, 3)
    assert "{0, -1}" in new
    assert "float[batch,6] y" in new.replace(", ", ",")


def test_sequence_first_attention_keeps_samples_apart():
    body = """
        t = Transpose<perm = [1, 0, 2]>(x)
        h = Reshape(t, heads)
        q = Transpose<perm = [1, 0, 2]>(h)
        k = Transpose<perm = [1, 2, 0]>(h)
        s = MatMul(q, k)
        p = Softmax<axis = -1>(s)
        o = MatMul(p, q)
        b = Transpose<perm = [1, 0, 2]>(o)
        y = Reshape(b, merged)"""
    constants = "int64[3] heads = {5, 2, 3}, int64[3] merged = {5, 1, 6}"
    new = assert_batched(graph("(float[1,5,6] x) => (float[5,1,6] y)", body, constants), 1, 5, 6, output_axis=1)
    assert "Transpose <" not in new  # no transpose was added


def test_a_transpose_that_was_folded_into_a_reshape_comes_back():
    body = "t = Reshape(x, s)\np = Softmax<axis = 0>(t)\ny = Reshape(p, back)"
    text = graph("(float[1,5,2] x) => (float[1,5,2] y)", body, "int64[3] s = {5, 1, 2}, int64[3] back = {1, 5, 2}")
    assert "Transpose" in assert_batched(text, 1, 5, 2)


def test_a_spectrogram_is_made_for_each_sample():
    constants = f"int64 step = {{4}}, int64[3] s = {{1, 16, 1}}, {weights('window', 8)}"
    body = "signal = Reshape(x, s)\ny = STFT(signal, step, window)"
    assert_batched(graph("(float[1,16] x) => (float[1,3,5,2] y)", body, constants), 1, 16)


def test_blocks_are_folded_for_each_sample():
    constants = "int64[2] image = {3, 3}, int64[2] block = {2, 2}"
    text = graph("(float[1,8,4] x) => (float[1,2,3,3] y)", "y = Col2Im(x, image, block)", constants, opset=18)
    assert_batched(text, 1, 8, 4)


def test_a_class_token_is_expanded():
    text = graph("(float[1,3,2] x) => (float[1,4,2] y)", "y = Concat<axis = 1>(token, x)", weights("token", 1, 1, 2))
    assert "Expand" in assert_batched(text, 1, 3, 2)


def test_an_initial_state_is_expanded():
    constants = ", ".join([weights("w", 1, 2, 3), weights("rr", 1, 2, 2), weights("state", 1, 1, 2)])
    body = 'all, y = RNN<hidden_size = 2>(x, w, rr, "", "", state)'
    assert_batched(graph("(float[4,1,3] x) => (float[1,1,2] y)", body, constants), 4, 1, 3, axis=1, output_axis=1)


def test_a_bias_for_each_head_is_tiled():
    constants = f"int64[2] s = {{2, 3}}, int64[2] back = {{1, 6}}, {weights('bias', 2, 3)}"
    text = graph(
        "(float[1,6] x) => (float[1,6] y)", "h = Reshape(x, s)\na = Add(h, bias)\ny = Reshape(a, back)", constants
    )
    assert "Tile" in assert_batched(text, 1, 6)


def test_a_shared_constant_stays_for_its_other_reader():
    body = "a = Reshape(x, s)\nb = Reshape(w, s)\ny = Add(a, b)"
    text = graph("(float[1,2,3] x) => (float[1,6] y)", body, f"int64[2] s = {{1, 6}}, {weights('w', 3, 2)}")
    assert "s = {1, 6}" in assert_batched(text, 1, 2, 3)


@pytest.mark.parametrize(
    ("body", "picks"),
    [
        ("f = Reshape(x, flat)\ny = Gather(f, picks)", "int64[1,2] picks = {2, -3}"),
        ("y = GatherND(x, picks)", "int64[1,2,2] picks = {0, 2, 0, 1}"),
    ],
)
def test_folded_indices_get_a_row_for_each_sample(body, picks):
    assert_batched(graph("(float[1,4] x) => (float[1,2] y)", body, f"int64[1] flat = {{-1}}, {picks}"), 1, 4)


def test_a_slice_of_the_whole_batch_stays_whole():
    constants = "int64[2] starts = {0, 1}, int64[2] ends = {1, 3}"
    assert_batched(graph("(float[1,4] x) => (float[1,2] y)", "y = Slice(x, starts, ends)", constants), 1, 4)


def test_a_batch_of_two_becomes_another():
    body = "z = ConstantOfShape(zeros)\nc = Concat<axis = 1>(x, z)\ny = Reshape(c, s)"
    text = graph("(float[2,3] x) => (float[2,2,2] y)", body, "int64[2] zeros = {2, 1}, int64[3] s = {2, 2, 2}")
    x = noise(5, 3)
    np.testing.assert_array_equal(evaluated(resized(text, "x=5,3"), x), np.pad(x, [(0, 0), (0, 1)]).reshape(5, 2, 2))


@pytest.mark.parametrize(
    ("body", "result", "reason"),
    [
        ("y = Softmax<axis = 0>(x)", "1,4", "would mix samples"),
        ("y = ReduceMean(x)", "1,1", "would mix samples"),
        ("y = Concat<axis = 0>(x, x)", "2,4", "would mix samples"),
        ("y = Gemm<transA = 1>(x, x)", "4,4", "would mix samples"),
        ("y = Gemm<transB = 1>(x, x)", "1,1", "pairs each sample with every other"),
        ("y, a, b = DynamicQuantizeLinear(x)", None, "would mix samples"),
        ("y = Squeeze(x)", "4", "not known what it does"),
        ("y = EyeLike(x)", "1,4", "not known what it does"),
        ("n = Size(x)\nf = Cast<to = 1>(n)\ny = Div(x, f)", "1,4", "the number of samples"),
    ],
)
def test_what_would_change_a_sample_is_refused(body, result, reason):
    output = f"float[{result}]" if result else "uint8[1,4]"
    assert reason in refusal(graph(f"(float[1,4] x) => ({output} y)", body), "x=batch,4")


@pytest.mark.parametrize(("fused", "kernel"), [("FusedMatMul<transB = 1>", (2, 4)), ("FusedConv", (2, 3, 3))])
def test_the_batch_passes_onnxruntimes_fused_operators(fused, kernel):
    body = f"f = com.microsoft.{fused}(x, w)\ny = Reshape(f, flat)"
    text = graph("(float[1,3,4] x) => (y)", body, f"int64[2] flat = {{1, -1}}, {weights('w', *kernel)}")
    text = text.replace('"" : 17', '"" : 17, "com.microsoft" : 1')
    assert "flat = {0, " in resized(text, "x=batch,3,4")
