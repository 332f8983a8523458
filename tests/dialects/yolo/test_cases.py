"""Runs the table in cases.txt, whose head explains its notation."""

from pathlib import Path
from typing import NamedTuple

import pytest

from shapelens.dialects.yolo.catalog import ULTRALYTICS, YOLOV5
from shapelens.dialects.yolo.ops import rule
from tests.dialects.yolo.nets import model
from tests.drawn import analyse, diagnostics_of, shapes, total_cost

INPUTS = ["image=1,3,24,20"]
STEM = 40 + 1184  # the parameters of rows 0 and 1


class Case(NamedTuple):
    top: str
    lead: str
    op: str
    arguments: str
    result: str

    def __str__(self):
        return " ".join(self[:4])


def read_table():
    for line in Path(__file__).with_name("cases.txt").read_text().splitlines():
        if not line.startswith("#"):
            ops, arguments, result = map(str.strip, line.removeprefix("v5 ").replace("->", "|").split("|"))
            lead = "" if ops[0].isalpha() else ops.split()[0]
            top = "nc: 2\n" + "anchors: [[1, 2, 3, 4], [5, 6, 7, 8]]\n" * line.startswith("v5 ")
            yield from (Case(top, lead, op, arguments, result) for op in ops.removeprefix(lead).split())


CASES = list(read_table())
VALID = [case for case in CASES if case.result != "refused"]


def graph(case):
    sources, repeats = (case.lead, 1) if case.lead.startswith("[") else (-1, case.lead or 1)
    return model(
        "Conv, [8]", "Conv, [16, 3, 2]", f"[{sources}, {repeats}, {case.op}, [{case.arguments}]]", top=case.top
    )


@pytest.mark.parametrize("case", CASES, ids=str)
def test_case(case):
    analysis = analyse(graph(case), inputs=INPUTS)
    said = [(found.severity, found.node) for found in diagnostics_of(analysis, hints=False)]
    assert said == ([("error", "2")] if case.result == "refused" else [])
    if not said:
        shape, _, parameters = case.result.partition(" with ")
        assert shapes(graph(case), inputs=INPUTS)["2"] == f"float32[1, {shape.replace(',', ', ')}]"
        assert total_cost(analysis).parameters == STEM + int(parameters)


def test_each_module_has_a_rule_and_a_valid_case():
    elsewhere = {
        "CBLinear",
        "CBFuse",
        "Index",
        "ImagePoolingAttn",
        "TorchVision",
        "YOLOESegment26",
    }  # see test_reading.py
    assert set(rule.names()) == {*ULTRALYTICS, *YOLOV5} == {case.op for case in VALID} | elsewhere
