import re
from itertools import pairwise

import pytest

from benchmarks.bodies import BODIES, syntax_function
from shapelens.engine.analysis import Analysis
from shapelens.engine.fork import Fork
from shapelens.graph.nesting import walk
from tests.drawn import analyse, shapes
from tests.incremental import assert_incremental, snapshot

NESTED = """<ir_version: 8, opset_import: ["" : 17, "local" : 1]>
main (float[2,3] x, float[4,3] w, bool c) => (float[?,?] y) {
   a = local.outer (x, c)
   b = local.outer (w, c)
   y = Concat <axis: int = 0> (a, b)
}
<domain: "local", opset_import: ["" : 17, "local" : 1]>
outer (x, c) => (y) {
   p = Relu (x)
   q = Concat <axis: int = 1> (p, x)
   r = If (c) <then_branch: graph = yes () => (float[?,?] t) {
      s = Concat <axis: int = 1> (p, p)
      u = local.inner (s)
      t = Add (u, q)
   }, else_branch: graph = no () => (float[?,?] e) {
      d = Neg (q)  # shapelens: ignore[undefined-name]
      e = Relu (d)
   }>
   y = local.inner (r)
}
<domain: "local", opset_import: ["" : 17]>
inner (x) => (y) {
   k = Transpose <perm: ints = [1, 0]> (x)
   m = Softmax <axis: int = 1> (k)
   y = Transpose <perm: ints = [1, 0]> (m)
}
"""
SAMPLES = {name: (spelling.filename, write(8)) for name, (spelling, write) in BODIES.items()}
SAMPLES["nested"] = ("model.onnxtxt", NESTED)


def inner_nodes(analysis):
    return [found.item for items in analysis.items.values() for found in walk(items) if found.graph]


def edit_in_body(rng, analysis):
    """Mostly edits that leave the syntax sound, since the others read the whole block again."""
    text = analysis.buffer.text
    spans = sorted(analysis.document.span(item.at.place) for item in inner_nodes(analysis)) or [(0, 0)]
    (start, end), other = rng.choice(spans), slice(*rng.choice(spans))
    pattern = rng.choice([r"\b\d+\b", r"\b[a-z]\d?\b", r"\b[A-Z][a-z]\w+", None, None])
    if pattern and (words := list(re.compile(pattern).finditer(text, start, end))):
        return *rng.choice(words).span(), rng.choice(re.findall(pattern, text))
    anywhere = rng.randint(start, end)
    return rng.choice(
        [
            (start, end, ""),
            (start, end, text[other]),
            (end, end, "\n" + text[other]),
            (start, start, "# shapelens: ignore[shape-mismatch, undefined-name]\n"),
            (anywhere, anywhere, rng.choice(" \n#,}x")),
        ]
    )


@pytest.mark.parametrize("name", SAMPLES)
def test_edits_in_a_body_equal_a_fresh_analysis(name):
    filename, text = SAMPLES[name]
    assert_incremental(text, filename, steps=60, edit=edit_in_body)


@pytest.mark.parametrize("name", BODIES)
def test_an_edit_keeps_the_other_nodes_and_infers_few(name):
    spelling, write = BODIES[name]
    text = write(200)
    analysis = Analysis(text, spelling.filename).settle()
    nodes, steps = set(inner_nodes(analysis)), analysis.environment.body_steps
    start = re.compile(r"\bRelu\b").search(text, len(text) // 2).start()
    analysis.edit(start, start + 4, "Selu")
    analysis.settle().edit(start, start + 4, "Elu")
    assert 0 < analysis.settle().environment.body_steps - steps <= 12
    assert [node.op for node in set(inner_nodes(analysis)) - nodes] == ["Elu"]
    assert snapshot(analysis) == snapshot(Analysis(analysis.buffer.text, spelling.filename).settle())


def test_a_long_body_is_inferred_in_slices():
    analysis = Analysis(syntax_function(500), "model.onnxtxt")
    done = [0, *(analysis.environment.body_steps for _ in analysis.work())]
    assert done[-1] >= 1000
    assert max(after - before for before, after in pairwise(done)) <= 400


@pytest.mark.parametrize("slices", (2, 4, 7))
def test_an_edit_may_come_while_a_body_is_half_inferred(slices):
    text = syntax_function(240)
    analysis = Analysis(text, "model.onnxtxt")
    for old, new in [("[1, 1, 1, 1]", "[0, 1, 1, 1]"), ("[0, 1, 1, 1]", "[1, 1, 1, 1]"), ("Add", "Concat")]:
        list(zip(range(slices), analysis.work(), strict=False))
        analysis.replace(analysis.buffer.text.replace(old, new, 1))
    assert snapshot(analysis.settle()) == snapshot(Analysis(analysis.buffer.text, "model.onnxtxt").settle())


def test_a_step_of_a_fork_costs_the_nodes_of_its_bodies():
    scope = Analysis(syntax_function(40), "model.onnxtxt").settle().scope
    (source,) = scope.inputs
    given = source.state.outputs[0]
    fork = Fork(scope, outputs={source: (given._replace(shape=(2, *given.shape[1:])),)})
    costs = {cell.node.op: fork.cost(cell) for cell, _ in fork.steps()}
    assert costs.pop("f") > 80
    assert set(costs.values()) == {1}


GUESSING = """<ir_version: 8, opset_import: ["" : 17, "local" : 1]>
main (float[2,3] x, float[2,4] w) => (float[?,?] y) {
   a = local.f (x, w)
   y = Add (a, w)
}
<domain: "local", opset_import: ["" : 17]>
f (x, w) => (y) {
   s = Add (x, w)
   y = Relu (s)
}
"""


def test_a_guess_in_a_body_is_neither_shown_nor_blamed_outside():
    analysis = analyse(GUESSING)
    assert [finding.diagnostic.node for finding in analysis.findings()] == ["s"]
    assert shapes(GUESSING)["a"] == "float32[2, ?]"
