"""What onnxruntime refuses or runs, where the standard or onnx's inference says otherwise or nothing."""

import pytest

from tests.dialects.onnx.support import inferred, model, node, said, single

IMAGE = "[1, 4, 8, 8]"
FIRST = -(2**63)


@pytest.mark.parametrize(
    "case",
    [
        ("Conv", [IMAGE, "[6, 4, 3, 3]"], {"auto_pad": "SAME_UPPER", "dilations": [2, 2]}),
        ("Resize", [IMAGE, None, [1.0, 2.0, 2.0, 2.0]], {"mode": "linear"}),
        ("Resize", ["[1, 4, 8]", None, [1.0, 1.0, 2.0]], {"mode": "cubic"}),
        ("LRN", [IMAGE], {"size": 4}),
        ("LRN", ["[1, 4, 8]"], {"size": 3}),
    ],
    ids=str,
)
def test_what_is_standard_but_has_no_kernel_is_a_warning(case):
    (found,) = said(single(*case))
    assert found.severity == "warning"
    assert found.message.startswith(f"onnxruntime cannot run {case[0]} ")


def test_unequal_batch_dims_that_onnxruntime_deals_out_are_only_a_warning():
    def severities(rows):
        return [d.severity for d in said(single("GatherND", ["[2, 3]", f"int64[{rows}, 1]"], {"batch_dims": 1}))]

    assert [severities(rows) for rows in (2, 3, 4)] == [[], ["error"], ["warning"]]


def test_a_backward_slice_from_a_named_start_before_the_first_element():
    doubled = node("Shape", "x", "size"), node("Mul", "size factor", "start"), node("Slice", "x start end axis step")
    found = inferred(model(*doubled, x="[n]", factor=[-2], end=[FIRST], axis=[0], step=[-1]))
    assert found["y"].shape == (1,)
