"""Files for forks of Caffe, and for training alone."""

import pytest

from tests.dialects.caffe.nets import net, refusal, said, top_shapes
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


@pytest.mark.parametrize(
    "text",
    [
        net("NdConvolution", "convolution_param { kernel_shape { dim: 3 } }", CLIP),
        net("SegAccuracy", "", (2, 3)),
        net("ImageGtData", "image_gt_data_param { batch_size: 2 }"),
        net("Sum", "", (2, 3)),
        net("Warp", "", (2, 3)) + 'layer { type: "Warp" bottom: "y0" top: "z" }',
        'layers { name: "c" type: LOCAL top: "c" local_param { kernel_size: 3 } }',
    ],
)
def test_an_unknown_layer_gets_one_note(text):
    assert verdicts(text) == [("information", "unknown-operator")]


def test_a_solver_may_pick_the_stage():
    text = net("Data", 'include { phase: TEST stage: "val" }') + 'layer { type: "ReLU" bottom: "y0" top: "r" }'
    assert verdicts(text) == [("information", "undefined-name")]
    assert not said('state { stage: "val" } ' + text)
    assert verdicts('state { stage: "vall" } ' + text) == [("error", "undefined-name")]


def test_only_synopsys_repeats_the_second_bottom_of_an_eltwise():
    text, sign = net("Eltwise", "", (2, 3), (2,)), 'layer { type: "Add" bottom: "x0" bottom: "x0" top: "s" }'
    assert "equal ranks" in refusal(text)
    assert top_shapes(text + sign) == "[2, 3]"
    assert "equal ranks" in refusal(text.replace("[2]", "[3]") + sign)


def test_a_fork_for_volumes_reshapes_in_place():
    flat = 'layer { type: "Reshape" bottom: "y0" top: "y0" reshape_param { shape { dim: -1 } } }'
    assert top_shapes(VOLUME + flat) == "[400]"


def test_the_first_spelling_of_c3d():
    text = """
        input: "x" input_dim: [2, 3, 8, 9, 9]
        layers { type: VIDEO_DATA top: "y0" image_data_param { batch_size: 4 new_length: 8 crop_size: 7 use_image: t } }
        layers { type: POOLING3D bottom: "x" top: "y1" pooling_param { kernel_size: 2 kernel_depth: 4 stride: 2 } }
        layers { type: CONVOLUTION3D bottom: "x" top: "y2"
                 convolution_param { num_output: 5 kernel_size: 3 kernel_depth: 3 temporal_pad: 1 } }
    """
    assert top_shapes(text) == "[4, 3, 8, 7, 7] [2, 3, 5, 5, 5] [2, 5, 8, 7, 7]"
    assert_incremental(text)
