"""What the diagnostic codes mean, for a terminal and as docs/diagnostics.md."""

from __future__ import annotations

from textwrap import fill, indent

from shapelens.graph.codes import CODES, Code
from shapelens.reports.tables import render_table

_INTRODUCTION = """\
<!-- Made by `shapelens explain --format markdown` from server/shapelens/graph/codes.py. -->

# Diagnostics

`shapelens explain CODE` prints an entry of this page. In each example, the lines with `-` give the diagnostic and those
with `+` mend it. [Configuration](configuration.md) tells how to grade or silence a code.

| Severity | Meaning |
| --- | --- |
| `error` | The framework refuses this graph, a recorded shape is provably wrong, or the file is past a limit |
| `warning` | The framework, or a fork of it, may take it, but it is probably not what was meant |
| `information` | Something could not be checked |
| `hint` | Advice |
"""


def render_list() -> str:
    return render_table([[name, code.summary] for name, code in CODES.items()])


def render_text(name: str) -> str:
    code = CODES[name]
    example = [f"{_caption(code)} (- wrong, + mended):", indent(code.example.rstrip(), "  ")] if code.example else []
    prose = [fill(text, 100) for text in (f"{name}: {code.summary}", code.meaning, f"Fix: {code.fix}")]
    return "\n\n".join([*prose, *example]) + "\n"


def render_markdown(name: str) -> str:
    code = CODES[name]
    example = [f"{_caption(code)}:", f"```diff\n{code.example}```"] if code.example else []
    prose = [fill(text, 120, break_on_hyphens=False) for text in (f"{code.summary} {code.meaning}", f"Fix: {code.fix}")]
    return "\n\n".join([f"## {name}", *prose, *example]) + "\n"


def render_page() -> str:
    return "\n".join([_INTRODUCTION, *map(render_markdown, CODES)])


def _caption(code: Code) -> str:
    options = f", with `{code.options}`" if code.options else ""
    return f"Example{options}" + (f", with its last line {code.copies} times" if code.copies > 1 else "")
