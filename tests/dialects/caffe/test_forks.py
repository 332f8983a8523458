"""Files for forks of Caffe, and for training alone."""

import pytest

from tests.dialects.caffe.nets import net, refusal, said, top_shapes
from tests.drawn import shapes
from tests.incremental import assert_incremental

CLIP = (1, 2, 8, 9, 9)
VOLUME = net("Pooling", "pooling_param { kernel_size: [1, 2, 2] stride: [1, 2, 2] }", CLIP)
PLAIN = 'layer { type: "Pooling" bottom: "y0" top: "y1" pooling_param { %s } }\n'


def verdicts(text):
    return [(diagnostic.severity, diagnostic.code) for diagnostic in said(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (VOLUME, "[1, 2, 8, 5, 5]"),
        (VOLUME.replace("kernel_size: [1, 2, 2]", "kernel_size: 1 kernel_size: 2 kernel_size: 2"), "[1, 2, 8, 5, 5]"),
        (VOLUME + PLAIN % "kernel_size: 2", "[1, 2, 8, 5, 5] [1, 2, 7, 4, 4]"),
        (VOLUME + PLAIN % "global_pooling: true", "[1, 2, 8, 5, 5] [1, 2, 1, 1, 1]"),
        (net("Transpose", "transpose_param { dim: [2, 0, 1] }", (2, 3, 4)), "[4, 2, 3]"),
        (net("DetectionEvaluate", "", (9, 6), (1, 4), (3, 8)), "[...]"),
        (net("Reverse", "reverse_param { axis: 0 }", (2, 3)), "[2, 3]"),
        (net("BoxAnnotatorOHEM", "", (9, 5), (9,), (9,), (9, 8), tops=2), "[9, 1, 1, 1] [9, 8, 1, 1]"),
        (
            net("DenseImageData", "dense_image_data_param { batch_size: 4 new_height: 6 new_width: 8 }", tops=2),
            "[4, 3, 6, 8] [4, 1, 6, 8]",
        ),
        (
            net("DenseImageData", "dense_image_data_param { batch_size: 4 label_divide_factor: 2 }", tops=2),
            "[4, 3, y0_2, y0_3] [4, 1, ?, ?]",
        ),
        ("default_forward_type: FLOAT16\n" + net("ReLU", "forward_math: FLOAT", (2, 3)), "[2, 3]"),
    ],
)
def test_shapes(text, expected):
    assert top_shapes(text) == expected


def test_a_pool_of_volumes_is_still_checked():
    assert "needs rank 5" in refusal(VOLUME.replace("[1, 2, 8, 9, 9]", "[1, 2, 9, 9]"))
    assert "one for each spatial axis (3)" in refusal(VOLUME.replace("stride: [1, 2, 2]", "stride: [2, 2]"))
    assert "takes an integer" in refusal(VOLUME.replace("stride: [1, 2, 2]", "stride: 1.5"))
    assert "only forks pool volumes" in refusal(net("Pooling", "pooling_param { kernel_size: 2 }", CLIP))


def test_editing_a_pool_of_volumes():
    assert_incremental(VOLUME + PLAIN % "kernel_size: 2")


def test_several_resizings_leave_the_size_open():
    sizes = "resize_param { height: 32 width: 32 } resize_param { height: 64 width: 64 }"
    text = net("AnnotatedData", f"data_param {{ batch_size: 2 }} transform_param {{ {sizes} }}")
    assert top_shapes(text) == "[2, y0_1, y0_2, y0_3]"


def test_a_net_for_training_alone_is_no_error():
    text = net("Data", "include { phase: TRAIN }") + 'layer { type: "ReLU" bottom: "y0" top: "r" }'
    assert verdicts(text) == [("warning", "undefined-name")]
    assert not said(text, phase="train")


def test_a_field_of_a_fork_may_be_what_makes_a_layer_sound():
    text = net("Concat", "concat_param { flattens_first: true }", (1, 2, 4, 4), (1, 2, 3, 3))
    assert verdicts(text) == [("warning", "unknown-field")]
    assert shapes(text)["y0"] == "float32[...]"
    assert shapes(text.replace("3, 3", "4, 4"))["y0"] == "float32[1, 4, 4, 4]"


@pytest.mark.parametrize(
    "text",
    [
        net("Convolution3D", "convolution_param { kernel_depth: 3 }", CLIP),
        net("SegAccuracy", "", (2, 3)),
        'layers { name: "c" type: POOLING3D top: "c" pooling_param { kernel_depth: 3 } }',
        'layers { name: "c" type: VIDEO_DATA top: "c" image_data_param { new_length: 16 } }',
    ],
)
def test_an_unknown_layer_gets_one_note(text):
    assert verdicts(text) == [("information", "unknown-operator")]
