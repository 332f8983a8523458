import pytest

from shapelens.engine.snapshot import Snapshot
from shapelens.repair.trial import finish
from shapelens.sizes.inputs import inputs_of, shapes_of
from shapelens.sizes.proof import prove
from shapelens.sizes.search import nearest
from tests.drawn import analyse


def found(dims, target, sizes, direction=0):
    text = f"""<ir_version: 8, opset_import: ["" : 17]>
    g (float[{dims}] x) => (float[?, ?] y) <int64[2] to = {{{target}}}, float[4, 12] c = {{{", ".join("0" * 48)}}}> {{
      r = Reshape(x, to)
      y = {"Concat<axis = 1>(r, c)" if "-1" in target else "Identity(r)"}
    }}"""
    snapshot = Snapshot(analyse(text).settle())
    proof = finish(prove(snapshot, shapes_of(inputs_of(snapshot))))
    point = nearest(proof, dict(zip(proof.names, sizes, strict=True)), direction)
    return point and tuple(point.values())


@pytest.mark.parametrize(
    ("dims", "target", "sizes", "expected"),
    [
        ("b, 1, h, w", "1, 240", (1, 224, 230), (1, 15, 16)),
        ("b, 1, h, w", "1, 256", (4, 224, 224), (4, 8, 8)),
        ("b, 1, h, w", "1, 240", (7, 5, 8), (6, 5, 8)),
        ("b, s", "-1, 12", (2, 5000), (2, 24)),
        ("b, s", "-1, 12", (5, 7), (6, 8)),
    ],
)
def test_a_pinned_product_is_met_with_the_batch_kept_if_it_can_be(dims, target, sizes, expected):
    assert found(dims, target, sizes) == expected


def test_nothing_lies_above_a_product_that_is_too_large():
    assert found("b, 1, h, w", "1, 240", (1, 224, 224), 1) is None
