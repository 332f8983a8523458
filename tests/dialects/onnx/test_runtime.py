"""What onnxruntime refuses or runs, where the standard or onnx's inference says otherwise or nothing."""

import pytest

from tests.dialects.onnx.support import assert_gives, inferred, model, node, said, single

IMAGE = "[1, 4, 8, 8]"
CELL = ["[t, b, 3]", "[1, 15, 3]", "[1, 15, 5]"]
HEADS = ["[2, 4, 3, 8]", "[2, 4, 5, 8]", "[2, 4, 5, 8]"]
FIRST, LAST = -(2**63), 2**63 - 1

CASES = [
    ("ConvTranspose", [IMAGE, "[4, 3, 3, 3]"], {"dilations": [2, 2], "output_padding": [1, 1]}, "invalid-attribute"),
    ("Resize", [IMAGE, None, [1.0, 2.0, 2.0, 1.0]], {"mode": "linear"}, "[1, 8, 16, 8]"),
    ("Resize", [IMAGE, None, None, [1, 4, 0, 8]], {}, "invalid-input"),
    ("Resize", ["[4]", None, [2.0]], {"keep_aspect_ratio_policy": "not_larger"}, "invalid-attribute"),
    ("Resize", ["[4]", None, [2.0]], {"coordinate_transformation_mode": "corners"}, "invalid-attribute"),
    ("Resize", ["[4]", None, [2.0]], {"nearest_mode": "round"}, "invalid-attribute"),
    ("GridSample", [IMAGE, "[1, 5, 6, 2]"], {"mode": "bilinear"}, "invalid-attribute"),
    ("GridSample", [IMAGE, "[1, 5, 6, 2]"], {"mode": "bilinear"}, "[1, 4, 5, 6]", 16),
    ("RoiAlign", [IMAGE, "[r, 4]", "int64[r]"], {"sampling_ratio": -1}, "invalid-attribute"),
    ("Slice", ["[4]", [-8], [FIRST], [0], [-1]], {}, "[1]"),
    ("Slice", ["[n]", [-1], [FIRST], [0], [-1]], {}, "[n]"),
    ("Slice", ["[4]", [-1], [LAST], [0], [-1]], {}, "[?]"),
    ("GatherElements", ["[3]", [3]], {}, "invalid-input"),
    ("ScatterElements", ["[3]", [-4], "[1]"], {}, "invalid-input"),
    ("GatherND", ["[2, 3]", [1, 3]], {}, "invalid-input"),
    ("GatherND", ["[2, 3]", [1, 2]], {}, "[]"),
    ("ScatterND", ["[2, 3]", [2], "[3]"], {}, "invalid-input"),
    ("TopK", ["[9]", 4], {}, "rank-mismatch; "),
    ("Squeeze", ["[1, 3]", 0], {}, "rank-mismatch"),
    ("Unsqueeze", ["[3]", 0], {}, "[1, 3]"),
    ("Unsqueeze", ["[3]", "int64[1, 1]"], {}, "rank-mismatch"),
    ("Clip", ["[3]", "[1, 1]"], {}, "shape-mismatch"),
    ("CumSum", ["[3]", "int64[1, 1]"], {}, "shape-mismatch"),
    ("Trilu", ["[3, 3]", [1, 2]], {}, "shape-mismatch"),
    ("Pad", ["[3]", [1, 1], "[2]"], {}, "shape-mismatch"),
    ("ConstantOfShape", ["int64[1, 1]"], {}, "[?]"),
    ("Gelu", ["[3]"], {"approximate": "fast"}, "invalid-attribute"),
    ("Mod", ["[3]", "[3]"], {}, "invalid-attribute"),
    ("Mod", ["[3]", "[3]"], {"fmod": 1}, "[3]"),
    ("ReduceSum", ["[2, 3, 4]", "int64[1]"], {"keepdims": 0}, "[?, ?]"),
    ("ReduceSum", ["[2, 3, 4]", "int64[2]"], {"keepdims": 0}, "[...]"),
    ("ReduceMax", ["[]"], {"axes": [0]}, "[]", 10),
    ("LayerNormalization", ["[2, 3, 4]", "[12]"], {"axis": 1}, "shape-mismatch"),
    ("BatchNormalization", ["[]", "[1]", "[1]", "[1]", "[1]"], {}, "rank-mismatch"),
    ("QuantizeLinear", ["[2, 5]", "[2, 3]"], {"block_size": 2}, "uint8[2, 5]"),
    ("QuantizeLinear", ["[2, 5]", "[2, 2]"], {"block_size": 2}, "shape-mismatch"),
    ("DequantizeLinear", ["int8[2, 4]", "[2, 4]"], {}, "shape-mismatch"),
    ("DequantizeLinear", ["int8[2, 4]", "[4]", "int8[5]"], {}, "shape-mismatch"),
    ("GRU", CELL, {}, "missing-attribute"),
    ("GRU", CELL, {"hidden_size": 5, "activations": ["Tanh"]}, "invalid-attribute"),
    ("Attention", [*HEADS, "[2, 1, 3, 4]"], {}, "[2, 4, 3, 8]", 24),
    ("Attention", [*HEADS, "[3, 6]"], {}, "shape-mismatch", 24),
    ("Attention", [*HEADS, "[2, 3, 3, 5]"], {}, "shape-mismatch", 24),
    ("RotaryEmbedding", [HEADS[0], "[2, 3, 4]", "[2, 3, 4]"], {}, "[2, 4, 3, 8]", 23),
    ("RotaryEmbedding", [HEADS[0], "[2, 3, 8]", "[2, 3, 8]"], {}, "shape-mismatch", 23),
    ("RotaryEmbedding", [HEADS[0], "[2, 3, 5]", "[2, 3, 5]"], {"rotary_embedding_dim": 10}, "invalid-attribute", 23),
]


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case):
    assert_gives(*case)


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
