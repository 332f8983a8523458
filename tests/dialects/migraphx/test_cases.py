"""Runs the table in cases.txt, whose head explains its notation."""

import random
import re
from pathlib import Path
from typing import NamedTuple

import pytest

from shapelens.dialects.migraphx.catalog import OPERATORS
from shapelens.dialects.migraphx.ops import rule
from tests.dialects.migraphx.programs import FILE, declared, printed, program, said, tensor
from tests.drawn import analyse

MODULES = {
    "square": [f"x = @param:x -> {printed('1:0')}", "s = mul(x,x)", "r = @return(s)"],
    "sum": [f"x = @param:x -> {printed('2,3')}", "s = reduce_sum[axes={1}](x)", "r = @return(s)"],
    "pair": [f"k = @literal{{1, 2}} -> {printed('2')}"],
    "other_pair": [f"k = @literal{{3, 4}} -> {printed('2')}"],
    "triple": [f"k = @literal{{1, 2, 3}} -> {printed('3')}"],
    "turn": [f"go = @param:go -> {printed('bool 1')}", f"v = @param:v -> {printed('3')}", "r = @return(go,v,v)"],
}


class Case(NamedTuple):
    op: str
    inputs: str
    result: str

    @property
    def refusal(self):
        return self.result[1:].partition(" ")[0] if self.result.startswith("!") else None

    def __str__(self):
        return f"{self.op} {self.inputs}"


def read_table():
    for line in Path(__file__).with_name("cases.txt").read_text().splitlines():
        if line and not line.startswith("#"):
            ops, inputs, result = map(str.strip, line.split("|"))
            yield from (Case(op, inputs, result) for op in ops.split())


CASES = list(read_table())
VALID = [case for case in CASES if not case.refusal]
REFUSED = [case for case in CASES if case.refusal]


def graph(case):
    op, *modules = re.split("(?<=.)@", case.op)
    text = program(op, *re.findall(r"\(.*?\)|[^; ][^;]*", case.inputs)).rstrip().removesuffix("()")
    text += f", [{', '.join(modules)}]" if modules else ""
    text += f" -> {printed(case.result.removeprefix('printed '))}" if case.result.startswith("printed ") else ""
    return "\n".join([text, *(line for name in modules for line in (f'module: "{name}"', *MODULES[name]))])


def operators_of(cases):
    return {re.match(r"@?\w+(?:::\w+)?", op)[0] for op, _, _ in cases}


@pytest.mark.parametrize("case", VALID, ids=str)
def test_result(case):
    assert said(graph(case)) == []
    if case.op != "@return":  # which has no tensor
        assert tensor(graph(case)) == declared(case.result.removeprefix("printed "))


@pytest.mark.parametrize("case", REFUSED, ids=str)
def test_refusal(case):
    (diagnostic,) = said(graph(case))
    assert (diagnostic.severity, diagnostic.code) == ("error", case.refusal)
    assert case.result.partition(" ")[2] in diagnostic.message


def test_each_operator_has_a_valid_case():
    assert set(rule.names()) - operators_of(VALID) == set()


def test_each_rule_has_a_refusal():
    refusing = {rule.get(op) for op in operators_of(REFUSED)}
    assert [op for op in rule.names() if rule.get(op) not in refusing] == ["@return"]  # which takes anything


def test_ranges_that_no_run_can_satisfy_are_refused_whatever_is_printed():
    (diagnostic,) = said(graph(Case("nonmaxsuppression", "1,2..3,4; 1,1,4..9", "printed int64 0..3,3")))
    assert "numbers of boxes that can be equal, but 'a' has 2..3 and 'b' has 4..9" in diagnostic.message


def test_an_oversized_kernel_is_accepted_with_a_warning():
    text = program("convolution", "1,1,3,3", "1,1,5,5")
    assert [(d.severity, d.code) for d in said(text)] == [("warning", "window-too-large")]
    assert tensor(text).shape == (1, 1, 1, 1)


def test_the_catalog_and_the_rules_name_the_same_operators():
    assert rule.names() == sorted(OPERATORS)


def test_no_rule_trips_over_odd_inputs_or_attributes():
    rng = random.Random(0)
    shapes = ["1:0", "2", "0,3", "2,3:1,2", "1..4,3", "2,3,4", "1,2,4,4", "0..4,2,1..9,4", "int8 2,2,1,1"]
    values = ["0", "1", "-1", "9" * 30, "{}", "{0}", "{1,0}", "{1,1}", "{-1,2}", "{0,1,2,3}", "{" + "9" * 30 + "}", "x"]
    lines = [f"{name} = @param:{name} -> {printed(shape)}" for name, shape in zip("abcdefghi", shapes, strict=True)]
    lines += ["u = undefined", "t = topk(b)", "o = odd(a)"]
    for op, known in OPERATORS.items():
        for _ in range(12):
            attributes = ",".join(f"{name}={rng.choice(values)}" for name in known.defaults if rng.random() < 0.35)
            inputs = rng.choices(rng.sample("abcdefghiuto", 2), k=rng.choice([0, 1, 1, 1, 2, 2, 2, 3, 5]))
            lines.append(f"@{len(lines)} = {op}[{attributes}]({','.join(inputs)})")
    states = [cell.state for cell in analyse("\n".join(lines), FILE).scope.cells.values()]
    codes = {fault.code for state in states for fault in state.faults}
    assert "shape-mismatch" in codes
    assert "internal-error" not in codes
