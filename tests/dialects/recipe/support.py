"""Writes small recipes."""

from typing import NamedTuple

from shapelens.dialects.recipe.catalog import OPERATORS
from tests.drawn import analyse, shapes

FILE = "test.recipe"


class Constant(NamedTuple):
    dims: list
    elements: list


def vector(*elements):
    return Constant([len(elements)], list(elements))


def number(element):
    return Constant([], [element])


def rows(*pairs):
    return Constant([len(pairs), 2], [element for pair in pairs for element in pair])


def operand(name, dims=None, dtype="FLOAT32", more=""):
    shape = "" if dims is None else "shape { " + "".join(f"dim: {dim} " for dim in dims) + "} "
    return f'operand {{ name: "{name}" type: {dtype} {shape}{more}}}\n'


def single(op, inputs, options="", outputs=1, declared=None):
    """One operation on x0, x1 ... that gives y0, y1 ... An input is a list of dims, a Constant, or None if absent."""
    text = ends = fields = ""
    for i, x in enumerate(inputs):
        fields += f'  input: "{"" if x is None else f"x{i}"}"\n'
        if isinstance(x, Constant):
            args = "".join(f'arg: "{element}" ' for element in x.elements)
            text += operand(f"x{i}", x.dims, "INT32", f'filler {{ tag: "explicit" {args}}} ')
        elif x is not None:
            text += operand(f"x{i}", x)
            ends += f'input: "x{i}"\n'
    for i in range(outputs):
        text += operand(f"y{i}", declared)
        fields += f'  output: "y{i}"\n'
    if options:
        fields += f"  {OPERATORS[op].options} {{ {options} }}\n"
    return f'{text}operation {{\n  type: "{op}"\n{fields}}}\n{ends}output: "y0"\n'


def said(text, **options):
    return [f"{f.diagnostic.severity}: {f.diagnostic.code}" for f in analyse(text, FILE, **options).findings()]


def results(text):
    """The shapes of y0, y1 ... in a recipe that must be clean."""
    assert said(text) == []
    return " ".join(shape.removeprefix("float32") for name, shape in shapes(text, FILE).items() if name[0] == "y")
