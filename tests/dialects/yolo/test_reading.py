import pytest

from shapelens.engine.snapshot import Snapshot
from shapelens.ide.hints import hints
from shapelens.ide.index import Index
from shapelens.repair.diagnose import diagnose
from tests.dialects.yolo.nets import DETECTOR, model
from tests.drawn import analyse, edited, shapes
from tests.ide.test_hover import said as hovered
from tests.incremental import assert_incremental

SCALES = "nc: 2\nscales:\n  l: [1, 1, 512]\n  s: [0.5, 0.5, 512]\n  n: [0.5, 0.25, 512]\n"
BRACKETED = "backbone:\n  [[-1, 1, Conv, &a [8, 3, 2]], # 0\n  ]\nhead: [\n  [-1, 1, Conv, *a],\n]\n"
DUMPED = "backbone:\n- - -1 # 0\n  - 1\n  - Conv\n  - &a\n    - 8\n    - 3\n    - 2\n"
DUMPED += "head:\n- - -1\n  - 1\n  - Conv\n  - *a\n"


def said(text, filename="", **options):
    found = diagnose(analyse(text, filename, **options))
    return [(one.severity, one.message) for one in found if one.severity in ("error", "warning")]


def test_the_example():
    assert said(DETECTOR) == []
    assert shapes(DETECTOR)["12"] == "float32[1, 7, 8000]"


def test_a_wrong_stride_is_mended():
    analysis = analyse(DETECTOR.replace("[256, 3, 2]] # 9", "[256, 3]] # 9"))
    (error,) = [found for found in diagnose(analysis) if found.severity == "error"]
    assert edited(analysis, error.fixes[0].edits) == DETECTOR


@pytest.mark.parametrize("module", ["ConvTranspose", "nn.ConvTranspose2d", "DWConvTranspose2d"])
@pytest.mark.parametrize("slip", ["[8, 2, 1]", "[8, 4, 2]"])
def test_a_transposed_window_is_mended(module, slip):
    analysis = analyse(model("Conv, [8]", "Conv, [8, 3, 2]", f"{module}, {slip}", "[[-1, 0], 1, Concat, [1]]"))
    (error,) = diagnose(analysis)
    assert any("[8, 2, 2]" in edited(analysis, fix.edits) for fix in error.fixes)


@pytest.mark.parametrize("text", [BRACKETED, DUMPED, "\ufeff" + DUMPED.replace("\n", "\r\n")])
def test_layouts(text):
    assert (said(text), shapes(text)["1"]) == ([], "float32[1, 8, 160, 160]")


@pytest.mark.parametrize("row", ["[-1, 2, C2f, [25", "[-1, 2,", "[", "[-1, 2, 'C2"])
def test_a_half_typed_row_spoils_only_itself(row):
    text = DETECTOR.replace("[-1, 2, C2f, [256]] # 8", row)
    assert [severity for severity, _ in said(text)] == ["error"]
    assert (shapes(text)["7"], shapes(text)["9"]) == ("float32[1, 192, 80, 80]", "?[?, 64, ?, ?]")


@pytest.mark.parametrize(
    ("filename", "scale", "channels"), [("a.yaml", None, 16), ("yolo11s-a.yaml", None, 32), ("yolo11s.yaml", "l", 64)]
)
def test_choosing_a_scale(filename, scale, channels):
    assert shapes(DETECTOR, filename, scale=scale)["0"] == f"float32[1, {channels}, 320, 320]"


def test_a_scale_that_the_file_lacks():
    assert said(DETECTOR, scale="x") == [("error", "The scale is x, but 'scales' has only n, s or l")]


def test_a_fault_at_another_scale():
    text = model("Conv, [64]", "nn.Conv2d, [64, 64, 1]", top=SCALES)
    fault = "nn.Conv2d needs 64 input channels, as written, but '0' has 32"
    assert said(text) == [("warning", f"At scale s: {fault}; it fails at n too")]
    assert (said(text, scale="l"), said(text, scale="s")) == ([], [("error", fault)])


def test_a_fault_at_another_scale_gets_the_fixes_that_hold_at_all():
    analysis = analyse(model("Conv, [64]", "Conv, [64, 3, 1, None, 64]", top=SCALES))
    (warning,) = diagnose(analysis)
    assert warning.fixes
    for fix in warning.fixes:
        assert (said(edited(analysis, fix.edits)), fix.safe) == ([], False)
    (warning,) = diagnose(analyse(model("Conv, [64]", "nn.Conv2d, [64, 64, 1]", top=SCALES)))
    assert not warning.fixes


