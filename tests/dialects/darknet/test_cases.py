"""Runs the table in cases.txt, whose head explains its notation."""

from pathlib import Path
from typing import NamedTuple

import pytest

from shapelens.dialects.darknet.catalog import KINDS
from shapelens.dialects.darknet.rules import rule
from tests.dialects.darknet.nets import cfg
from tests.drawn import analyse, diagnostics_of, shapes


class Case(NamedTuple):
    op: str
    keys: str
    before: str
    result: str

    def __str__(self):
        return " ".join(self[:3])


def read_table():
    for line in Path(__file__).with_name("cases.txt").read_text().splitlines():
        if not line.startswith("#"):
            ops, *rest = map(str.strip, line.replace("->", "|").split("|"))
            yield from (Case(op, *rest) for op in ops.split())


CASES = list(read_table())
VALID = [case for case in CASES if case.result[0].isdigit()]
REFUSED = [case for case in CASES if case not in VALID]


def graph(case):
    before = [w if w.isalpha() else f"conv filters={w.replace('/', ' stride=')}" for w in case.before.split()]
    return cfg(*before, f"{case.op} {case.keys}")


def said(case):
    found = diagnostics_of(analyse(graph(case), dialect="darknet"), hints=False)
    return [diagnostic for diagnostic in found if diagnostic.code != "unused-node"]


@pytest.mark.parametrize("case", VALID, ids=str)
def test_result(case):
    assert said(case) == []
    shape = shapes(graph(case), dialect="darknet")[str(len(case.before.split()))]
    assert shape == f"float32[1, {case.result.replace(',', ', ')}]"


@pytest.mark.parametrize("case", REFUSED, ids=str)
def test_refusal(case):
    (diagnostic,) = said(case)
    code, _, words = case.result.partition(": ")
    assert (diagnostic.severity, diagnostic.code) == ("error", code)
    assert words in diagnostic.message


def test_each_section_has_a_rule_and_a_valid_case():
    assert set(rule.names()) == set(KINDS) == {case.op for case in VALID} | {"net", "network"}


def test_each_rule_that_can_refuse_has_a_refusal():
    assert set(map(rule.get, KINDS)) - {rule.get(case.op) for case in REFUSED} == {rule.get("net"), rule.get("empty")}
