from shapelens.engine.fork import Fork
from shapelens.shapes.tensor import Tensor
from tests.drawn import analyse, shapes
from tests.nets import conv, data, layer, residual


def said(analysis):
    return [(finding.diagnostic.code, finding.diagnostic.node) for finding in analysis.findings()]


def test_what_rests_on_a_guess_is_unknown():
    text = residual(0, 1)
    assert said(analyse(text)) == [("shape-mismatch", "res0")]
    assert shapes(text)["res1"] == "float32[1, 8, ?, ?]"


def test_an_unknown_operator_silences_what_follows():
    text = data(1, 8, 4, 4) + layer("Mystery", "odd", "data") + conv("c", "odd", 9)
    assert said(analyse(text)) == [("unknown-operator", "odd")]


def test_a_bug_in_a_rule_costs_one_node(monkeypatch, bugs_are_reported):
    analysis = analyse(data(1, 3, 8, 8))
    infer = analysis.dialect.infer
    monkeypatch.setattr(
        analysis.dialect, "infer", lambda node, *rest: 1 / 0 if node.op == "ReLU" else infer(node, *rest)
    )
    text = data(1, 3, 8, 8) + layer("ReLU", "bad", "data") + conv("good", "data")
    assert said(analyse(text)) == [("internal-error", "bad")]
    assert shapes(text)["good"] == "float32[1, 8, 6, 6]"


def test_a_fork_leaves_its_base_alone():
    analysis = analyse(data(1, 3, 8, 8) + conv("c", "data"))
    first, second = sorted(analysis.scope.cells.values())
    fork = Fork(analysis.scope, outputs={first: (Tensor("float32", (1, 3, 20, 20)),)}).settle()
    assert fork.state(second).output(0).shape == (1, 8, 18, 18)
    assert second.state.output(0).shape == (1, 8, 6, 6)


def test_a_cycle_is_one_error():
    nodes = "".join(f'node {{ name: "{a}" op: "NoOp" input: "^{b}" }}\n' for a, b in ["ab", "bc", "ca", "dc"])
    assert said(analyse(nodes)) == [("cycle", "a")]
