"""Short ways to write small nets."""

from tests.drawn import analyse, diagnostics_of, shapes


def source(name, dims):
    return f'layer {{ name: "{name}" type: "Input" top: "{name}" input_param {{ shape {{ dim: {list(dims)} }} }} }}\n'


def net(op, settings, *bottoms, tops=1):
    """One layer over the inputs x0, x1, ..., with the tops y0, y1, ..."""
    wiring = [f'bottom: "x{i}"' for i in range(len(bottoms))] + [f'top: "y{i}"' for i in range(tops)]
    sources = "".join(source(f"x{i}", dims) for i, dims in enumerate(bottoms))
    return f'{sources}layer {{ name: "op" type: "{op}" {" ".join(wiring)} {settings} }}\n'


def said(text, **options):
    return diagnostics_of(analyse(text, **options))


def top_shapes(text, **options):
    """The tops of a net without diagnostics, as `[1, 3] [1]`."""
    assert not said(text, **options)
    found = shapes(text, **options)
    return " ".join(shape.removeprefix("float32") for name, shape in found.items() if name.startswith("y"))


def refusal(text):
    (diagnostic,) = said(text)
    assert diagnostic.severity == "error"
    return f"{diagnostic.code}: {diagnostic.message}"
