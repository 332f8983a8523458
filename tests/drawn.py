"""Tests as a file's author sees them: the text, with each diagnostic drawn under it."""

import re
from textwrap import dedent

from shapelens.config.options import Options, parse_input
from shapelens.engine.analysis import Analysis
from shapelens.engine.listing import tensors
from shapelens.graph import uses
from shapelens.ide.costs import node_costs, sum_costs
from shapelens.repair.diagnose import diagnose
from shapelens.text.edits import apply

DRAWING = re.compile(r"[ #]*(\^+) (\w+): ([\w-]+)\s*")


def analyse(text, filename="", inputs=(), **options):
    return Analysis(dedent(text), filename, Options(inputs=tuple(map(parse_input, inputs)), **options)).settle()


def diagnostics_of(analysis, *, hints=True):
    found = [finding.diagnostic for finding in analysis.findings()]
    return [diagnostic for diagnostic in found if hints or diagnostic.severity != "hint"]


def check(text, filename="", **options):
    """Asserts that the diagnostics, but for hints, are those drawn as `# ^^^ error: code`, and returns them."""
    lines, drawn = [], []
    for line in dedent(text).split("\n"):
        if match := DRAWING.fullmatch(line):
            drawn.append((len(lines) - 1, lines[-1][match.start(1) : match.end(1)], match[2], match[3]))
        else:
            lines.append(line)
    analysis = analyse("\n".join(lines), filename, **options)
    diagnostics = diagnostics_of(analysis, hints=False)
    found = []
    for diagnostic in diagnostics:
        start, end = analysis.document.span(diagnostic.place)
        marked = analysis.buffer.slice(start, end).split("\n")[0]
        found.append((analysis.buffer.position(start)[0], marked, diagnostic.severity, diagnostic.code))
    assert found == drawn, f"found {found}, drawn {drawn}: {[diagnostic.message for diagnostic in diagnostics]}"
    return diagnostics


def shapes(text, filename="", **options):
    """The main graph's tensors by name, as `float32[1, 3]`."""
    analysis = analyse(text, filename, **options)
    return {listed.name: str(listed.tensor) for listed in tensors(analysis) if listed.graph is None}


def edited(analysis, edits):
    return apply(analysis.buffer.text, map(analysis.document.replacement, edits))


def errors(analysis):
    """With their root causes and fixes."""
    return [diagnostic for diagnostic in diagnose(analysis) if diagnostic.severity == "error"]


def total_cost(analysis):
    return sum_costs(cost for _, cost in node_costs(analysis))


def rewritten_text(analysis, site, kind, change):
    """The text after a node's use is given another value; None if that cannot be said. A window's change is a dict."""
    use = next(found for found in site.uses if isinstance(found, kind))
    rewrite = analysis.dialect.write(site, use, use.window._replace(**change) if kind is uses.WindowUse else change)
    return rewrite and edited(analysis, rewrite.edits)
