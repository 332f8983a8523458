"""Scales, assumed shapes and other programs' files, as the commands and the API give them."""

import pytest

import shapelens
from tests.commands import GOOD, run, write
from tests.dialects.yolo.nets import DETECTOR, model

CUSTOM = DETECTOR.replace("4, C2f,", "4, C2f_Faster,")
FOREIGN = {"ci.yaml": "on: [push\njobs: {\n", "setup.cfg": "[metadata]\nname = it's\n", "EMPTY.YML": ""}


def tensors(*args):
    return {tensor["id"]: tensor for tensor in run("shapes", "--format", "json", *args).files[0]["tensors"]}


def test_only_assumed_shapes_are_marked():
    write({"net.yaml": CUSTOM})
    found = tensors("net.yaml")
    assert [name for name, tensor in found.items() if "assumed" not in tensor] == ["image", "0", "1", "2"]
    assert found["3"]["assumed"] is True
    result = shapelens.analyze("net.yaml")
    assert (result.tensor("2").assumed, result.tensor("3").assumed, result.complete) == (False, True, False)


@pytest.mark.parametrize(
    ("config", "flags", "channels"),
    [
        ("", (), 32),
        ("scale: l", (), 64),
        ("scale: l\noverrides: [{files: 'yolo*', scale: n}]", (), 16),
        ("scale: l\noverrides: [{files: other.yaml, scale: n}]", (), 64),
        ("scale: l", ("--scale", "n"), 16),
    ],
)
def test_the_flag_wins_over_the_configuration_and_that_over_the_name(config, flags, channels):
    write({"yolo11s.yaml": DETECTOR, "shapelens.yaml": config})
    assert tensors("yolo11s.yaml", *flags)["0"]["shape"] == [1, channels, 320, 320]
    assert shapelens.analyze("yolo11s.yaml", scale=flags[1] if flags else None).tensor("0").shape[1] == channels


def test_a_wrong_scale():
    write({"net.yaml": DETECTOR})
    absent = run("check", "net.yaml", "--scale", "x")
    assert (absent.status, "'scales' has only n, s or l" in absent.out) == (1, True)
    assert run("check", "net.yaml", "--scale", "n, s").status == 2
    write({"shapelens.yaml": "scale: [n]\n"})
    wrong = run("check", "net.yaml")
    assert (wrong.status, "shapelens.yaml:1:8" in wrong.err) == (2, True)


def test_sizes_follow_from_the_joins():
    rows = "Conv, [8]", "Conv, [8, 3, 2]", "nn.Upsample, [None, 2]", "[[-1, 0], 1, Concat, [1]]"
    write({"net.yaml": model(*rows), "custom.yaml": model(*rows).replace("Conv, [8]", "C2f_Faster, [16]")})
    assert "height must be even ('3', line 6)\n  width must be even" in run("sizes", "net.yaml").out
    past_an_assumption = run("sizes", "custom.yaml").out
    assert "No requirement was found" in past_an_assumption
    assert "Verified" not in past_an_assumption


@pytest.mark.parametrize("name", FOREIGN)
def test_a_foreign_file_is_said_to_be_unchecked(name):
    write({**FOREIGN, "net.prototxt": GOOD})
    note = f"No YOLO model or Darknet network, so not checked: {name}.\n"
    assert run("check", "--strict", name) == (0, note, "")
    both = run("check", name, "net.prototxt").out
    assert both == f"Checked 1 file: nothing wrong in what could be checked.\n{note}"
    assert run("check", "--format", "json", name).files == [
        {"path": name, "dialect": None, "diagnostics": [], "skipped": True}
    ]
    assert "<skipped " in run("check", "--format", "junit", name).out
    assert not shapelens.analyze(name).complete
