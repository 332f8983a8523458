"""What a hover says of a tensor, a node or a word, as lines of markup."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from shapelens.engine.site import Site
from shapelens.graph.model import Role
from shapelens.graph.spot import Word
from shapelens.graph.uses import WindowUse
from shapelens.ide.costs import Cost, node_cost, show_bytes, show_count
from shapelens.ide.index import Index, title
from shapelens.ide.markup import Markup
from shapelens.shapes.dims import Expr, is_known, show
from shapelens.shapes.layout import axis_word
from shapelens.shapes.tensor import Element, Tensor, show_shape
from shapelens.shapes.window import arithmetic, is_sound, output_size

MAX_LINES = 12  # of inputs, outputs or weights
MAX_ELEMENTS = 16
MAX_DIM = 80  # characters


def tensor_lines(index: Index, name: str, tensor: Tensor, markup: Markup) -> Iterator[str]:
    yield f"{markup.bold(name)} {_typed(index, tensor, markup)}"
    if tensor.value is not None:
        more = ", ..." * (len(tensor.value) > MAX_ELEMENTS)
        elements = ", ".join(_element(index, one) for one in tensor.value[:MAX_ELEMENTS]) + more
        yield "Value: " + markup.code(elements) if tensor.shape == () else "Elements: " + markup.code(f"[{elements}]")
    if tensor.inner:
        yield "Holds: " + ", ".join(
            markup.code(index.spelling.tensor(inner, MAX_DIM)) for inner in tensor.inner[:MAX_LINES]
        )
    yield from map(markup.prose, index.dialect.describe(tensor))


def origin_line(index: Index, site: Site, name: str, markup: Markup) -> str:
    node = site.node
    line = index.document.buffer.position(index.span(node.at.place)[0])[0] + 1
    origin = {Role.INPUT: "A graph input", Role.CONSTANT: "A constant"}.get(node.role)
    origin = origin or f"From {markup.text(node.written_op)} {markup.code(title(node))}"
    given = "; its shape is given by the settings, not by the file" * (name in index.snapshot.given)
    return f"{origin}, line {line}{given}"


def node_sections(index: Index, site: Site, markup: Markup) -> list[list[str]]:
    inferred = site.certain
    inputs = zip(site.references()[: len(site.node.inputs)], inferred.received, strict=False)
    weights = inferred.weights
    return [
        [
            *capped([f"In: {markup.code(name)} {_typed(index, tensor, markup)}" for name, tensor in inputs if tensor]),
            *output_lines(index, site, markup),
            *capped([f"Learns: {markup.text(w.name)} {markup.code(show_shape(w.shape))}" for w in weights]),
        ],
        work_lines(index, site, markup),
        [_cost_line(index, site, markup)],
    ]


def output_lines(index: Index, site: Site, markup: Markup) -> list[str]:
    return capped([f"Out: {markup.code(out.name)} {_typed(index, out.tensor, markup)}" for out in site.tensors()])


def work_lines(index: Index, site: Site, markup: Markup) -> list[str]:
    """How a node comes to its outputs."""
    assumed = [markup.text(f"This rests on an assumption: {site.assumption}")] if site.assumption else []
    return [*_window_lines(index, site, markup), *map(markup.prose, site.certain.remarks), *assumed]


def word_lines(word: Word, markup: Markup) -> list[str]:
    return [f"{markup.bold(word.text)} {markup.code(word.detail)}".rstrip(), markup.prose(word.doc)]


def _window_lines(index: Index, site: Site, markup: Markup) -> Iterator[str]:
    inferred = site.certain
    if inferred.received != site.received:
        return  # the uses rest on guesses
    for use in site.uses:
        if not isinstance(use, WindowUse) or use.input >= len(inferred.received) or not is_sound(use.window):
            continue
        x = inferred.received[use.input] or Tensor()
        for i, axis in enumerate(use.axes):
            result, found = output_size(use.window, i, x.dim(axis)), inferred.output(0).dim(axis)
            # A node that is told its output's size does not follow the window's sum.
            if is_known(result) and found in (result, None):
                size = index.spelling.dim(x.dim(axis))
                if len(show(size)) > MAX_DIM:
                    continue
                sum_text = f"{arithmetic(use.window, i, size)} = {index.spelling.text(result, MAX_DIM)}"
                yield f"{axis_word(x if x.layout else inferred.output(0), axis).capitalize()}: {markup.code(sum_text)}"


def _cost_line(index: Index, site: Site, markup: Markup) -> str:
    cost = Cost(
        *(figure if len(show(figure)) <= MAX_DIM else None for figure in map(index.spelling.dim, node_cost(site)))
    )
    parts = [
        f"{show_count(cost.parameters)} parameters" if cost.parameters else "",
        f"{show_count(cost.multiply_adds)} multiply-adds" if cost.multiply_adds else "",
        f"{show_bytes(cost.activation_bytes)} of activations" if cost.activation_bytes else "",
    ]
    return markup.text(" · ".join(filter(None, parts)))


def _typed(index: Index, tensor: Tensor, markup: Markup) -> str:
    if tensor.dtype is None and tensor.shape is None:
        return "(unknown)"
    return f"{markup.code(index.spelling.tensor(tensor, MAX_DIM))} {markup.text(tensor.layout or '')}".rstrip()


def _element(index: Index, element: Element) -> str:
    if element is None or isinstance(element, Expr):
        return index.spelling.text(element, MAX_DIM)
    return f"{element:.7g}" if isinstance(element, float) else repr(element)


def capped(lines: Sequence[str]) -> list[str]:
    return [*lines[:MAX_LINES], f"and {len(lines) - MAX_LINES:,} more"] if len(lines) > MAX_LINES else [*lines]
