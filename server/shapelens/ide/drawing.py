"""A graph view as DOT or Mermaid."""

from __future__ import annotations

import re

from shapelens.ide.graph_view import Box, GraphView
from shapelens.ide.markup import one_line

MAX_LINE = 200
MAX_CONSTANTS = 6
_RED = "#d1242f"
_AMBER = "#bf8700"
_SURROGATE = re.compile("[\ud800-\udfff]")


def dot(view: GraphView) -> str:
    names = {box.id: f"n{number}" for number, box in enumerate(view.boxes)}
    lines = ['node [shape=box, fontname="Helvetica"]', 'edge [fontname="Helvetica", fontsize=10]']
    for box in view.boxes:
        style = ", style=rounded" * (box.role != "operator") + _dot_colour(_colour(box))
        lines.append(f"{names[box.id]} [label={_dot_text(*_label(box))}{style}]")
    for arrow in view.arrows:
        style = _dot_colour(_AMBER if arrow.suspect else None)
        lines.append(f"{names[arrow.source]} -> {names[arrow.target]} [label={_dot_text(arrow.shape or '')}{style}]")
    return f"digraph {_dot_text(view.name)} {{\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def mermaid(view: GraphView) -> str:
    names = {box.id: f"n{number}" for number, box in enumerate(view.boxes)}
    lines = []
    for box in view.boxes:
        label = _mermaid_text(*_label(box))
        lines.append(names[box.id] + (f"[{label}]" if box.role == "operator" else f"([{label}])"))
        if colour := _colour(box):
            lines.append(f"style {names[box.id]} stroke:{colour},stroke-width:2px")
    for arrow in view.arrows:
        label = f"|{_mermaid_text(arrow.shape)}|" if arrow.shape else ""
        lines.append(f"{names[arrow.source]} {'==>' if arrow.suspect else '-->'}{label} {names[arrow.target]}")
    return "flowchart TD\n" + "".join(f"  {line}\n" for line in lines)


def _label(box: Box) -> list[str]:
    constants = [f"{name} {shape or ''}".rstrip() for name, shape in box.constants[:MAX_CONSTANTS]]
    more = len(box.constants) - MAX_CONSTANTS
    return [box.name, *filter(None, [box.op]), *constants, *[f"and {more} more"] * (more > 0)]


def _colour(box: Box) -> str | None:
    return _RED if box.problem and box.problem.severity == "error" else _AMBER if box.suspect else None


def _dot_colour(colour: str | None) -> str:
    return f', color="{colour}", penwidth=2' if colour else ""


def _clean(line: str) -> str:
    return _SURROGATE.sub("\ufffd", one_line(line, MAX_LINE))


def _dot_text(*lines: str) -> str:
    """Graphviz reads HTML entities even in a plain label."""
    return '"' + "\\n".join(re.sub(r'["\\]', r"\\\g<0>", _clean(line)).replace("&", "&amp;") for line in lines) + '"'


def _mermaid_text(*lines: str) -> str:
    escaped = (re.sub(r"[^\w ,./?+\[\]-]", lambda match: f"#{ord(match[0])};", _clean(line)) for line in lines)
    return '"' + "<br>".join(escaped) + '"'
