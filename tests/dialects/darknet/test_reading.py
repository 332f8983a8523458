"""Text as Darknet reads it, and what is said where that is not how it looks."""

import pytest

from shapelens.dialects.detect import classify
from shapelens.repair.diagnose import diagnose
from tests.commands import run
from tests.dialects.darknet.nets import BROKEN, DETECTOR, cfg
from tests.drawn import analyse, edited, errors, shapes, total_cost
from tests.incremental import assert_incremental

HEAD = cfg("convolutional filters=8") + "\n"


def said(text):
    return [found for found in diagnose(analyse(text)) if found.severity != "hint"]


def test_the_example():
    assert said(DETECTOR) == []
    assert shapes(DETECTOR)["10"] == "float32[1, 96, 32, 32]"
    assert shapes(DETECTOR, inputs=["image=1,3,64,96"])["11"] == "float32[1, 255, 8, 12]"


def test_blanks_and_comments_mean_nothing():
    text = HEAD + " [ conv ]\n\tfil ters = 010 # was 16\n;stride=2\nsize=3.0\nactivation = leaky\n"
    assert said(text) == []
    assert shapes(text)["1"] == "float32[1, 10, 10, 8]"


@pytest.mark.parametrize(
    ("lines", "words", "dims", "mended"),
    [
        ("[conv]\nstrde=2", "stride keeps its default of 1", "1, 12, 10", "[conv]\nstride=2"),
        ("[conv]\nFilters=4", "did you mean 'filters'", "1, 12, 10", "[conv]\nfilters=4"),
        ("[conv]\nstride: 2", "not key=value", "1, 12, 10", "[conv]\nstride=2"),
        ("[conv]\nstride=", "not key=value", "1, 12, 10", None),
        ("[conv]\nfilters=3*(2+5)", "reads '3*(2+5)' as 3", "3, 12, 10", None),
        ("[conv]\nfilters=4\n#[conv]\nfilters=6", "only the first 'filters'", "4, 12, 10", None),
        ("[conv]\nactivation=leeky", "takes relu", "1, 12, 10", "[conv]\nactivation=leaky"),
        ("[conv]\nactivation=mish # new", "part of the activation", "1, 12, 10", "[conv]\nactivation=mish\n# new"),
        ("[conv]\nactivation=silu\n[conv]\nactivation=silu", "Only a fork", "1, 12, 10", None),
        ("[conv]\nfilters=6\ngroups=3", "divide into 3 groups", "6, 12, 10", None),
        ("[maxpool]\nsize=3\npad=0", "does not read 'pad'", "8, 12, 10", None),
        ("[route]\nlayers=-1 # a, b", "also names 0", "16, 12, 10", "[route]\nlayers=-1\n# a, b"),
        ("[route]\nlayers=-1,", "as -1,0", "16, 12, 10", "[route]\nlayers=-1"),
        ("[route]\nlayers=-1 -1", "as -1", "8, 12, 10", None),
    ],
)
def test_a_slip_is_a_warning_and_the_shape_is_darknets(lines, words, dims, mended):
    analysis = analyse(HEAD + lines)
    (found,) = (found for found in diagnose(analysis) if found.severity != "hint")
    assert found.severity == "warning"
    assert words in found.message
    assert shapes(HEAD + lines)["1"] == f"float32[1, {dims}]"
    assert [edited(analysis, fix.edits) for fix in found.fixes] == ([HEAD + mended] if mended else [])


def test_a_comment_after_mask_may_have_commas():
    assert said(cfg("conv filters=14") + "[yolo]\nclasses=2\nmask=0,1 # small, medium, large\n") == []


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (HEAD + "[conv] # second\n", "nothing may follow"),
        (HEAD + "[conv\n", "lacks its ']'"),
        (HEAD + "[net]\n", "only once"),
        ("[convolutional]\n" + HEAD, "as the first section"),
        ("batch=1\n" + HEAD, "before any key"),
        (HEAD.replace("width=10\n", ""), "needs the key 'width'"),
    ],
)
def test_text_that_darknet_refuses(text, words):
    (found,) = errors(analyse(text))
    assert words in found.message


def test_an_index_names_a_layer_before_its_blur():
    found = shapes(cfg("conv filters=4 stride=2 antialiasing=1", "dropout", "route layers=0"))
    assert (found["1"], found["2"]) == ("float32[1, 4, 6, 5]", "float32[1, 4, 12, 10]")


def test_a_vector_as_input():
    assert shapes(cfg("connected output=3", size="inputs=9"))["image"] == "float32[1, 9]"


def test_wiring_is_checked_past_a_forks_section():
    text = cfg("conv filters=8", "channel_shuffle groups=2", "yolo", "route layers=-9")
    assert [(found.severity, found.code) for found in said(text)] == [
        ("information", "unknown-operator"),
        ("error", "undefined-name"),
    ]


@pytest.mark.parametrize(
    ("section", "severity", "meant"),
    [
        ("[maxpol]\nsize=2", "error", "maxpool"),
        ("[convolutoinal]\nfilters=2", "error", "convolutional"),
        ("[maxpol]\ndegree=2", "warning", "maxpool"),
        ("[mixpool]\nsize=2", "warning", "maxpool"),
        ("[dconvolutional]", "warning", "convolutional"),
    ],
)
def test_a_misspelt_section_is_an_error_unless_it_may_be_a_forks(section, severity, meant):
    (found,) = said(HEAD + section)
    assert (found.severity, found.replacement) == (severity, meant)


@pytest.mark.parametrize("sections", [("conv filters=8 expand=3", "yolo"), ("conv filters=8", "yolo landmarks=5")])
def test_nothing_that_rests_on_a_forks_key_is_an_error(sections):
    assert {found.severity for found in said(cfg(*sections))} == {"warning"}


def test_parameters_are_what_a_weights_file_holds():
    layers = "conv filters=4 size=3 batch_normalize=1", "conv filters=4", "conv filters=4 share_index=-1"
    cost = total_cost(analyse(cfg(*layers, "connected output=2")))
    assert cost.parameters == (4 * 27 + 4 * 4) + (16 + 4) + (2 * 320 + 2)
    assert cost.multiply_adds == 320 * 27 + 2 * 320 * 4 + 2 * 320


FOREIGN = ["[metadata]\nname = x\n", "[net]\nwidth=3\n[route]\nvia=a\n[region]\n", "[network]\n[local]\nip=1\n", ""]


@pytest.mark.parametrize("text", FOREIGN)
def test_other_cfg_files_are_passed_over(tmp_path, text):
    assert classify(text, "a.cfg")[0] is None
    assert diagnose(analyse(text, "a.cfg")) == []
    (tmp_path / "other.cfg").write_text(text)
    (tmp_path / "net.cfg").write_text(DETECTOR)
    assert [found["dialect"] for found in run("check", "--format", "json", str(tmp_path)).files] == ["darknet"]


@pytest.mark.parametrize("text", [DETECTOR, BROKEN.replace("[maxpool]", "# 1\n[conv]\nshare_index=0")])
def test_incremental(text):
    assert_incremental(text, "net.cfg")


@pytest.mark.parametrize("sections", [("conv",), ("conv size=3", "max", "avg", "soft"), ("max size=2",), ("avg",)])
def test_short_names_alone_tell_a_network(sections):
    assert classify(cfg(*sections), "a.cfg")[0] == ("darknet", "cfg")
    assert classify(cfg(*sections, size="host=a width=3"), "a.cfg")[0] is None
