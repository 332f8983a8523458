import json
import random

import pytest

import shapelens
from shapelens.config.layers import options_from_json, options_to_json
from shapelens.config.settings import ConfigError, resolve

HEAD = '<ir_version: 8, opset_import: ["" : 18, "my" : 1]>\n'
HOURGLASS = """g (float[batch, 3, height, width] x) => (float[?, ?, ?, ?] y) <float[4] up = {1, 1, 4, 4}> {
  small = MaxPool <kernel_shape = [4, 4], strides = [4, 4]> (x)
  large = Resize (small, , up)
  [join] y = Concat <axis = 1> (x, large)
}"""
CACHE = """g (float[past] a, float[new] b, float[total, 1] c) => (float[?, ?] y) <int64[1] one = {1}> {
  all = Concat <axis = 0> (a, b)
  column = Unsqueeze (all, one)
  [join] y = Concat <axis = 1> (column, c)
}"""
STATIC = "g (float[1, 4] x) => (float[1, 4] y) { y = Relu (x) }"
CAFFE = """layer { name: "in" type: "Input" top: "x" input_param { shape { dim: [1, 3, 8, 8] } } }
layer { name: "conv" type: "Convolution" bottom: "x" top: "y" convolution_param { num_output: 2 kernel_size: 5 } }
layer { name: "relu" type: "ReLU" bottom: "y" top: "y" }
"""


@pytest.fixture
def held(tmp_path):
    def check(text, contract, **options):
        (tmp_path / "shapelens.yaml").write_text(f"overrides:\n  - files: g.*\n    contract: {{{contract}}}\n")
        name, text = ("g.prototxt", text) if text == CAFFE else ("g.onnxtxt", HEAD + text)
        said = shapelens.analyze(tmp_path / name, text=text, **options).diagnostics
        assert not [found for found in said if found.code == "internal-error"]
        return [f"{d.severity} {d.node}: {d.message}" for d in said if d.code == "contract-violation"]

    return check


SOUND = "sizes: {batch: 1..32, height: {from: 64, to: 1000000, step: 32}, width: [256, 512]}"


@pytest.mark.parametrize(
    ("text", "contract"),
    [
        (HOURGLASS, SOUND + ", outputs: {y: [batch, 6, height, width]}"),
        (HOURGLASS, "outputs: {y: [null, 6, height // 4 * 4, width]}"),
        (CACHE, "sizes: {past: 1..100000, new: 1..512}, outputs: {y: [past + new, 2]}"),
        (STATIC, "sizes: {x_0: 1}, outputs: {y: [x_0, 4]}"),
        (CAFFE, "sizes: {batch: 1..8, height: 5..999}, outputs: {y: [batch, 2, height - 4, 4]}"),
    ],
)
def test_a_contract_that_holds(held, text, contract):
    assert held(text, contract) == []


@pytest.mark.parametrize(
    ("text", "contract", "words"),
    [
        (
            HOURGLASS,
            "sizes: {height: [64, 128, 70001]}",
            ["join", "Concat needs", "height=70001", "shapelens.yaml:3:32"],
        ),
        (HOURGLASS, SOUND + ", outputs: {y: [batch, 6, width, height]}", ["it is [1, 6, 64, 256]"]),
        (HOURGLASS, "outputs: {y: [1, 6, height, width]}", ["batch=2"]),
        (HOURGLASS, 'outputs: {y: ["min(batch, 700)", 6, height, width]}', ["batch=701"]),
        (HOURGLASS, "outputs: {y: [batch, 6]}", ["it is [1, 6, 4, 4]"]),
        (HOURGLASS, "sizes: {hieght: 64}", ["did you mean 'height'"]),
        (HOURGLASS, "outputs: {y: [n, 6, height, width]}", ["'n'", "no input has such a dim"]),
        (HOURGLASS, "outputs: {small: [batch]}", ["no such output", "'y'"]),
        (CACHE, "sizes: {past: 1..9, new: 1, total: 2..10}", ["join"]),
        (CACHE, "sizes: {total: 1..9}", ["total=1"]),
        (STATIC, "sizes: {x_0: 1..8}", ["x_0=2", "fixed at 1"]),
        (STATIC, "sizes: {batch: 1..8}", ["'x_0', 'x_1'"]),
        (STATIC, "outputs: {y: [1, 5]}", ["it is [1, 4]"]),
        (CAFFE, "sizes: {height: 4..99}", ["conv", "height=4"]),
    ],
)
def test_a_violation(held, text, contract, words):
    (said,) = held(text, contract)
    assert said.startswith("error")
    assert [word for word in words if word not in said] == []


def test_a_given_size_does_not_narrow_the_contract(held):
    for given in ({"dims": {"height": 64}}, {"inputs": {"x": (1, 3, 64, 64)}}):
        (said,) = held(HOURGLASS, "sizes: {height: 64..65}", **given)
        assert "height=65" in said


@pytest.mark.parametrize("node", ["y = my.Mystery (x)", "y = Relu (missing)"])
def test_what_cannot_be_followed_is_no_pass(held, node):
    (said,) = held(f"g (float[n] x) => (float[n] y) {{ {node} }}", "sizes: {n: 1..4}")
    assert said.startswith("warning")


def test_the_verdict_is_that_of_trying_every_size(held):
    rng = random.Random(3)
    for _ in range(15):
        first, step = rng.choice([2, 4, 8, 10]), rng.choice([1, 4, 6, 8])
        last = first + rng.randrange(16)
        shapes = ({"x": (1, 3, size, 8)} for size in range(first, last + 1, step))
        results = (shapelens.analyze(text=HEAD + HOURGLASS, inputs=inputs) for inputs in shapes)
        fails = any(found.severity == "error" for result in results for found in result.diagnostics)
        said = held(HOURGLASS, f"sizes: {{height: {{from: {first}, to: {last}, step: {step}}}}}")
        assert {line.split()[0] for line in said} == ({"error"} if fails else set())


@pytest.mark.parametrize(
    ("contract", "column", "words"),
    [
        ("sizes: {n: 9..2}", 27, "no size from 9 to 2"),
        ("sizes: {n: 1-32}", 27, "expected sizes"),
        ("sizes: {n: 0..4}", 27, "from 1 to"),
        ("sizes: {n: [1, x]}", 31, "whole number"),
        ("sizes: {n: {to: 3}}", 27, "'from' and 'to'"),
        ("outputs: {y: [1, a +]}", 33, "a +"),
        ("size: {n: 1}", 16, "sizes"),
        ("", 15, "needs 'sizes' or 'outputs'"),
    ],
)
def test_a_mistake_is_located(held, contract, column, words):
    with pytest.raises(ConfigError) as raised:
        held(STATIC, contract)
    assert (raised.value.line, raised.value.column) == (3, column)
    assert words in raised.value.message


def test_a_contract_reaches_a_server_whole(held, tmp_path):
    held(HOURGLASS, SOUND + ", outputs: {y: [batch, null, height // 2, 3]}")
    options = resolve(str(tmp_path / "g.onnxtxt"))
    assert len(options.contract.sizes) == 3
    assert options_from_json(json.loads(json.dumps(options_to_json(options)))) == options
