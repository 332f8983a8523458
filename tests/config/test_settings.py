import json
import re
from importlib.resources import files

import pytest
from jsonschema import Draft7Validator

from shapelens.config.layers import options_from_json, options_to_json
from shapelens.config.options import PHASES, SEVERITIES, Options, parse_input
from shapelens.config.reader import OVERRIDE_KEYS, TOP_KEYS
from shapelens.config.settings import ConfigError, load_config, resolve
from shapelens.dialects.detect import FORMS
from shapelens.graph.codes import GRADED
from shapelens.syntax.usage import UsageError

SCHEMA = json.loads(files("shapelens.config").joinpath("shapelens.schema.json").read_text())
CONFIG = """\
severity: {unknown-operator: off, recorded-shape: warning}
overrides:
  - files: "*.prototxt"
    inputs:
      data: [1, 3, height, null]
      ids: "batch,128:int64"
  - files: [./train/**, "!deploy.*"]
    phase: train
    dialect: caffe
    inputs: {data: []}
    severity: {recorded-shape: error}
"""


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "shapelens.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_config(str(path))

    return load


def test_later_overrides_win(load, tmp_path):
    load(CONFIG)
    deploy, solo = (options_to_json(resolve(f"{tmp_path}/train/{name}.prototxt")) for name in ("deploy", "solo"))
    assert (deploy["phase"], deploy["inputs"]) == ("test", ["data=1,3,height,?", "ids=batch,128:int64"])
    assert (solo["phase"], solo["dialect"], solo["inputs"]) == ("train", "caffe", ["ids=batch,128:int64", "data="])
    assert solo["severity"] == {"recorded-shape": "error", "unknown-operator": "off"}
    assert resolve(f"{tmp_path}/train/solo.prototxt", {"phase": "test", "dialect": None}).dialect == "caffe"


def test_only_the_nearest_file_counts(load, tmp_path):
    load(CONFIG)
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/shapelens.yaml").write_text("# nothing\n")
    assert resolve(f"{tmp_path}/sub/deep/net.prototxt") == Options()


def test_a_file_as_windows_saves_it(load):
    assert load(b"\xef\xbb\xbf# caf\xe9\r\nphase: train\r\n").layer == {"phase": "train"}


BOMB = "a: &a [x, x, x, x, x, x, x, x]\n" + "".join(
    f"{new}: &{new} [{', '.join([f'*{old}'] * 8)}]\n" for old, new in zip("abcdefgh", "bcdefghi", strict=True)
)


@pytest.mark.parametrize(
    ("content", "line", "words"),
    [
        ("phase: test\nexlude: [a]", 2, "did you mean 'exclude'?"),
        ("severity:\n  shape-mismach: off", 2, "did you mean 'shape-mismatch'?"),
        ("severity:\n  shape-mismatch: warn", 2, "did you mean 'warning'?"),
        ("phase: TRAIN", 1, "did you mean 'train'?"),
        ("phase: test\nphase: train", 2, "twice"),
        ("inputs: {data: [1]}", 1, "belongs in an entry of 'overrides'"),
        ("overrides:\n  - phase: train", 2, "needs 'files'"),
        ("overrides:\n  - files: a\n    inputs:\n      x: [1, -1]", 4, "cannot be negative"),
        ("overrides:\n  - files: a\n    inputs: {x: '1:flaot32'}", 3, "did you mean 'float32'?"),
        ("exclude:\n  - *.pbtxt", 2, "needs quotes"),
        ("exclude: [../up]", 1, "reaches only"),
        ("severity:\n\tcycle: off", 2, "no tab"),
        ("severity:\n  cycle:\xa0off", 2, r"found 'cycle:\xa0off'"),
        ("\n\x07", 2, "control"),
        ("phase: test".encode("utf-16"), 1, "UTF-16"),
        ("exclude: " + "[" * 100_000, 1, "nests more than"),
        ("exclude: &a [*a]", 1, "aliases"),
        (BOMB, 6, "aliases"),
        ("#" * 300_000, 1, "larger than the limit"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_mistake_gets_its_line(load, content, line, words):
    with pytest.raises(ConfigError, match=re.escape(words)) as raised:
        load(content)
    assert raised.value.line == line


def test_options_survive_json():
    inputs = tuple(map(parse_input, ["a=b=(h + 1) // 2,min(h, 4),?:int8", ""]))
    options = Options(inputs, "train", "onnx", True, True, True, (("cycle", "off"),))
    assert options_from_json(json.loads(json.dumps(options_to_json(options)))) == options


@pytest.mark.parametrize("layer", [{"phse": "test"}, {"inputs": "x=1"}, {"dialect": []}, {"severity": {"cycle": 1}}])
def test_other_json_is_refused(layer):
    with pytest.raises(UsageError):
        options_from_json(layer)


def test_the_schema_names_what_the_reader_does():
    Draft7Validator.check_schema(SCHEMA)
    override, definitions = SCHEMA["properties"]["overrides"]["items"]["properties"], SCHEMA["definitions"]
    assert (tuple(SCHEMA["properties"]), tuple(override)) == (TOP_KEYS, OVERRIDE_KEYS)
    assert (override["dialect"]["enum"], definitions["phase"]["enum"]) == (list(FORMS), list(PHASES))
    assert definitions["severity"]["propertyNames"]["enum"] == list(GRADED)
    assert definitions["severity"]["additionalProperties"]["enum"] == list(SEVERITIES)


VALUES = [
    None,
    "train",
    "caffe",
    [],
    ["a"],
    [["a"]],
    [{}],
    {},
    {"cycle": "off"},
    {"cycle": None},
    {"x": [1, "n", None]},
]


def test_the_schema_and_the_reader_agree(load):
    documents = [{key: value} for key in (*TOP_KEYS, *OVERRIDE_KEYS) for value in VALUES]
    documents += [{"overrides": [{"files": "a"} | document]} for document in documents]
    documents += [{"overrides": [{"files": "a", "inputs": {"x": dims}}]} for dims in (3, -1, [-1], [1.5], [1] * 65)]
    verdicts = set()
    for document in [*VALUES, *documents]:
        try:
            accepted = bool(load(json.dumps(document)))
        except ConfigError:
            accepted = False
        assert Draft7Validator(SCHEMA).is_valid(document) == accepted, document
        verdicts.add(accepted)
    assert verdicts == {True, False}
