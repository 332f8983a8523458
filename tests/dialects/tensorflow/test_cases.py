"""Runs the table in cases.txt, whose head explains its notation."""

import re
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import pytest

from shapelens.dialects.tensorflow import opdefs
from shapelens.dialects.tensorflow.dtypes import SPELLINGS
from shapelens.dialects.tensorflow.ops import rule
from shapelens.dialects.tensorflow.ops.fixed import _PATTERNS
from tests.dialects.tensorflow.graphs import const, dims, function, ints, library, node, op, shape_list, types
from tests.drawn import analyse, diagnostics_of

TENSOR = re.compile(r"(?P<ref>&)?(?P<dtype>\w*)(?:\[(?P<dims>.*?)\])?(?:\{(?P<elements>.*)\})?(?:<(?P<held>.*)>)?")
HANDLES = {"variable": "resource[]", "list": "variant[]", "array": "resource[2]"}
HANDLES |= {"queue": "resource[]", "table": "resource[]"}
FIELDS = {"int": "i", "float": "f", "bool": "b", "string": "s", "type": "type", "shape": "shape", "func": "func"}
FILLERS = {"float": "1", "bool": "false", "string": "a", "shape": "[]", "func": "same"}
SIGNATURE = {"a": "DT_FLOAT"}
LIBRARY = library(
    function("same", SIGNATURE, [("DT_FLOAT", "r:activations:0")], op("r", "Relu", "a")),
    function("stacked", SIGNATURE, [("DT_FLOAT", "p:output:0")], op("p", "Pack", "a", "a", N=2)),
    function("never", SIGNATURE, [("DT_BOOL", "no:output:0")], const("no", (), dtype="DT_BOOL")),
)
# An operator of each rule that takes any tensors.
NEVER_REFUSE = """Placeholder _Arg FakeParam ZerosLike Identity IdentityN Relu Neg Square Cast Shape Size ConcatOffset
    Where VariableV2 VarHandleOp VariableShape Merge Enter Exit SymbolicGradient TensorArrayGradV3 TensorArrayConcatV3
    TensorListResize TensorListElementShape TakeDataset FIFOQueueV2 DecodeCSV HashTableV2 MutableHashTableOfTensorsV2
    LookupTableFindV2 NcclReduce NoOp L2Loss FIFOQueue Bincount StackPush Reverse DecodeRaw Copy SerializeSparse
    SerializeManySparse MaxPoolGradGrad SparseTensorDenseAdd SparseCross SparseConcat"""


class Case(NamedTuple):
    type: str
    attributes: list[str]
    inputs: list[str]
    outputs: list[str]

    @property
    def refusal(self):
        """Its severity and code."""
        found = re.fullmatch(r"(?:(warning):)?([a-z]+(?:-[a-z]+)+)", self.outputs[0])
        return found and (found[1] or "error", found[2])

    def __str__(self):
        return " ".join([self.type, *self.attributes, *self.inputs])


def words(text):
    repeats = (word.partition("*") for word in text.split())
    return [word for word, _, count in repeats for _ in range(int(count or 1))]


def read_cases():
    for line in Path(__file__).with_name("cases.txt").read_text().replace(",\n  ", ",").splitlines():
        if line and not line.startswith("#"):
            (names, *attributes), inputs, outputs = map(words, re.split(r" \|| ->", line))
            yield from (Case(type, attributes, inputs, outputs) for type in names.split(","))


CASES = list(read_cases())


def numbers(text):
    if text == "...":
        return None
    return tuple(-1 if word == "?" else int(word) for word in (text or "").split(",") if word)


def parse(text):
    return TENSOR.fullmatch(f"[]{{{text}}}" if text.lstrip("-").isdecimal() else text)


def usual_type(spec, *preferred):
    return next((dtype for dtype in preferred if dtype in spec.allowed), (spec.allowed or preferred)[0])


def handle(name, kind, held):
    """The nodes that make a handle. Only a variable may hold another type than float32."""
    shape = numbers(held["dims"])
    if kind == "variable":
        return node(name, "VarHandleOp", dtype=SPELLINGS[held["dtype"] or "float32"], shape=shape, shared_name=name)
    if kind == "queue":
        return node(name, "FIFOQueueV2", component_types=types("DT_FLOAT"), shapes=shape_list(shape))
    if kind == "table":
        return node(
            name, "MutableHashTableOfTensorsV2", key_dtype="DT_INT64", value_dtype="DT_FLOAT", value_shape=shape
        )
    size, row = f"{name}_size", f"{name}_row"
    if kind == "array":
        return ints(size, 5) + node(name, "TensorArrayV3", size, dtype="DT_FLOAT", element_shape=shape)
    made = node(name, "TensorListReserve", row, size, element_dtype="DT_FLOAT", shape_type="DT_INT32")
    return ints(size, 5) + ints(row, list(shape)) + made


