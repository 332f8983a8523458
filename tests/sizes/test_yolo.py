"""YOLO's rules state what they need of sizes."""

from tests.dialects.yolo.nets import DETECTOR
from tests.dialects.yolo.test_cases import VALID, graph
from tests.sizes.agreement import assert_agrees
from tests.sizes.chains import complete_share


def test_the_table_of_cases():
    assert complete_share([(case, graph(case)) for case in VALID], dialect="yolo", count=6) == 1


def test_a_concat_after_an_upsample():
    proof = assert_agrees(DETECTOR)
    assert proof.complete
    sizes = {"batch": 1, "channels": 3, "width": 640}
    assert [proof.broken_by({**sizes, "height": height}) is None for height in (640, 644, 656)] == [True, False, True]
