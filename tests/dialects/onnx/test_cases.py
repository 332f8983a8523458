"""Runs the table in cases.txt, whose head explains its notation."""

import re
from ast import literal_eval
from pathlib import Path
from typing import NamedTuple

import pytest

from shapelens.dialects.onnx.ops import rule
from shapelens.dialects.onnx.types import NUMBER_BY_DTYPE, show_type
from tests.dialects.onnx import support
from tests.dialects.onnx.support import Raw, declare, inferred, node, said

TENSOR = re.compile(r"(?:(?P<dtype>\w*)\[(?P<dims>.*?)\])?(?:\{(?P<elements>.*)\})?")
OPSETS = {"": 21, "ai.onnx.ml": 3, "ai.onnx.preview": 1, "com.microsoft": 1}
FIELDS = {"float32": "float_data", "int64": "int64_data"}
# An operator of each rule that takes whatever its signature allows.
NEVER_REFUSE = """Abs Exp Relu Identity CastLike Shape Size NonZero DynamicQuantizeLinear StringSplit SequenceConstruct
    SequenceLength OptionalGetElement OptionalHasElement ai.onnx.ml.ArrayFeatureExtractor ai.onnx.ml.Scaler
    ai.onnx.ml.LabelEncoder ai.onnx.ml.DictVectorizer ai.onnx.ml.FeatureVectorizer ai.onnx.ml.LinearClassifier
    ai.onnx.ml.LinearRegressor ai.onnx.ml.OneHotEncoder ai.onnx.ml.ZipMap com.microsoft.Gelu com.microsoft.BiasSplitGelu
    com.microsoft.QLinearSigmoid com.microsoft.QuantizeLinear com.microsoft.DequantizeLinear
    com.microsoft.MoE"""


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
    domain = ""
    for line in Path(__file__).with_name("cases.txt").read_text().splitlines():
        if line.startswith("domain "):
            domain = f"{line.split()[1]}."
        elif line and not line.startswith("#"):
            (types, *attributes), inputs, outputs = (part.split() for part in re.split(r"\||->", line))
            yield from (Case(domain + type, attributes, inputs, outputs) for type in types.split(","))


CASES = list(read_cases())


def stored(text):
    """A constant's fields."""
    parts = TENSOR.fullmatch(text if "{" in text else f"[]{{{text}}}")
    elements = literal_eval(f"[{parts['elements']}]")
    dtype = parts["dtype"] or ("float32" if "." in parts["elements"] else "int64")
    dims = len(elements) if parts["dims"] is None else parts["dims"]
    return f"dims: [{dims}] data_type: {NUMBER_BY_DTYPE[dtype]} {FIELDS.get(dtype, 'int32_data')}: {elements}"


def source(name, text):
    """The declarations and nodes that give one input."""
    if text == "_":
        return []
    if made := re.fullmatch(r"(sequence|optional)\((.*)\)", text):
        members = {f"{name}m{i}": member for i, member in enumerate(made[2].split(";"))}
        maker = node("Optional" if made[1] == "optional" else "SequenceConstruct", " ".join(members), name)
        return [*(part for pair in members.items() for part in source(*pair)), maker]
    if mapped := re.fullmatch(r"map\((\w+),(.*)\)", text):
        types = f"key_type: {NUMBER_BY_DTYPE[mapped[1]]} value_{support.type_text(mapped[2])}"
        return [f'input {{ name: "{name}" type {{ map_type {{ {types} }} }} }}']
    if text.endswith("]"):
        return [declare("input", name, text)]
    return [f'initializer {{ name: "{name}" {stored(text)} }}']


def body(name, text):
    parameters, results = (part.split(";") if part else [] for part in text[1:-1].split("=>"))
    parts = [declare("input", f"p{i}", spec) for i, spec in enumerate(parameters)]
    for i, result in enumerate(results):
        type, *arguments = result.split(":")
        parts += [node(type, " ".join(arguments), f"{name}{i}"), declare("output", f"{name}{i}", "")]
    return support.graph(f'name: "{name}"', *parts)


def attribute(name, text):
    if "=>" in text:
        return body(name, text)
    if "{" in text:
        return Raw(f"t {{ {stored(text)} }} type: TENSOR")
    return literal_eval(text) if re.match(r"[-\d\['\"]", text) else text


def graph(case):
    """The case as protobuf text. Its inputs are x0, x1..., and its outputs y0, y1..."""
    attributes = {name: attribute(name, text) for name, text in (word.split("=", 1) for word in case.attributes)}
    domain = case.type.rpartition(".")[0]
    opsets = {**OPSETS, domain: attributes.pop("OPSET", OPSETS[domain])}
    inputs = ["_" if text == "_" else f"x{port}" for port, text in enumerate(case.inputs)]
    outputs = [f"y{port}" for port in range(len(case.outputs))]
    parts = [part for pair in zip(inputs, case.inputs, strict=True) for part in source(*pair)]
    parts.append(node(case.type, " ".join(inputs), " ".join(outputs), **attributes))
    parts += [declare("output", name, "") for name in outputs]
    imports = [f'opset_import {{ domain: "{name}" version: {version} }}' for name, version in opsets.items()]
    return "\n".join(["ir_version: 10", "graph {", 'name: "case"', *parts, "}", *imports, ""])


@pytest.mark.parametrize("case", CASES, ids=str)
def test_case(case):
    if case.refusal:
        assert [(found.severity, found.code) for found in said(graph(case))] == [("error", case.refusal)]
        return
    found = inferred(graph(case))
    for port, text in enumerate(case.outputs):
        y, (type, _, elements) = found[f"y{port}"], text.partition("{")
        assert show_type(y).replace("float32[", "[").replace(" ", "") == type
        if elements:
            assert list(y.value) == literal_eval(f"[{elements[:-1]}]")


def test_every_operator_has_a_valid_case():
    assert sorted({case.type for case in CASES if not case.refusal}) == rule.names()


def test_every_rule_that_refuses_has_a_refusal():
    covered = {rule.get(type) for type in [*NEVER_REFUSE.split(), *(case.type for case in CASES if case.refusal)]}
    assert [type for type in rule.names() if rule.get(type) not in covered] == []
