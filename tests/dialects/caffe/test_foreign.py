"""Names that we do not know, which may be a fork's."""

import pytest

import shapelens
from tests.dialects.caffe.nets import net, refusal, said
from tests.drawn import shapes
from tests.incremental import assert_incremental

IMAGE = (1, 4, 8, 8)
SUM = 'layer { name: "sum" type: "Eltwise" bottom: "x0" bottom: "y0" top: "sum" }\n'
CONVOLUTION = "convolution_param { num_output: 4 kernel_size: 3 %s }"


@pytest.mark.parametrize(
    ("op", "settings", "top"),
    [
        ("Convolution", CONVOLUTION % "pad_x: 1", "[...]"),
        ("Convolution", CONVOLUTION % "pad_type: REFLECT", "[...]"),
        ("Convolution", CONVOLUTION % "" + " keeps_size: true", "[...]"),
        ("Convolution", CONVOLUTION % "pad: 1 weight_filler { gain: 2 }", "[1, 4, 8, 8]"),
        ("Pooling", "pooling_param { kernel_size: 1 pool: MEDIAN }", "[1, 4, 8, 8]"),
        ("Pooling", "pooling_param { kernel_size: 1 pool: MAXI }", "[1, 4, 8, 8]"),
        ("Pooling", "pooling_param { kernel_size: 3 round_mode: HALF }", "[...]"),
        ("Reshape", "reshape_param { like_input: true }", "[...]"),
        ("Reshape", "reshape_param { shape { dims: 4 } }", "[...]"),
        ("Upsample", "upsample_param { scale: 2 down_first: true }", "[...]"),
        ("ReLU", "relu_param { ceiling: 6 }", "[1, 4, 8, 8]"),
        ("Scale", "scale_param { axis: 7 wraps: true }", "[1, 4, 8, 8]"),
    ],
)
def test_no_error_and_no_safe_fix_rests_on_ignoring_it(op, settings, top):
    text = net(op, settings, IMAGE) + SUM
    (diagnostic,) = shapelens.analyze(text=text, dialect="caffe").diagnostics
    assert diagnostic.severity == "warning"
    assert not any(fix.safe for fix in diagnostic.fixes)
    assert shapes(text)["y0"] == "float32" + top


@pytest.mark.parametrize("value", ["max", "AVG"])
def test_one_of_caffes_values_in_other_letters_is_an_error(value):
    assert "did you mean" in refusal(net("Pooling", f"pooling_param {{ kernel_size: 1 pool: {value} }}", IMAGE))


@pytest.mark.parametrize(
    "text",
    [
        net("Data", "include { phase: TEST }") + net("Data", "include { phase: DEPLOY }"),
        'input: "x" input_size: 4 layer { type: "ReLU" bottom: "x" top: "y" }',
    ],
)
def test_it_breaks_no_wiring(text):
    assert [diagnostic.severity for diagnostic in said(text)] == ["warning"]


def test_a_name_is_reported_once_and_a_typo_keeps_its_fix():
    pool = 'layer { type: "Pooling" bottom: "x0" top: "p%d" pooling_param { kernel_size: 2 strides: 2 } }\n'
    text = net("ReLU", "", IMAGE) + pool % 1 + pool % 2 + pool % 3
    (diagnostic,) = shapelens.analyze(text=text, dialect="caffe").diagnostics
    assert diagnostic.start.line == 3
    assert diagnostic.message.endswith("'strides'; did you mean 'stride'? (the first of 3 places)")
    assert [(fix.title, fix.safe) for fix in diagnostic.fixes] == [("Change to 'stride'", False)]
    assert_incremental(text)


def test_a_fix_keeps_to_the_pads_for_each_side():
    text = net("Convolution", CONVOLUTION % "pad_t: 1 pad_b: 1 pad_l: 0 pad_r: 0", IMAGE) + SUM
    (diagnostic,) = shapelens.analyze(text=text, dialect="caffe").diagnostics
    assert "pad_l: 1, pad_r: 1" in diagnostic.fixes[0].title


def test_a_rule_of_the_users_reads_the_block_of_a_known_forks_layer(tmp_path):
    config = tmp_path / "shapelens.yaml"
    config.write_text("operators: {Convolution3D: {like: Convolution}}")
    text = net("Convolution3D", "convolution3d_param { num_output: 5 kernel_size: 3 }", (1, 2, 8, 8, 8))
    assert shapelens.analyze(text=text, dialect="caffe", config=config).tensor("y0").shape == (1, 5, 6, 6, 6)
