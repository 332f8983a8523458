"""Runs the table in cases.txt, whose head explains its notation."""

import re
from ast import literal_eval
from pathlib import Path
from typing import NamedTuple

import pytest

from shapelens.dialects.ge.dtypes import ENUM_NAMES
from shapelens.dialects.ge.ops import rule
from tests.dialects.ge.graphs import Desc, data, findings, ints, op, site, weights, write
from tests.drawn import analyse

TENSOR = re.compile(r"(?:(?P<dtype>\w*)\[(?P<dims>.*?)\])?(?:@(?P<layout>\w+))?(?:\{(?P<elements>.*)\})?")
# An operator of each rule that takes any tensors.
NEVER_REFUSE = """Data Const Variable NetOutput NoOp Shape Size Rank Relu Identity Aipp Cast AscendDequant AscendRequant
    PartitionedCall While"""


class Case(NamedTuple):
    type: str
    attributes: list[str]
    inputs: list[str]
    outputs: list[str]

    @property
    def refusal(self):
        return self.outputs[0] if re.fullmatch(r"[a-z]+(-[a-z]+)+", self.outputs[0]) else None

    def __str__(self):
        return " ".join([self.type, *self.attributes, *self.inputs])


def read_cases():
    for line in Path(__file__).with_name("cases.txt").read_text().splitlines():
        if line and not line.startswith("#"):
            (types, *attributes), inputs, outputs = (part.split() for part in re.split(r"\||->", line))
            yield from (Case(type, attributes, inputs, outputs) for type in types.split(","))


CASES = list(read_cases())


def numbers(text):
    return tuple(None if word == "?" else int(word) for word in (text or "").split(",") if word)


def source(name, text):
    if text.lstrip("-").isdecimal():
        return ints(name, int(text))
    parts = TENSOR.fullmatch(text)
    dims = numbers(parts["dims"])
    if parts["elements"] is not None:
        return ints(name, list(numbers(parts["elements"])), dims)
    # A Data op with an empty shape would not surely be a scalar.
    make = data if dims else weights
    return make(name, *dims, layout=parts["layout"] or "ND", dtype=ENUM_NAMES[parts["dtype"] or "float32"])


def subgraph(type, port):
    result = op("out", "NetOutput", "inner", ins=[Desc(parent=0)], outs=())
    return [op("argument", "Data", "", _parent_node_index=port), op("inner", type, "argument"), result]


def graph(case):
    sources = [source(f"x{port}", text) for port, text in enumerate(case.inputs)]
    texts = dict(word.split("=") for word in case.attributes)
    runs = texts.pop("runs").split(",") if "runs" in texts else ()
    own = source("y", texts.pop("desc")) if "desc" in texts else None
    attrs = {key: text if text.isupper() else literal_eval(text) for key, text in texts.items()}
    y = op(
        "y",
        case.type,
        *(x.name for x in sources),
        ins=[Desc((), x.outs[0].layout) for x in sources],
        outs=own.outs if own else [Desc() for output in case.outputs if output != "-"],
        subgraphs=runs,
        **(own.attrs if own else attrs),
    )
    return write([*sources, y], **{type: subgraph(type, len(sources) - 1) for type in runs})


@pytest.mark.parametrize("case", CASES, ids=str)
def test_case(case):
    analysis = analyse(graph(case))
    said = [found for found in findings(analysis) if found[0] != "hint"]
    assert said == ([("error", case.refusal)] if case.refusal else [])
    if case.refusal:
        return
    outputs = [y for y in site(analysis).outputs if y.shape is not None]
    expected = [TENSOR.fullmatch(text) for text in case.outputs if text != "-"]
    for y, parts in zip(outputs, expected, strict=True):
        assert str(y) == f"{parts['dtype'] or 'float32'}[{parts['dims'].replace(',', ', ')}]"
        if parts["elements"] is not None:
            assert y.value == numbers(parts["elements"])


def test_every_operator_has_a_valid_case():
    assert sorted({case.type for case in CASES if not case.refusal}) == rule.names()


def test_every_rule_that_refuses_has_a_refusal():
    covered = {rule.get(type) for type in [*NEVER_REFUSE.split(), *(case.type for case in CASES if case.refusal)]}
    assert [type for type in rule.names() if rule.get(type) not in covered] == []


@pytest.mark.parametrize(("type", "attrs"), [("ConcatD", {"concat_dim": 0}), ("Gather", {})])
def test_a_shape_that_may_never_have_been_set_is_not_taken_for_one_element(type, attrs):
    analysis = analyse(write([data("x"), ints("i", [0]), op("y", type, "x", "i", **attrs)]))
    assert site(analysis).outputs[0].size is None
