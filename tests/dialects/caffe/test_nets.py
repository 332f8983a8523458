"""What holds of a net as a whole: wiring, phases, old spellings and forks."""

from pathlib import Path

import pytest

from shapelens.engine.listing import tensors
from tests.dialects.caffe.nets import net, refusal, said, source
from tests.drawn import analyse, check, shapes
from tests.incremental import assert_incremental

EXAMPLES = Path(__file__).parents[3] / "examples" / "caffe"
X = source("x", (1, 3, 8, 8))
OLD = """
input: "data"
input_dim: 1 input_dim: 3 input_dim: 8 input_dim: 8
layers { name: "a" type: CONVOLUTION bottom: "data" top: "a" blobs_lr: 1 blobs_lr: 2 param: "w"
         convolution_param { num_output: 4 kernel_size: 3 } }
layers { name: "r" type: 18 bottom: "a" top: "a" }
layers { layer { name: "p" type: "padding" pad: 1 } bottom: "a" top: "p" }
layers { layer { name: "b" type: "conv" num_output: 2 kernelsize: 3 stride: 2 } bottom: "p" top: "b" }
"""
PHASED = """
state { stage: "wide" }
layer { name: "a" type: "Input" top: "x" input_param { shape { dim: 1 } } include { phase: TRAIN } }
layer { name: "b" type: "Input" top: "x" input_param { shape { dim: 2 } } include { phase: TEST stage: "wide" } }
layer { name: "c" type: "Input" top: "x" input_param { shape { dim: 3 } } exclude { stage: "wide" } }
layer { name: "r" type: "ReLU" bottom: "x" top: "r" }
"""


def test_each_version_of_a_blob_has_an_id():
    listed = [(tensor.id, tensor.name, tensor.tensor.shape) for tensor in tensors(analyse(OLD))]
    assert listed[:3] == [("data:0", "data", (1, 3, 8, 8)), ("a:0", "a", (1, 4, 6, 6)), ("r:0", "a", (1, 4, 6, 6))]


def test_old_spellings():
    assert not said(OLD)
    assert shapes(OLD)["b"] == "float32[1, 2, 3, 3]"
    assert "has both" in refusal(OLD + 'layer { type: "ReLU" bottom: "b" top: "c" }')


def test_inputs_take_their_shapes_in_order_wherever_they_stand():
    text = """
        layer { type: "ReLU" bottom: "b" top: "r" }
        input: ["a", "b"] input_shape { dim: 1 } input_shape { dim: [2, 3] }
    """
    assert shapes(text) == {"a": "float32[1]", "b": "float32[2, 3]", "r": "float32[2, 3]"}


def test_an_input_without_a_shape_is_no_blob():
    text = 'input: "x"\nlayer { type: "ReLU" bottom: "x" top: "r" }'
    assert "no input_shape or input_dim" in refusal(text)
    assert not said(text, inputs=["x=1,3"])
    assert not said('input: "x"\n' + X)
    assert "already written" in refusal('input: "x" input_shape { dim: 1 }\n' + X)
    assert "four input_dim" in refusal('input: "x" input_dim: [1, 3]')


def test_working_in_place():
    check("""
        layer { name: "in" type: "Input" top: "x" top: "y" input_param { shape { dim: [1, 3] } } }
        layer { name: "a" type: "Eltwise" bottom: "x" bottom: "y" top: "x" }
        layer { name: "b" type: "ReLU" bottom: "y" top: "y" }
                                                 # ^^^^^^^^ error: duplicate-name
        layer { name: "c" type: "Eltwise" bottom: "x" bottom: "y" top: "y" }
                                                                # ^^^^^^^^ error: duplicate-name
        layer { name: "d" type: "Flatten" bottom: "y" top: "y" }
                                                    # ^^^^^^^^ error: invalid-graph
    """)


def test_a_misspelt_bottom_in_place_is_one_mistake():
    text = source("conv", (1,)) + 'layer { type: "ReLU" bottom: "cnov" top: "conv" }'
    assert refusal(text).endswith("did you mean 'conv'?")


def test_shared_weights():
    def siamese(width, mode):
        return X + "".join(
            f'layer {{ name: "{name}" type: "InnerProduct" bottom: "x" top: "{name}" param {{ name: "w" {mode} }} '
            f"inner_product_param {{ num_output: {rest} }} }}\n"
            for name, rest in (("a", 2), ("b", width))
        )

    assert not said(siamese(2, ""))
    assert "[2, 192] in 'a' and [3, 192] here" in refusal(siamese(3, ""))
    assert not said(siamese("2 transpose: true", "share_mode: PERMISSIVE"))
    assert "one shape" in refusal(siamese("2 transpose: true", ""))


def test_phases_and_stages():
    assert shapes(PHASED)["r"] == "float32[2]"
    assert shapes(PHASED, phase="train")["r"] == "float32[1]"
    assert shapes(PHASED.replace('state { stage: "wide" }', ""))["r"] == "float32[3]"
    assert "only with --phase train" in refusal(PHASED.replace("phase: TEST", "min_level: 1"))


def test_misspellings_are_warnings_with_a_replacement():
    found = check("""
        layer { name: "in" type: "Input" top: "x" input_param { shape { dim: [1, 3, 8, 8] } } }
        layer { type: "Pooling" bottom: "x" top: "p" pooling_param { kernel_size: 2 strides: 2 } }
                                                                                  # ^^^^^^^ warning: unknown-field
        layer { type: "PReLU" bottom: "p" top: "p" prelu_param { filler { type: "xaiver" } } }
                                                                               # ^^^^^^ warning: invalid-attribute
        layer { type: "INNER_PRODUCT" bottom: "p" top: "q" }
                     # ^^^^^^^^^^^^^ warning: unknown-operator
    """)
    assert [diagnostic.replacement for diagnostic in found] == ["stride", "xavier", "InnerProduct"]


def test_an_unknown_layer_is_said_once():
    text = net("Warp", "warp_param { size: 3 }", (1, 3)) + 'layer { type: "LRN" bottom: "y0" top: "z" }'
    assert [(d.severity, d.code) for d in said(text)] == [("information", "unknown-operator")]


@pytest.mark.parametrize(("setting", "severity"), [("hole: 2", "warning"), ("pad: -1", "error")])
def test_a_setting_that_cannot_be_read_leaves_the_top_unknown(setting, severity):
    text = net("Convolution", f"convolution_param {{ num_output: 2 kernel_size: 3 {setting} }}", (1, 3, 8, 8))
    assert [diagnostic.severity for diagnostic in said(text)] == [severity]
    assert shapes(text)["y0"].endswith("[...]")


def test_examples():
    assert not said((EXAMPLES / "resnet.prototxt").read_text())
    assert "'down1' has 64 and 'up1' has 60" in refusal((EXAMPLES / "unet-broken.prototxt").read_text())


@pytest.mark.parametrize("text", [OLD, PHASED, (EXAMPLES / "unet-broken.prototxt").read_text()], ids=range(3))
def test_incremental(text):
    assert_incremental(text)
