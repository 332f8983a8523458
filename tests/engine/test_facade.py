import ast
from pathlib import Path

import shapelens
from shapelens.engine.snapshot import Snapshot
from shapelens.engine.trial import Trial
from tests.drawn import analyse

NET = """<ir_version: 8, opset_import: ["" : 17]>
g (float[2, 6] a) => (float[?, ?] y) {
  x = Relu(a)
  y = Transpose(x)
}
"""


def test_handles_for_one_node_are_equal_however_they_are_found():
    net = Snapshot(analyse(NET, "m.onnxtxt")).main
    a, x, y = map(net.resolve, "axy")
    assert {x, y.producer(0), *a.dependents(), net.site(x.node)} == {x}
    assert y.upstream(10) == {y: 0, x: 1, a: 2}
    assert sorted([y, x]) == [x, y]
    assert x.net == net


def test_a_trial_leaves_the_file_as_it_is():
    net = Snapshot(analyse(NET, "m.onnxtxt")).main
    a, y = map(net.resolve, "ay")
    trial = Trial.forcing(a, (a.output(0).with_shape((3, 5)),))
    assert dict(trial.steps())[y].output(0).shape == (5, 3)
    assert net.resolve("y").output(0).shape == (6, 2)


def test_no_attribute_leads_past_the_facade():
    """import-linter sees only imports."""
    root = Path(shapelens.__file__).parent
    inner = {"scope", "scopes", "environment", "cell", "_scope", "_cell", "_state", "_fork"}
    files = [
        path for layer in ("repair", "ide", "reports", "api", "lsp", "cli") for path in (root / layer).rglob("*.py")
    ]
    reached = [
        f"{path.name}:{node.lineno}"
        for path in files
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Attribute) and node.attr in inner
    ]
    assert files
    assert reached == []