def test_a_repconv_written_as_in_yolov7():
    text = model("Conv, [64]", "RepConv, [256, 3, 1]")
    assert (said(text), shapes(text)["1"]) == ([], shapes(text.replace("RepConv", "Wave"))["1"])
    assert [severity for severity, _ in said(text.replace("256, 3, 1", "64, 64, 1"))] == ["error"]


def test_a_fix_that_breaks_another_scale_is_not_safe():
    (error,) = diagnose(analyse(model("Conv, [64]", "nn.Conv2d, [64, 64, 1]", top=SCALES), scale="s"))
    assert error.fixes
    assert not any(fix.safe for fix in error.fixes)


def test_what_follows_from_an_assumption_is_a_warning():
    text = DETECTOR.replace("4, C2f,", "4, C2f_Faster,")
    analysis = analyse(text)
    assert (said(text), shapes(text)) == ([], shapes(DETECTOR))
    assert [listed.id for listed in Snapshot(analysis).tensors() if not listed.assumed] == ["image", "0", "1", "2"]
    assert [hint.label.endswith("assumed") for hint in hints(Index(analysis), (0, len(text)))][2:4] == [False, True]
    ((severity, message),) = said(text.replace("[256, 3, 2]] # 9", "[256, 3, 1]]"))
    assert (severity, "C2f_Faster is assumed" in message) == ("warning", True)
    assert [severity for severity, _ in said(text.replace("[256, 3, 2]] # 9", "[256, 3, 0]]"))] == ["error"]


def test_wiring_is_checked_past_a_custom_module():
    text = DETECTOR.replace("SPPF", "ECA")
    assert said(text) == []
    assert [severity for severity, _ in said(text.replace("[8, 11]", "[8, 11, 14]"))] == ["error"]


def test_a_rule_by_likeness():
    text = model("Wave, [16, 3, 2, 1, 1, 1, True, haar]")
    assert shapes(text, operators=(("Wave", '{"like": "Conv"}'),))["0"] == "float32[1, 16, 320, 320]"


def test_a_whole_backbone_counts_as_five_rows():
    text = model("fasternet, []", "Conv, [8]", "nn.Upsample, [None, 2]", "[[6, 3], 1, Concat, [1]]")
    assert (said(text), shapes(text)["7"]) == ([], "float32[1, ?, 40, 40]")


def test_lists_of_tensors():
    rows = "Conv, [8, 3, 2]", "CBLinear, [[8, 16]]"
    assert shapes(model(*rows, "Index, [16, 1]"))["2"] == "float32[1, 16, 320, 320]"
    assert said(model(*rows, "[[1, 0], 1, CBFuse, [[0]]]")) == []
    assert "equal channels" in said(model(*rows, "[[1, 0], 1, CBFuse, [[1]]]"))[0][1]
    assert said(model(*rows, "[[1, 0], 1, CBFuse, [[1]]]", top="width_multiple: 0.5\n")) == []


def test_rows_that_need_no_reader_or_have_no_rule():
    assert said(model("TorchVision, [8, resnet18]", "[[0], 1, ImagePoolingAttn, [16]]", "[0, 1, Conv, [8]]")) == []


def test_masks_from_a_pyramid():
    text = model("Conv, [8, 3, 2]", *["Conv, [8, 3, 2]"] * 2, "[[0, 1, 2], 1, YOLOESegment26, [nc, 8, 16, 512, True]]")
    assert shapes(text)["3"] == "float32[1, 14, 134400]"
    assert "2 times the height" in said(text.replace("[0, 1, 2]", "[0, 2, 1]"))[0][1]


def test_other_yaml_is_left_alone():
    assert diagnose(analyse("input_shape: [1, 3]\nbackbone:\n  - resnet\nhead:\n  - linear\n", "train.yaml")) == []


def test_anchors_that_ultralytics_ignores():
    assert said(model("Conv, [8]", "[[0], 1, Detect, [nc]]", top="nc: 2\nanchors: 3\n")) == []


def test_an_argument_shows_its_meaning_and_scaled_value():
    assert "256 is 64 at scale n" in hovered(DETECTOR, "C2f, [2|56, True")
    assert "The step between windows" in hovered(DETECTOR, "[64, 3, |2]")


@pytest.mark.parametrize("text", [DETECTOR.replace("4, C2f,", "4, C2f_Faster,"), BRACKETED, DUMPED])
def test_incremental(text):
    assert_incremental(text, "net.yaml", steps=60)
