"""The property that every dialect keeps: after any edits, the analysis equals one made from scratch."""

import random
import re

from shapelens.engine.analysis import Analysis
from shapelens.engine.listing import tensors
from shapelens.graph.nesting import graphs_of, walk


def snapshot(analysis):
    span = analysis.document.span
    said = [finding.diagnostic for finding in analysis.findings()]
    return (
        analysis.dialect.name,
        [(block.size, block.path, block.parse_errors) for block in analysis.document.blocks],
        [(listed.graph, listed.id, listed.tensor) for listed in tensors(analysis)],
        [(d.code, d.severity, d.message, span(d.place)) for d in said],
        analysis.usage_errors,
        [
            _written(found.item, span)
            for block in analysis.document.blocks
            for found in walk(analysis.items.get(block, ()))
        ],
    )


def _written(item, span):
    records = [span(record.at.place) for record in getattr(item, "records", ()) if record]
    graphs = [(span(graph.at.place), list(graph.at.field.offsets)) for graph in graphs_of(item)]
    return span(item.at.place), list(getattr(item, "ports", None) or ()), records, graphs


def random_edit(rng, analysis):
    text = analysis.buffer.text
    kind = rng.choice(["number", "number", "word", "word", "block", "block", "line", "character"])
    if kind in ("number", "word"):
        words = list(re.finditer(r"\b\d+\b" if kind == "number" else r'(?<=")[\w:/^]+(?=")|@\d+|\b[a-z]\d?\b', text))
        if words:
            return *rng.choice(words).span(), str(rng.randrange(9)) if kind == "number" else rng.choice(words)[0]
    if kind in ("block", "line"):
        spans = [line.span() for line in re.finditer(r".*\n?", text)]
        if kind == "block":
            starts = list(map(analysis.document.start, analysis.document.blocks))
            spans = list(zip(starts, [*starts[1:], len(text)], strict=True))
        (start, end), (other, other_end) = rng.choice(spans), rng.choice(spans)
        return rng.choice([(start, end, ""), (start, start, text[other:other_end])])
    start = rng.randrange(len(text) + 1)
    return start, min(start + rng.choice([0, 1, 1, 7]), len(text)), rng.choice(["", "", *'{}"#:<>[](),\n x1'])


def assert_incremental(text, filename="", options=None, *, steps=120, seed=0, edit=random_edit):
    """Edits, undoes, and interrupts the work half way. The edits must meet no bug in a reader or a rule either."""
    rng = random.Random(seed)
    analysis = Analysis(text, filename, options).settle()
    undo, history = [], []
    for _ in range(steps):
        if undo and (len(undo) > 3 or rng.random() < 0.45):
            start, end, new = undo.pop()
        else:
            start, end, new = edit(rng, analysis)
            end = min(end, len(analysis.buffer))
            start = min(start, end)
            undo.append((start, start + len(new), analysis.buffer.slice(start, end)))
        history.append((start, end, new))
        analysis.edit(start, end, new)
        if rng.random() < 0.2:
            next(analysis.work(), None)
            continue
        found, fresh = snapshot(analysis.settle()), snapshot(Analysis(analysis.buffer.text, filename, options).settle())
        for ours, theirs in zip(found, fresh, strict=True):
            assert ours == theirs, f"{_first_difference(ours, theirs)} after {history[-3:]} in\n{analysis.buffer.text}"
        bugs = [said for said in found[3] if said[0] == "internal-error"]
        assert not bugs, f"{bugs} in\n{analysis.buffer.text}"


def _first_difference(ours, theirs):
    return next(((a, b) for a, b in zip([*(ours or ()), None], [*(theirs or ()), None], strict=False) if a != b), None)
