"""Caffe's rules state what they need of sizes."""

from shapelens.dialects.caffe.ops import rule
from tests.dialects.caffe.nets import net, source
from tests.dialects.caffe.test_cases import CASES, graph
from tests.sizes.agreement import assert_agrees, conditions
from tests.sizes.chains import complete_share, one_of_each_rule
from tests.sizes.steps import chains


def cases():
    return [(case, graph(case)) for case in one_of_each_rule(CASES, rule)]


def layer(i, step):
    window = f"kernel_size: {step.kernel} stride: {step.stride} pad: {step.pad}"
    type, rest = {
        "conv": ("Convolution", f"convolution_param {{ num_output: 4 {window} bias_term: {bool(step.other % 2)} }}"),
        "pool": ("Pooling", f"pooling_param {{ {window} }}"),
        "add": ("Eltwise", f'bottom: "t{step.other}"'),
        "concat": ("Concat", f'bottom: "t{step.other}"'),
        "reshape": ("Reshape", f"reshape_param {{ shape {{ dim: [-1, {2 * step.kernel}] }} }}"),
    }[step.kind]
    return f'layer {{ name: "t{i + 1}" type: "{type}" bottom: "t{i}" top: "t{i + 1}" {rest} }}\n'


def chain(steps):
    return source("t0", (1, 4, 12, 12)) + "".join(layer(*pair) for pair in enumerate(steps))


def test_the_table_of_cases():
    assert complete_share(cases(), count=6) > 0.8


def test_chains():
    assert complete_share((steps, chain(steps)) for steps in chains(25)) > 0.6


def test_a_window_may_overhang_while_it_gives_a_row():
    text = net("Convolution", "convolution_param { num_output: 1 kernel_size: 7 stride: 3 }", (1, 1, 9, 9))
    assert conditions(text) == ["height >= 5", "width >= 5"]


def test_a_shared_weight_of_open_size_leaves_the_proof_open():
    text = net("InnerProduct", 'param { name: "w" } inner_product_param { num_output: 2 }', (1, 6))
    text += source("z", (1, 6)) + 'layer { name: "b" type: "InnerProduct" bottom: "z" top: "b" param { name: "w" } '
    assert [gap.kind for gap in assert_agrees(text + "inner_product_param { num_output: 2 } }").gaps] == ["unstated"]
