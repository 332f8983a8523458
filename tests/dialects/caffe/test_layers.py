import pytest

from shapelens.dialects.caffe.catalog import TYPES
from shapelens.dialects.caffe.ops import op as rules
from shapelens.dialects.caffe.schema import SCHEMA
from tests.dialects.caffe.nets import net, refusal, said, top_shapes

IMAGE = (2, 4, 9, 9)
PRIORS = (1, 2, 40)
SEQUENCE, CONT, STATE = (5, 2, 3), (5, 2), (1, 2, 7)


@pytest.mark.parametrize(
    ("op", "settings", "bottoms", "expected"),
    [
        ("InnerProduct", "inner_product_param { num_output: 5 axis: 2 }", [IMAGE], "[2, 4, 5]"),
        ("Embed", "embed_param { num_output: 5 input_dim: 9 }", [(2, 3)], "[2, 3, 5]"),
        ("Scale", "scale_param { axis: 0 }", [IMAGE, (2, 4)], "[2, 4, 9, 9]"),
        ("Bias", "bias_param { axis: 9 }", [IMAGE, ()], "[2, 4, 9, 9]"),
        ("MVN", "", [(2, 4)], "[2, 4, 1, 1]"),
        ("LSTM", "recurrent_param { num_output: 7 }", [SEQUENCE, CONT], "[5, 2, 7]"),
        ("RNN", "recurrent_param { num_output: 7 expose_hidden: t }", [SEQUENCE, CONT, STATE], "[5, 2, 7] [1, 2, 7]"),
        ("Concat", "concat_param { concat_dim: 0 }", [IMAGE, IMAGE], "[4, 4, 9, 9]"),
        ("Slice", "slice_param { slice_point: 1 }", [IMAGE], "[2, 1, 9, 9] [2, 3, 9, 9]"),
        ("Slice", "", [IMAGE], "[2, 2, 9, 9] [2, 2, 9, 9]"),
        ("Crop", "crop_param { offset: 2 }", [IMAGE, (1, 1, 7, 6)], "[2, 4, 7, 6]"),
        ("Filter", "", [IMAGE, (2, 1)], "[?, 4, 9, 9]"),
        ("BatchReindex", "", [IMAGE, (7,)], "[7, 4, 9, 9]"),
        ("Flatten", "flatten_param { axis: 2 end_axis: 1 }", [IMAGE], "[2, 4, 1, 9, 9]"),
        ("Reshape", "reshape_param { shape { dim: [0, -1, 3] } }", [IMAGE], "[2, 108, 3]"),
        ("Reshape", "reshape_param { shape { dim: [2, -1] } axis: 1 num_axes: 1 }", [IMAGE], "[2, 2, 2, 9, 9]"),
        ("Reshape", "reshape_param { shape { dim: 1 } axis: -1 }", [IMAGE], "[2, 4, 9, 9, 1]"),
        ("Tile", "tile_param { tiles: 3 }", [IMAGE], "[2, 12, 9, 9]"),
        ("Reduction", "reduction_param { axis: -2 }", [IMAGE], "[2, 4]"),
        ("ArgMax", "argmax_param { top_k: 3 out_max_val: true }", [IMAGE], "[2, 2, 3, 1]"),
        ("ArgMax", "argmax_param { axis: 1 }", [IMAGE], "[2, 1, 9, 9]"),
        ("SoftmaxWithLoss", "", [IMAGE, (2, 81)], "[]"),
        ("Accuracy", "", [(6, 5), (3, 2)], "[] [5]"),
        ("Permute", "permute_param { order: [0, 2] }", [IMAGE], "[2, 9, 4, 9]"),
        ("PriorBox", "prior_box_param { min_size: 3 max_size: 6 aspect_ratio: [2, .5] }", [IMAGE] * 2, "[1, 2, 1296]"),
        ("DetectionOutput", "detection_output_param { num_classes: 3 }", [(2, 40), (2, 30), PRIORS], "[1, 1, ?, 7]"),
        ("ROIPooling", "roi_pooling_param { pooled_h: 3 pooled_w: 2 }", [IMAGE, (6, 5)], "[6, 4, 3, 2]"),
        ("PSROIPooling", "psroi_pooling_param { output_dim: 1 group_size: 2 }", [IMAGE, (6, 5)], "[6, 1, 2, 2]"),
        ("Axpy", "", [(2, 4, 1, 1), IMAGE, IMAGE], "[2, 4, 9, 9]"),
        ("Interp", "interp_param { shrink_factor: 4 zoom_factor: 2 }", [IMAGE], "[2, 4, 5, 5]"),
        ("Upsample", "upsample_param { pad_out_w: true }", [IMAGE, IMAGE], "[2, 4, 18, 17]"),
        ("Upsample", "upsample_param { scale: 3 }", [IMAGE], "[2, 4, 27, 27]"),
        ("Reorg", "reorg_param { stride: 3 }", [IMAGE], "[2, 36, 3, 3]"),
        ("MemoryData", "memory_data_param { batch_size: 2 channels: 1 height: 3 width: 4 }", [], "[2, 1, 3, 4] [2]"),
        (
            "DummyData",
            "dummy_data_param { num: [1, 2] channels: 3 height: 1 width: 1 }",
            [],
            "[1, 3, 1, 1] [2, 3, 1, 1]",
        ),
        ("Data", "data_param { batch_size: 8 } transform_param { crop_size: 5 }", [], "[8, y0_1, 5, 5] [8]"),
        ("ImageData", "image_data_param { new_height: 4 new_width: 6 is_color: false }", [], "[1, 1, 4, 6] [1]"),
    ],
)
def test_shapes(op, settings, bottoms, expected):
    assert top_shapes(net(op, settings, *bottoms, tops=expected.count("["))) == expected


