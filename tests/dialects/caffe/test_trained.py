import tracemalloc
from pathlib import Path

import pytest

import shapelens
from shapelens.engine.analysis import Analysis
from shapelens.neighbours.disk import Disk
from shapelens.sources.caffemodel import read_caffemodel
from tests.commands import run, write
from tests.dialects.caffe.caffemodels import NET, caffemodel
from tests.sources.fields import field

UNPADDED = NET.replace("pad: 1", "pad: 0")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def said(text=NET, model=None, **options):
    write({"w.caffemodel": caffemodel() if model is None else model})
    return shapelens.analyze(text=text, weights="w.caffemodel", **options).diagnostics


def graded(*args):
    return [
        (found["severity"], found["code"]) for found in run("check", *args, "--format", "json").files[0]["diagnostics"]
    ]


@pytest.mark.parametrize(("version", "legacy"), [(2, False), (2, True), (1, False), (1, True), (0, True)])
def test_every_spelling_of_the_weights(version, legacy):
    assert not said(NET, caffemodel(version, legacy))
    assert [(found.code, found.node) for found in said(UNPADDED, caffemodel(version, legacy))] == [
        ("weights-mismatch", "fc")
    ]


@pytest.mark.parametrize(("dims", "legacy"), [((1, 1, 1, 8), False), ((1, 8, 1, 1), True)])
def test_only_an_old_blob_may_start_with_ones(dims, legacy):
    [found] = said(NET, caffemodel(legacy=legacy, scale=[dims]))
    assert found.message == f"'scale' needs its scale to be [8], but w.caffemodel has {list(dims)}"


def test_a_forks_layer_is_held_only_to_what_all_forks_share():
    text = NET.replace('"Scale"', '"BN"')
    assert not said(text, caffemodel(scale=[(1, 8, 1, 1)] * 4))
    assert [found.code for found in said(text, caffemodel(scale=[(9,)] * 4))] == ["weights-mismatch"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("pad: 1", "pad: 0"),
        ("num_output: 8", "num_output: 16"),
        ("num_output: 10", "num_output: 21"),
        ("kernel_size: 3", "kernel_size: 5"),
        ("[1, 3, 12, 12]", "[1, 1, 12, 12]"),
        ("[1, 3, 12, 12]", "[1, 3, 20, 20]"),
    ],
)
def test_one_change_is_one_error_and_its_fix_undoes_it(old, new):
    text = NET.replace(old, new)
    [found] = said(text)
    fix = found.fixes[0]
    assert (found.severity, fix.safe, "retraining" in fix.title) == ("error", False, False)
    assert shapelens.apply_fix(fix, text=text).text == NET


def test_it_is_traced_upstream():
    [found] = said(UNPADDED)
    assert "[10, 800], but w.caffemodel has [10, 1152]: 'conv' gives 8 x 10 x 10 features" in found.message
    assert (found.related[0].start.line, "12 -> 10" in found.related[0].message) == (4, True)


def test_a_given_size_is_blamed():
    [found] = said(inputs={"data": (1, 3, 14, 14)})
    assert "the nearest size that works is [1, 3, 12, 12]" in found.message


def test_the_number_of_blobs():
    [found] = said(NET.replace("num_output: 10", "num_output: 10 bias_term: false"))
    assert found.message == "'fc' needs 1 blob (weights), but w.caffemodel has 2 for it"


def test_a_layer_without_weights_under_its_name_is_a_hint():
    [found] = said(NET, caffemodel(fc=None))
    assert (found.code, found.severity, found.node) == ("untrained-layer", "hint", "fc")


def test_layers_that_are_alike_are_told_apart_by_name():
    twin = NET.splitlines()[-1].replace('"fc"', '"twin"')
    assert [found.node for found in said(NET + twin, caffemodel(twin=[(10, 7), (10,)]))] == ["twin"]


