"""MIGraphX's rules state what they need of sizes."""

import re

from shapelens.dialects.migraphx.ops import rule
from tests.dialects.migraphx.programs import FILE, printed
from tests.dialects.migraphx.test_cases import VALID, graph
from tests.sizes.chains import complete_share
from tests.sizes.steps import chains


def cases():
    def rule_of(case):
        name, rest = re.match(r"(@?[\w:]+)(.*)", case.op).groups()
        return rule.get(name), rest

    return [(case, graph(case)) for case in {(rule_of(case), *case[1:]): case for case in VALID}.values()]


def link(i, step):
    kernel, stride, pad = (f"{{{n}, {n}}}" for n in (step.kernel, step.stride, step.pad))
    window = f"padding={pad},stride={stride}"
    call = {
        "conv": f"convolution[{window}](t{i},w{i})",
        "pool": f"pooling[{window},lengths={kernel},ceil_mode={step.other % 2}](t{i})",
        "add": f"add(t{i},t{step.other})",
        "concat": f"concat[axis=1](t{i},t{step.other})",
        "reshape": f"reshape[dims={{-1, {2 * step.kernel}}}](t{i})",
    }[step.kind]
    return f"w{i} = @literal{{ ... }} -> {printed(f'4,4,{step.kernel},{step.kernel}')}\nt{i + 1} = {call}\n"


def chain(steps):
    return f"t0 = @param:t0 -> {printed('1,4,12,12')}\n" + "".join(link(*pair) for pair in enumerate(steps))


def test_the_table_of_cases():
    assert complete_share(cases(), filename=FILE, count=6) > 0.6


def test_chains():
    assert complete_share(((steps, chain(steps)) for steps in chains(25)), filename=FILE) > 0.5
