"""Short programs. A shape is `2,3`, with `:1,2` for strides, `half ` for a type and `1..4` for a range."""

from math import prod

from shapelens.engine.listing import tensors
from tests.drawn import analyse, diagnostics_of

FILE = "test.migraphx"


def printed(shape):
    if shape == "nothing":
        return "float_type, {}, {}"
    if shape.startswith("("):
        return f"[{', '.join(map(printed, shape[1:-1].split('; ')))}]"
    shape = shape.replace("max", str(2**64 - 1))
    dtype, _, dims = shape.rpartition(" ")
    lens, _, strides = dims.partition(":")
    sizes = lens.split(",")
    if ".." in lens:
        return f"dynamic, {dtype or 'float'}_type, {{{', '.join(f'[{n}]' if '..' in n else n for n in sizes)}}}"
    steps = strides.split(",") if strides else [str(prod(map(int, sizes[i + 1 :]))) for i in range(len(sizes))]
    return f"{dtype or 'float'}_type, {{{', '.join(sizes)}}}, {{{', '.join(steps)}}}"


def program(op, *inputs):
    """The instruction `y`, on the parameters a, b, c and so on."""
    names = "abcdef"[: len(inputs)]
    lines = [f"{name} = @param:{name} -> {printed(shape)}" for name, shape in zip(names, inputs, strict=True)]
    return "\n".join([*lines, f"y = {op}({','.join(names)})", ""])


def said(text, **options):
    return diagnostics_of(analyse(text, FILE, **options))


def tensor(text, name="y", **options):
    return next(listed.tensor for listed in tensors(analyse(text, FILE, **options)) if listed.name == name)


def declared(shape):
    return tensor(f"y = @param:y -> {printed(shape)}")