def test_a_rename_is_followed():
    write({"net.caffemodel": caffemodel()})
    analysis = Analysis(UNPADDED, "net.prototxt", files=Disk("net.prototxt")).settle()
    analysis.replace(UNPADDED.replace('name: "fc"', 'name: "fc_new"'))
    assert [finding.diagnostic.code for finding in analysis.settle().findings()] == ["untrained-layer"]


def test_weights_that_were_only_found_warn_and_are_never_fixed_for():
    write({"a/net.prototxt": UNPADDED, "a/net.caffemodel": caffemodel()})
    assert graded("a") == [("warning", "weights-mismatch")]
    assert shapelens.analyze("a/net.prototxt").diagnostics[0].fixes
    assert run("check", "a", "--fix").status == 0
    assert Path("a/net.prototxt").read_text() == UNPADDED
    assert graded("a", "--weights", "a/net.caffemodel") == [("error", "weights-mismatch")]


def test_the_fix_for_another_error_keeps_the_trained_shapes():
    text = UNPADDED + 'layer { name: "join" type: "Concat" bottom: "data" bottom: "conv" top: "join" }'
    write({"net.prototxt": text, "net.caffemodel": caffemodel(fc=[(10, 800), (10,)])})
    [found] = shapelens.analyze("net.prototxt").diagnostics
    assert (found.code, found.severity) == ("shape-mismatch", "error")
    write({"net.prototxt": shapelens.apply_fix(found.fixes[0], text=text).text})
    mended = shapelens.analyze("net.prototxt")
    assert (mended.diagnostics, mended.tensor("conv").shape) == ((), (1, 8, 10, 10))


def test_the_configuration_names_them_from_its_own_folder():
    config = "overrides: [{files: '*.prototxt', weights: zoo/w.caffemodel}]"
    write({"a/b/net.prototxt": UNPADDED, "a/shapelens.yaml": config})
    assert graded("a/b") == [("error", "unreadable-weights")]
    write({"a/zoo/w.caffemodel": caffemodel()})
    assert graded("a/b") == [("error", "weights-mismatch")]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (caffemodel()[:2000], "truncated"),
        (b"", "no layer with weights"),
        (b"\x89HDF\r\n", "HDF5"),
    ],
    ids=["pointer", "truncated", "empty", "hdf5"],
)
def test_a_file_that_cannot_be_read_is_said_once(data, words):
    [found] = said(NET, data)
    assert (found.severity, words in found.message) == ("error", True)
    write({"w.prototxt": NET})
    assert graded("w.prototxt") == [("information", "unreadable-weights")]


def test_wrong_calls():
    write({"w.caffemodel": caffemodel(), "net.prototxt": NET, "tf.pbtxt": 'node { name: "a" op: "NoOp" }'})
    assert "for Caffe nets" in run("check", "tf.pbtxt", "--weights", "w.caffemodel").err
    assert "ends in .caffemodel" in run("check", "net.prototxt", "--weights", "tf.pbtxt").err
    assert run("check", "net.prototxt", "--weights", "none.caffemodel").status == 2


def test_sizes_knows_the_trained_shapes():
    write({"net.prototxt": UNPADDED, "net.caffemodel": caffemodel()})
    [file] = run("sizes", "net.prototxt", "--format", "json").files
    conditions = " and ".join(f"({one['condition']})" for one in file["requirements"])
    sizes = [
        size for size in range(1, 30) if eval(conditions, {"batch": 1, "channels": 3, "height": size, "width": size})
    ]
    assert sizes == [14]


def test_a_blob_of_c3d_has_no_shape_that_caffe_would_read():
    five = b"".join(field(number, 2) for number in range(1, 6)) + field(6, bytes(128))
    assert not said(NET, caffemodel(scale=None) + field(2, field(4, "scale") + field(6, five)))


def test_weights_stay_in_the_file():
    write({"w.caffemodel": caffemodel(fc=[(2000, 1152), (2000,)])})
    tracemalloc.start()
    layers = dict(read_caffemodel("w.caffemodel"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (layers["fc"][0].dims, peak < 1 << 20) == ([2000, 1152], True)
