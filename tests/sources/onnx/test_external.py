"""External data follows a saved model, and no other file suffers."""

import os
from pathlib import Path

import onnx
import pytest

from shapelens.sources.opening import open_source
from shapelens.sources.source import SaveError
from tests.sources.onnx.models import rich


@pytest.fixture(autouse=True)
def _model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    os.mkdir("a b")
    os.mkdir("out")
    onnx.save(rich(), "a b/m.onnx", save_as_external_data=True, location="weights", size_threshold=100)


def save(path, old="0.1", new="0.2", syntax="protobuf"):
    source = open_source("a b/m.onnx")
    source.save(getattr(source, syntax).text.replace(old, new), path)


def weights(path):
    return [tensor.raw_data for tensor in onnx.load(path).graph.initializer]


@pytest.mark.parametrize("syntax", ["protobuf", "readable"])
@pytest.mark.parametrize("path", ["a b/m.onnx", "a b/new.onnx", "out/new.onnx"])
def test_the_saved_model_finds_its_data(path, syntax):
    save(path, syntax=syntax)
    assert weights(path) == [tensor.raw_data for tensor in rich().graph.initializer]
    bare = onnx.load(path, load_external_data=False).graph
    assert bare.initializer[1].data_location == onnx.TensorProto.EXTERNAL
    assert bare.node[1].attribute[0].f == pytest.approx(0.2)


def test_no_data_is_overwritten_and_equal_data_is_used_again():
    Path("out/new.onnx.data").write_bytes(b"another model's")
    save("out/new.onnx")
    save("out/new.onnx")
    assert sorted(os.listdir("out")) == ["new.onnx", "new.onnx.1.data", "new.onnx.data"]
    assert Path("out/new.onnx.data").read_bytes() == b"another model's"
    with pytest.raises(SaveError, match="holds the data of the weight"):
        save("a b/weights")
    assert weights("out/new.onnx") == weights("a b/m.onnx")


@pytest.mark.parametrize("location", ["../private", "link", "gone", "{}/private"])
def test_only_files_in_the_models_folder_are_read(location, tmp_path):
    Path("private").write_bytes(bytes(30000))
    os.symlink("../private", "a b/link")
    with pytest.raises(SaveError, match=r"outside the model's folder|is missing"):
        save("out/new.onnx", '"weights"', f'"{location.format(tmp_path)}"')
    assert os.listdir("out") == []


def test_short_data_is_refused():
    os.truncate("a b/weights", 1000)
    with pytest.raises(SaveError, match=r"'spare' .* has only 1,000 of"):
        save("out/new.onnx")


def test_a_failure_leaves_the_old_file_and_no_new_one():
    Path("out/new.onnx").write_bytes(b"old")
    source = open_source("a b/m.onnx")
    os.truncate("a b/m.onnx", 100)
    with pytest.raises(OSError, match="changed"):
        source.save(source.text, "out/new.onnx")
    assert (os.listdir("out"), Path("out/new.onnx").read_bytes()) == (["new.onnx"], b"old")
