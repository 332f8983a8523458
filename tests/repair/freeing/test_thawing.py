"""The fix that frees frozen dims."""

from pathlib import Path

import pytest

from tests.commands import run
from tests.resizing.graphs import evaluated, graph, noise, weights

BODY = "h = Reshape(x, heads)\np = Softmax<axis = 0>(h)\ny = Reshape(p, merged)"
CONSTANTS = "int64[3] heads = {10, 2, 3}, int64[3] merged = {10, 1, 6}"


def fixed(tmp_path, text, *flags):
    path = Path(tmp_path, "g.onnxtxt")
    path.write_text(text)
    [found] = run("check", str(path), "--format", "json", *flags).files[0]["diagnostics"]
    run("check", str(path), "--fix", "--unsafe-fixes", *flags)
    assert run("check", str(path), "--strict", *flags).status == 0
    return found["fixes"][0]["title"], path.read_text()


@pytest.mark.parametrize("flags", [(), ("--input", "x=7,1,6")])
def test_one_fix_frees_a_dim_everywhere(tmp_path, flags):
    title, text = fixed(tmp_path, graph("(float[seq,1,6] x) => (float[seq,1,6] y)", BODY, CONSTANTS), *flags)
    assert title == "Free 'seq': [10, 2, 3] -> [0, 2, 3] on 'h', and 1 more node"
    assert [evaluated(text, noise(size, 1, 6)).shape for size in (3, 10)] == [(3, 1, 6), (10, 1, 6)]


@pytest.mark.parametrize("recorded", ["batch", "1"])
def test_a_batch_that_is_folded_into_another_dim_comes_back(tmp_path, recorded):
    constants = "int64[3] to = {1, -1, 4}, float[1,6,2] r"
    text = graph(f"(float[batch,6,2] x) => (float[{recorded},3,4] y)", "r = Relu(x)\ny = Reshape(r, to)", constants)
    [found] = run("check", "-", "--format", "json", stdin=text).files[0]["diagnostics"]
    assert not any(fix["safe"] for fix in found["fixes"])
    title, text = fixed(tmp_path, text)
    assert title == "Free 'batch': [1, -1, 4] -> [0, -1, 4] on 'y'"
    assert evaluated(text, noise(2, 6, 2)).shape == (2, 3, 4)


def test_a_given_batch_leaves_the_declared_one(tmp_path):
    body, token = "y = Concat<axis = 1>(token, x)", weights("token", 1, 1, 2)
    title, text = fixed(tmp_path, graph("(float[1,3,2] x) => (float[1,4,2] y)", body, token), "--input", "x=4,3,2")
    assert title == "Free axis 0 of 'x': repeats 'token' for each sample on 'y'"
    assert "(float[1,3,2] x) => (float[1,4,2] y)" in text


def test_the_batch_is_freed_though_weights_pin_the_length():
    constants = f"int64[2] rows = {{3, 2}}, int64[3] back = {{1, 3, 2}}, {weights('places', 3, 2)}"
    body = "a = Add(x, places)\nr = Reshape(a, rows)\ny = Reshape(r, back)"
    text = graph("(float[batch,length,2] x) => (float[batch,length,2] y)", body, constants)
    found = run("check", "-", "--format", "json", stdin=text).files[0]["diagnostics"]
    titles = [fix["title"] for diagnostic in found for fix in diagnostic["fixes"]]
    assert titles[0] == "Free 'batch', and declare length=3: [3, 2] -> [-1, 2] on 'r', and 1 more node"


@pytest.mark.parametrize(
    ("signature", "target", "safe"),
    [
        ("(float[batch,2,3] x) => (float[batch,6] y)", "{1, 6}", True),
        ("(float[1,seq,3] x) => (float[seq,3] y)", "{2, 3}", False),
    ],
)
def test_only_freeing_a_batch_is_safe(signature, target, safe):
    text = graph(signature, "y = Reshape(x, to)", f"int64[2] to = {target}")
    [found] = run("check", "-", "--format", "json", stdin=text).files[0]["diagnostics"]
    assert (found["code"], found["fixes"][0]["safe"]) == ("frozen-dim", safe)
