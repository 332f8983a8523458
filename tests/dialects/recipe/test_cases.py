"""Runs the table in cases.txt, whose head explains its notation."""

import re
from pathlib import Path
from typing import NamedTuple

import pytest

from shapelens.dialects.recipe.catalog import OPERATORS
from shapelens.dialects.recipe.ops import rule
from shapelens.engine.listing import tensors
from tests.dialects.recipe.support import FILE, operand, said
from tests.drawn import analyse

TENSOR = re.compile(r"(?P<variable>~)?(?:(?P<dtype>\w*)\[(?P<dims>.*?)\])?(?:\{(?P<elements>.*)\})?")
# An operator of each rule that takes any tensors.
NEVER_REFUSE = "ReLU Abs Cast Where Shape Rank"


class Case(NamedTuple):
    type: str
    options: list[str]
    inputs: list[str]
    outputs: list[str]
    refusal: str | None
    warning: str | None

    def __str__(self):
        return " ".join([self.type, *self.options, *self.inputs])


class Operand(NamedTuple):
    dtype: str
    dims: tuple
    elements: tuple | None = None
    variable: bool = False


def repeated(word):
    text, _, count = word.partition("*")
    return [text] * int(count or 1)


def read_cases():
    for line in Path(__file__).with_name("cases.txt").read_text().splitlines():
        if line and not line.startswith("#"):
            (types, *options), words, outputs = (part.split() for part in re.split(r"\||->", line))
            inputs = [text for word in words for text in repeated(word)]
            warning = outputs.pop(0).removeprefix("warning:") if outputs[0].startswith("warning:") else None
            refusal = None if "[" in outputs[0] else outputs.pop()
            yield from (Case(type, options, inputs, outputs, refusal, warning) for type in types.split(","))


CASES = list(read_cases())


def numbers(text):
    return tuple(None if word == "?" else int(word) for word in text.split(",") if word)


def parse(text):
    if text.lstrip("-").isdecimal():
        return Operand("int32", (), (int(text),))
    parts = TENSOR.fullmatch(text)
    if parts["elements"] is None:
        return Operand(parts["dtype"] or "float32", numbers(parts["dims"]), variable=bool(parts["variable"]))
    elements = numbers(parts["elements"])
    dims = (len(elements),) if parts["dims"] is None else numbers(parts["dims"])
    return Operand(parts["dtype"] or "int32", dims, elements)


def listed(field, names):
    return "".join(f'{field}: "{name}"\n' for name in names)


def source(name, x):
    if x.elements is not None:
        return operand(name, x.dims, x.dtype.upper(), f'filler {{ tag: "explicit" {listed("arg", x.elements)}}} ')
    if x.variable:
        return operand(name, x.dims, x.dtype.upper(), "is_variable: true ")
    return operand(name, x.dims, x.dtype.upper()) + listed("input", [name])


def operation(type, inputs, outputs, options=""):
    """`outputs` holds each output's type by its name. Their operands have no shape that a rule could copy."""
    operands = "".join(operand(name, None, dtype.upper()) for name, dtype in outputs.items())
    fields = listed("input", inputs) + listed("output", outputs)
    if options:
        fields += f"{OPERATORS[type].options} {{ {options} }}\n"
    return f'{operands}operation {{\ntype: "{type}"\n{fields}}}\n{listed("output", outputs)}'


def subgraph(results, arguments):
    dtypes = [parse(text).dtype for text in arguments]
    text = "".join(operand(f"a{i}", None, dtype.upper()) + listed("input", [f"a{i}"]) for i, dtype in enumerate(dtypes))
    for i, (type, *ports) in enumerate(result.split(":") for result in results.split(",")):
        text += operation(type, [f"a{port}" for port in ports], {f"r{i}": dtypes[int(ports[0])]})
    return f"graph {{\n{text}}}\n"


def output_types(case):
    """A refusal lists no outputs, so it gets as many as the operator needs."""
    if case.outputs:
        return [parse(text).dtype for text in case.outputs]
    if case.type == "While":
        return [parse(text).dtype for text in case.inputs]
    counts = [int(word.split("=")[1]) for word in case.options if word.startswith(("num=", "num_splits="))]
    return ["float32"] * max(1, OPERATORS[case.type].outputs.start, *counts)


def graph(case):
    """A recipe with the case's one operation, from x0, x1 ... to y0, y1 ..."""
    names = ["" if text == "-" else f"x{port}" for port, text in enumerate(case.inputs)]
    sources = [source(name, parse(text)) for name, text in zip(names, case.inputs, strict=True) if name]
    pairs = [word.split("=") for word in case.options]
    options = " ".join(f"{key}: {value}" for key, values in pairs if key != "runs" for value in values.split(","))
    arguments = case.inputs[1:] if case.type == "If" else case.inputs
    subgraphs = [subgraph(results, arguments) for key, results in pairs if key == "runs"]
    outputs = {f"y{port}": dtype for port, dtype in enumerate(output_types(case))}
    return "".join([*sources, operation(case.type, names, outputs, options), *subgraphs])


@pytest.mark.parametrize("case", CASES, ids=str)
def test_case(case):
    text = graph(case)
    if case.refusal:
        assert said(text) == [f"error: {case.refusal}"]
        return
    assert said(text) == ([f"warning: {case.warning}"] if case.warning else [])
    found = {entry.name: entry.tensor for entry in tensors(analyse(text, FILE)) if entry.graph is None}
    for port, expected in enumerate(map(parse, case.outputs)):
        y = found[f"y{port}"]
        assert (y.dtype, y.shape) == (expected.dtype, expected.dims)
        if expected.elements is not None:
            assert y.value == expected.elements


def test_every_operator_has_a_valid_case():
    assert sorted({case.type for case in CASES if not case.refusal and not case.warning}) == rule.names()


def test_every_rule_that_refuses_has_a_refusal():
    covered = {rule.get(type) for type in [*NEVER_REFUSE.split(), *(case.type for case in CASES if case.refusal)]}
    assert [type for type in rule.names() if rule.get(type) not in covered] == []