@pytest.mark.parametrize(
    ("op", "settings", "bottoms", "words"),
    [
        ("ReLU", "", [IMAGE, IMAGE], "wrong-arity: ReLU needs 1 bottom, but has 2"),
        ("ReLU", "param { }", [IMAGE], "no more param entries than weight blobs (0)"),
        ("ReLU", "loss_weight: [1, 2]", [IMAGE], "as many loss_weight as tops"),
        ("Eltwise", "", [(2, 4), (2, 4, 1, 1)], "the counts agree and only trailing 1s differ"),
        ("Eltwise", "", [IMAGE, (2, 4, 1, 1)], "never broadcasts"),
        ("Eltwise", "eltwise_param { coeff: 1 }", [IMAGE, IMAGE], "a coeff for each"),
        ("Concat", "", [IMAGE, (2, 4, 8, 9)], "Concat needs equal heights, but 'x0' has 9 and 'x1' has 8"),
        ("Scale", "scale_param { axis: 0 }", [IMAGE, (2, 4, 1, 1)], "does not stretch a 1"),
        ("BatchNorm", "param { lr_mult: 1 }", [IMAGE], "lr_mult: 0"),
        ("InnerProduct", "inner_product_param { num_output: 5 }", [(2, 4, 0, 0)], "is empty"),
        ("LRN", "lrn_param { local_size: 4 }", [IMAGE], "an odd local_size"),
        ("Crop", "crop_param { offset: 3 }", [IMAGE, (1, 1, 7, 6)], "height 7 for 'x1' after an offset of 3"),
        ("Reshape", "reshape_param { shape { dim: [5, -1] } }", [IMAGE], "a multiple of 5"),
        ("SoftmaxWithLoss", "", [IMAGE, (2,)], "needs 162 labels"),
        ("EuclideanLoss", "", [(2, 4), (2, 5)], "4 targets a sample"),
        ("LSTM", "recurrent_param { num_output: 7 }", [SEQUENCE, (5, 3)], "shape-mismatch"),
        ("DetectionOutput", "detection_output_param { num_classes: 4 }", [(2, 40), (2, 30), PRIORS], "x 4 classes"),
        ("Input", "input_param { shape { dim: [65536, 32768] } }", [], "limit-exceeded"),
    ],
)
def test_refusals(op, settings, bottoms, words):
    assert words in refusal(net(op, settings, *bottoms))


def test_the_tables_agree():
    assert set(rules.names()) ^ set(TYPES) == {"Python", "padding"}
    assert all(SCHEMA.message(name).fields for name in SCHEMA.message_names())
    assert {kind.block for kind in TYPES.values()} - {""} <= set(SCHEMA.message("LayerParameter").fields)


@pytest.mark.parametrize("op", TYPES)
def test_no_rule_breaks_on_odd_bottoms(op):
    kind = TYPES[op]
    fields = SCHEMA.message("LayerParameter").inner(kind.block).fields.values()
    numbers = [field.name for field in fields if field.type.endswith("int32") and field.name[-2:] not in ("_h", "_w")]
    bottoms = kind.bottoms[0]
    for number in (None, 0, 1, 2**31 - 1):
        written = " ".join(f"{name}: {number}" for name in numbers if number is not None)
        settings = f"{kind.block} {{ {written} }}" if kind.block else ""
        for dims in ((), (3,), (1, 0, 2, 2), IMAGE, (2, 2, 2, 2, 2)):
            assert "internal-error" not in [d.code for d in said(net(op, settings, *[dims] * bottoms))]
        unknown = net(op, settings, *[()] * bottoms).replace('"Input"', '"Python"')
        assert "internal-error" not in [d.code for d in said(unknown)]