def source(name, parts, dtype, producer):
    shape = numbers(parts["dims"])
    if parts["held"]:
        return handle(name, parts["dtype"], parse(parts["held"]))
    if parts["elements"] is not None:
        elements = list(numbers(parts["elements"]))
        field = {"int32": "int_val", "float32": "float_val"}.get(dtype, f"{dtype}_val")
        return const(
            name, shape if parts["dims"] is not None else (len(elements),), f"{field}: {elements}", SPELLINGS[dtype]
        )
    # In old graphs, a Placeholder cannot be a scalar.
    kind = "VariableV2" if parts["ref"] else "PlaceholderV2" if producer < 22 and shape == () else "Placeholder"
    return node(name, kind, dtype=SPELLINGS[dtype], shape=shape)


def attribute(kind, text):
    """An AttrValue."""
    if kind == "tensor":
        return f"{{ tensor {{ dtype: DT_FLOAT tensor_shape {{ {dims(numbers(text[1:-1]))} }} }} }}"
    item = kind.removeprefix("list(").removesuffix(")")
    write = {
        "string": lambda word: f'"{word}"',
        "type": SPELLINGS.get,
        "shape": lambda word: f"{{ {dims(numbers(word[1:-1]))} }}",
        "func": lambda word: f'{{ name: "{word}" }}',
    }.get(item, str)
    items = [text] if item == kind else filter(None, text.split("+" if item == "shape" else ","))
    fields = " ".join(f"{FIELDS[item]}: {write(word)}" for word in items)
    return f"{{ {fields} }}" if item == kind else f"{{ list {{ {fields} }} }}"


def filler(spec):
    """Any value, for a required attribute that the case leaves out."""
    item = spec.kind.removeprefix("list(").removesuffix(")")
    if item == "type":
        word = usual_type(spec, "float32", "int32")
    else:
        word = str(max(spec.minimum or 1, 1)) if item == "int" else (spec.allowed or [FILLERS[item]])[0]
    return word if item == spec.kind else ("+" if item == "shape" else ",").join([word] * (spec.minimum or 0))


def arguments(case, definition, texts):
    """Each input with its type. Adds the attributes that the inputs imply to `texts`."""
    for arg, word in zip_longest(definition.inputs, case.inputs):
        spec = definition.attrs.get(arg.type)
        if word is None:
            count = definition.attrs[arg.number or arg.type].minimum or 0 if definition.is_list(arg) else 1
            word = "+".join(["[]"] * count)
        listed = []
        for text in filter(None, word.strip("()").split("+")):
            parts = parse("&" * arg.ref + text.lstrip("&"))
            preferred = ("float32", "int32") if parts["elements"] is None else ("int32",)
            dtype = parts["dtype"] or (usual_type(spec, *preferred) if spec else arg.type)
            if spec and spec.kind == "type":
                bound = texts.setdefault(arg.type, dtype)
                dtype = parts["dtype"] or bound
            listed.append(dtype)
            yield parts, dtype
        if arg.number:
            texts[arg.number] = str(len(listed))
        elif definition.is_list(arg):
            texts[arg.type] = ",".join(listed)


def graph(case):
    """A GraphDef in which the node `y` reads `x0`, `x1` and so on."""
    definition = opdefs.lookup(case.type)
    producer = (definition.removed or 1001) - 1
    texts = dict(word.split("=") for word in case.attributes)
    inputs = {f"x{port}": given for port, given in enumerate(arguments(case, definition, texts))}
    texts |= {key: filler(spec) for key, spec in definition.attrs.items() if spec.required and key not in texts}
    attrs = {key: attribute(definition.attrs[key].kind, text) for key, text in texts.items()}
    sources = "".join(source(name, *given, producer) for name, given in inputs.items())
    y = node("y", case.type, *inputs).removesuffix("}\n")
    y += "".join(f'attr {{ key: "{key}" value {value} }} ' for key, value in attrs.items()) + "}\n"
    return sources + y + LIBRARY * ("func:" in y) + f"versions {{ producer: {producer} }}\n"


def shown(text):
    """An expected tensor, as shapelens writes it."""
    parts = parse(text)
    if parts["held"]:
        return HANDLES[parts["dtype"]]
    return f"{parts['dtype'] or 'float32'}[{(parts['dims'] or '').replace(',', ', ')}]"


@pytest.mark.parametrize("case", CASES, ids=str)
def test_case(case):
    analysis = analyse(graph(case))
    said = [(found.severity, found.code, found.node) for found in diagnostics_of(analysis, hints=False)]
    assert said == ([(*case.refusal, "y")] if case.refusal else [])
    if case.refusal:
        return
    outputs = analysis.site(analysis.scope.wiring.writers["y"][0]).outputs
    expected = [text for text in case.outputs if text != "-"]
    assert list(map(str, outputs)) == list(map(shown, expected))
    for y, parts in zip(outputs, map(parse, expected), strict=True):
        if parts["elements"] is not None:
            assert y.value == numbers(parts["elements"])
        if parts["held"]:
            assert list(map(str, y.inner)) == [shown(parts["held"])]


def test_every_operator_has_a_valid_case():
    assert sorted({case.type for case in CASES if not case.refusal}) == rule.names()


def test_every_rule_that_refuses_has_a_refusal():
    def rule_of(type):
        return _PATTERNS.get(type) or rule.get(type)

    covered = set(map(rule_of, [*NEVER_REFUSE.split(), *(case.type for case in CASES if case.refusal)]))
    assert [type for type in rule.names() if rule_of(type) not in covered] == []
