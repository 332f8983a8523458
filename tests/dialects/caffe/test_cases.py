"""Runs the table in cases.txt, whose head explains its notation."""

import json
import re
from pathlib import Path
from typing import NamedTuple

import pytest

from shapelens.dialects.caffe.catalog import TYPES
from shapelens.dialects.caffe.ops import rule
from tests.dialects.caffe.nets import net, said, top_shapes

REFUSAL = re.compile(r"(?:(?P<severity>\w+) )?(?P<code>[a-z]+(-[a-z]+)+)(?:: (?P<words>.*))?")
# A type of each rule that takes any bottoms and fields.
NEVER_REFUSE = "Data ImageData DenseImageData WindowData HDF5Data Silence BN CenterLoss"


class Case(NamedTuple):
    type: str
    fields: str
    bottoms: str
    expected: str

    @property
    def refusal(self):
        return REFUSAL.fullmatch(self.expected)

    def __str__(self):
        return " ".join(filter(None, self[:3]))


def read_cases():
    for line in Path(__file__).with_name("cases.txt").read_text().splitlines():
        if line and not line.startswith("#"):
            types, *rest = (part.strip() for part in re.split(r"\||->", line))
            yield from (Case(type, *rest) for type in types.split(","))


CASES = list(read_cases())


def graph(case):
    own, _, beside = case.fields.partition(";")
    bottoms, _, told = case.bottoms.partition("tops=")
    dims = list(map(json.loads, bottoms.split()))
    if case.type == "padding":  # only the oldest spelling has this type
        declared = f'input: "x0" input_shape {{ dim: {dims[0]} }}'
        return f'{declared}\nlayers {{ layer {{ name: "op" type: "padding" {beside} }} bottom: "x0" top: "y0" }}\n'
    kind = TYPES[case.type]
    tops = int(told or max(kind.tops[0], 1)) if case.refusal else case.expected.count("[")
    return net(case.type, f"{kind.block} {{ {own}}}{beside}" if own else beside, *dims, tops=tops)


@pytest.mark.parametrize("case", CASES, ids=str)
def test_case(case):
    if refusal := case.refusal:
        (diagnostic,) = said(graph(case))
        assert (diagnostic.severity, diagnostic.code) == (refusal["severity"] or "error", refusal["code"])
        assert (refusal["words"] or "") in diagnostic.message
    else:
        assert (top_shapes(graph(case)).replace(", ", ",") or "-") == case.expected


def test_every_type_has_a_valid_case():
    assert sorted({case.type for case in CASES if not case.refusal}) == rule.names()


def test_every_rule_that_refuses_has_a_refusal():
    covered = {rule.get(type) for type in [*NEVER_REFUSE.split(), *(case.type for case in CASES if case.refusal)]}
    assert [type for type in rule.names() if rule.get(type) not in covered] == []
