import shutil
from pathlib import Path

import pytest

import shapelens
from tests.commands import run, write
from tests.dialects.triton.support import CLEANER, CONFIG, ENSEMBLE, REPOSITORY, found, mended, said

EXAMPLE = Path(__file__).parents[3] / "examples" / "triton"


@pytest.fixture(autouse=True)
def repository(folder):
    write(REPOSITORY)


def test_steps_are_nodes_with_shapes():
    result = shapelens.analyze("all/config.pbtxt")
    assert result.diagnostics == ()
    assert (result.tensor("middle").node, str(result.tensor("middle"))) == ("cleaner", "float32[batch, 4]")


@pytest.mark.parametrize(
    ("right", "wrong", "code"),
    [
        ("dims: [4]", "dims: [5]", "ensemble-mismatch"),
        ("TYPE_FP32 dims: [ 4", "TYPE_INT8 dims: [ 4", "ensemble-mismatch"),
        ("size: 8", "size: 16", "ensemble-mismatch"),
        ("    model_version: -1\n", "", "ensemble-mismatch"),
        ("version: -1", "version: 2", "ensemble-mismatch"),
        ('key: "x"', 'key: "X"', "ensemble-mismatch"),
        ('key: "y" value: "middle"', 'key: "middle" value: "y"', "ensemble-mismatch"),
        ("'x' value: \"middle", "'x' value: \"midle", "undefined-name"),
        ('"cleaner"', '"claener"', "missing-file"),
        ("platform", "backend", "invalid-config"),
        ("size: 8\n", "size: 8\ninstance_group { count: 2 }\n", "invalid-config"),
        ("size: 8\n", 'size: 8\ninput { name: "spare" data_type: TYPE_BOOL dims: 1 }\n', "invalid-config"),
    ],
)
def test_a_slip_is_one_error_and_its_fix_undoes_it(right, wrong, code):
    write({"all/config.pbtxt": ENSEMBLE.replace(right, wrong)})
    assert said("all") == [f"error {code}"]
    assert mended("all") == ENSEMBLE


def test_what_the_members_require_and_cost_is_unknown():
    assert run("sizes", "all/config.pbtxt", "--format", "json").files[0]["complete"] is False
    total = run("summary", "all/config.pbtxt", "--format", "json").files[0]["total"]
    assert (total["parameters"], total["multiply_adds"]) == (None, None)


def test_two_members_disagree():
    write({"cleaner/config.pbtxt": CLEANER.replace("[4]", "[2, 2]")})
    [fault] = found("all")
    assert fault["message"] == (
        "'middle' is [-1, 2, 2] as the output 'y' of 'cleaner', but [-1, 4] as the input 'x' of 'm'"
    )


@pytest.mark.parametrize("dims", ["4", "-1, 4"])
def test_dims_may_agree_with_or_without_the_batch(dims):
    write({"all/config.pbtxt": ENSEMBLE.replace(": 8", ": 0").replace("[4]", f"[{dims}]")})
    assert said("all") == []


def test_a_members_own_mistake_is_not_copied():
    write({"m/config.pbtxt": CONFIG.replace("[4]", "[5]")})
    assert [(one["severity"], one["fixes"]) for one in found("all")] == [("warning", [])]


def test_a_member_without_a_config_is_completed_from_its_model():
    Path("m/config.pbtxt").unlink()
    assert "but its member 'm' only of 4" in found("all")[0]["message"]


def test_an_absent_member_is_unknown():
    shutil.rmtree("cleaner")
    assert said("all") == ["information not-checked"]


def test_a_ring_of_ensembles():
    write({"cleaner/config.pbtxt": ENSEMBLE.replace('"cleaner"', '"all"')})
    assert [one["message"] for one in found("all")] == ["An ensemble cannot contain itself: all -> cleaner -> all"]


def test_the_example():
    assert [file["diagnostics"] for file in run("check", str(EXAMPLE / "sound"), "--format", "json").files] == [[]] * 5
    assert said(EXAMPLE / "broken" / "digits") == ["error model-mismatch"]
