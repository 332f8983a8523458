"""Darknet's rules state what they need of sizes."""

from tests.dialects.darknet.nets import DETECTOR
from tests.dialects.darknet.test_cases import VALID, graph
from tests.sizes.agreement import assert_agrees
from tests.sizes.chains import complete_share


def test_the_table_of_cases():
    assert complete_share([(case, graph(case)) for case in VALID], dialect="darknet", count=6) > 0.9


def test_a_route_after_an_upsample():
    proof = assert_agrees(DETECTOR)
    assert proof.complete
    sizes = {"batch": 1, "channels": 3, "width": 256}
    assert [proof.broken_by({**sizes, "height": height}) is None for height in (256, 260, 272)] == [True, False, True]
