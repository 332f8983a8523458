"""A user's rules state what they need of sizes."""

import pytest

from tests.custom.test_run import caffe, rules
from tests.sizes.agreement import assert_agrees


def proof_of(inputs="[n, c, h, w]", outputs="[n]", require="1"):
    operators = rules(f'Mine: {{inputs: [{inputs}], outputs: [{outputs}], require: ["{require}"]}}')
    return assert_agrees(caffe("Mine", ""), count=40, operators=operators)


@pytest.mark.parametrize(
    "rule",
    [
        {"inputs": "[n, 8, h, h]"},
        {"outputs": "[n, c / 4, h - 3]"},
        {"require": "c % 4 == 0 and h > 2"},
        {"require": "h != w"},
        {"require": "not (h < 3 or w >= 7)"},
        {"require": "n == 1 or (h <= w and c / 2 >= 3)"},
    ],
    ids=str,
)
def test_patterns_and_comparisons_are_stated(rule):
    proof = proof_of(**rule)
    assert proof.complete
    assert proof.conditions


def test_a_condition_that_cannot_be_stated_leaves_the_proof_open():
    assert [gap.kind for gap in proof_of(require="(h if n > 1 else w) == 6").gaps] == ["unstated"]
