import pytest

from shapelens.graph.rewrite import Rewrite
from shapelens.syntax.tree import Edit, Place
from tests.drawn import analyse, errors
from tests.nets import layer, residual

UPSAMPLED = """
<ir_version: 8, opset_import: ["" : 17]>
g (float[1, 3, 8, 8] small, float[1, 3, 32, 32] large, float[1, 3, 5, 5] k) => (float[?, ?, ?, ?] y) {
  scales = Constant <value_floats = [1.0, 1.0, 2.0, 2.0]> ()
  up = Resize (small, , scales)
  y = Concat <axis = 1> (up, large)
  OTHER
}
"""


def first_fix(monkeypatch, other):
    """With a dialect that writes a scale into the constant, whoever else reads it."""
    analysis = analyse(UPSAMPLED.replace("OTHER", other))

    def write(site, use, n):
        if site.node.label != "up":
            return None
        block = site.producer(2).node.at.block
        start = site.text(block).index("2.0, 2.0")
        return Rewrite([Edit(Place(block, start, start + len("2.0, 2.0")), f"{n}.0, {n}.0")], f"scale {n}")

    monkeypatch.setattr(analysis.dialect, "write", write)
    return errors(analysis)[0].fixes[0]


@pytest.mark.parametrize(
    "other",
    ["z = Resize (k, , scales)", "z = Resize (y, , scales)", "same = Identity (scales)\n z = Resize (k, , same)"],
)
def test_another_reader_of_an_edited_constant_makes_a_fix_unsafe(monkeypatch, other):
    fix = first_fix(monkeypatch, other)
    assert (fix.title.partition("; ")[2], fix.safe) == ("also changes 'z'", False)


@pytest.mark.parametrize("other", ["", "z = Relu (up)"])
def test_what_follows_from_the_mended_node_may_change(monkeypatch, other):
    assert first_fix(monkeypatch, other).safe


def test_a_side_branch_of_the_mended_layer_may_change():
    assert errors(analyse(residual(0) + layer("ReLU", "side", "res0_a")))[0].fixes[0].safe
