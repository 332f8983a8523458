"""GE's rules state what they need of sizes."""

from shapelens.dialects.ge.ops import rule
from tests.dialects.ge.graphs import Desc, data, ints, op, weights, write
from tests.dialects.ge.test_cases import CASES, graph
from tests.sizes.agreement import assert_agrees
from tests.sizes.chains import complete_share, one_of_each_rule
from tests.sizes.steps import chains


def cases():
    return [(case, graph(case)) for case in one_of_each_rule(CASES, rule)]


def link(i, step):
    x, y, other, kernel = f"t{i}", f"t{i + 1}", f"t{step.other}", [step.kernel] * 2
    window = {"strides": [1, 1, step.stride, step.stride], "pads": [step.pad] * 4, "data_format": "NCHW"}
    image = Desc((), "NCHW")
    return {
        "conv": [weights(f"w{i}", 4, 4, *kernel), op(y, "Conv2D", x, f"w{i}", ins=[image, image], **window)],
        "pool": [op(y, "MaxPoolV3", x, ins=[image], ksize=[1, 1, *kernel], ceil_mode=bool(step.other % 2), **window)],
        "add": [op(y, "Add", x, other)],
        "concat": [op(y, "ConcatD", x, other, concat_dim=1)],
        "reshape": [ints(f"s{i}", [-1, 2 * step.kernel]), op(y, "Reshape", x, f"s{i}")],
    }[step.kind]


def chain(steps):
    return write([data("t0", 1, 4, 12, 12), *(one for pair in enumerate(steps) for one in link(*pair))])


def test_the_table_of_cases():
    assert complete_share(cases(), count=6) > 0.7


def test_chains():
    assert complete_share((steps, chain(steps)) for steps in chains(20)) > 0.6


def test_what_a_called_graph_needs_is_required():
    body = [op("a", "Data", "", _parent_node_index=0), op("s", "Squeeze", "a", axis=[0])]
    body.append(op("out", "NetOutput", "s", ins=[Desc(parent=0)], outs=()))
    proof = assert_agrees(write([data("x", 1, 3), op("y", "PartitionedCall", "x", subgraphs=["f"])], f=body))
    assert proof.complete
    assert [condition.expression for condition in proof.conditions] == ["x_0 == 1"]
