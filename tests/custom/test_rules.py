"""The form of a custom operator's rule, and the starting rule that an editor adds."""

import json
from importlib.resources import files

import jsonschema
import pytest
import yaml

from shapelens.config.layers import options_from_json, options_to_json
from shapelens.config.settings import ConfigError, load_config
from shapelens.custom.starter import add_rule
from shapelens.shapes.tensor import Tensor
from shapelens.syntax.usage import UsageError
from shapelens.text.edits import apply

SCHEMA = json.loads(files("shapelens.config").joinpath("shapelens.schema.json").read_text())
SOUND = """\
operators:
  A: {like: Conv}
  B:
    inputs: [[n, rest...], {type: T}]
    attributes: {size: [1, 2], mode: no, scale: 0.5, k: null}
    require: [n > 1]
    outputs:
      - [min(n, k), null, "size[0]"]
      - {shape: [...], type: T}
overrides:
  - files: old/
    operators:
      A: {like: Relu}
"""


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "shapelens.yaml").write_text(text)
        return load_config(str(tmp_path / "shapelens.yaml"))

    return load


def test_rules_fit_the_schema_are_layered_and_survive_json(load, tmp_path):
    jsonschema.validate(yaml.safe_load(SOUND), SCHEMA)
    options = load(SOUND).options_for(str(tmp_path / "old" / "net.pbtxt"))
    sent = json.loads(json.dumps(options_to_json(options)))
    assert {options_from_json(sent)} == {options}
    assert sent["operators"]["A"] == {"like": "Relu"}
    assert sent["operators"]["B"]["attributes"]["mode"] == "no"
    assert sent["operators"]["B"]["outputs"][0] == ["min(n, k)", None, "size[0]"]


@pytest.mark.parametrize("rule", ["{}", "{like: Conv, outputs: []}", "{outputs: [n]}", "{outputs: [[-1]]}", "Conv"])
def test_the_schema_and_the_reader_refuse_alike(load, rule):
    text = f"operators: {{A: {rule}}}"
    assert not jsonschema.Draft7Validator(SCHEMA).is_valid(yaml.safe_load(text))
    with pytest.raises(ConfigError):
        load(text)


@pytest.mark.parametrize(
    ("old", "new", "line", "said"),
    [
        ("like: Conv", "like: Convolutoin", 2, "did you mean 'Convolution'?"),
        ("require:", "requires:", 6, "did you mean 'require'?"),
        ("n > 1", "scael > 1", 6, "unknown name 'scael'; did you mean 'scale'?"),
        ("n > 1", "n = 1", 6, "write == to compare"),
        ("n > 1", "1 < n < 3", 6, "two things at a time"),
        ("min(n, k)", "mni(n, k)", 8, "did you mean 'min'?"),
        ("min(n, k)", "depth", 8, "list it under 'attributes'"),
        ("min(n, k)", "rest", 8, "as 'rest...'"),
        ('"size[0]"', "size[0]", 8, "needs quotes"),
        ("[...], type: T", "[...], type: flaot32", 9, "did you mean 'float32'?"),
        ("[...], type: T", "[...], type: U", 9, "no input has the type U"),
        ("[n, rest...]", "[..., n, rest...]", 4, "only one '...'"),
        ("scale: 0.5", "scale: {a: 1}", 5, "expected a number"),
        ("scale: 0.5", "lambda: 1", 5, "'lambda' is no expression"),
        ("n > 1", "n" + " + n" * 200, 6, "500 characters"),
        ("n > 1", "-" * 300 + "n", 6, "200 parts"),
        ("size: [1, 2]", 'size: ["1", 2]', 5, "its default '1' is a word"),
        ("size: [1, 2]", 'size: "[1, 2]"', 5, "needs 'size' as a number"),
        ("k: null", 'k: "2"', 5, "without quotes"),
        ("k: null", "k: two", 5, "needs 'k' as a number"),
        ("n > 1", "n > 1 or mode", 5, "true or false"),
        ("n > 1", "mode == 2", 5, "needs 'mode' as a number"),
        ("n > 1", "n % '2' == 0", 6, "'2' is a word"),
        ("n > 1", "n == '2'", 6, "'2' is a word"),
        ("n > 1", "1e999", 6, "less than 2**63"),
    ],
)
def test_a_mistake_gets_its_line_and_a_suggestion(load, old, new, line, said):
    with pytest.raises(ConfigError) as caught:
        load(SOUND.replace(old, new))
    assert (caught.value.line, said in caught.value.message) == (line, True), caught.value


@pytest.mark.parametrize(("written", "default"), [(".5", 0.5), ("+2", 2), ("0x10", 16), ("1_000", 1000)])
def test_a_default_may_be_any_number_of_yaml(load, written, default):
    options = load(SOUND.replace("k: null", f"k: {written}")).options_for("net.pbtxt")
    assert options_to_json(options)["operators"]["B"]["attributes"]["k"] == default


def test_a_word_may_stand_for_a_number_where_the_rule_asks_for_it(load):
    options = load(SOUND.replace("min(n, k)", "n if mode == 'no' else mode")).options_for("net.pbtxt")
    assert "B" in dict(options.operators)


@pytest.mark.parametrize(
    "text", ["open('made', 'w')", "n.real", "n ** n", "1 << n", "[n for n in n]", "(lambda: 1)()", "f'{n}'", "(m := 1)"]
)
def test_no_other_python_is_accepted_from_a_client(text):
    with pytest.raises(UsageError, match=r"the rule for 'A': .*(not allowed|unknown function)"):
        options_from_json({"operators": {"A": {"inputs": [["n"]], "outputs": [[text]]}}})


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# only a comment",
        "phase: train  # why\n",
        "phase: train\r\noperators:  # ours\r\n    # about A\r\n    A:\r\n        like: Conv\r\nexclude: [a]\r\n",
        "operators:\nphase: train\n",
        "operators: {}\n",
        "operators: {A: {like: Conv}}  # flow\n",
        "---\n  phase: train\n",
    ],
)
@pytest.mark.parametrize("name", ["Warp", "gpu::a b#"])
def test_a_starting_rule_is_only_inserted(load, text, name):
    change = add_rule(text, name, [Tensor("float32", (1, 3, 8, 8), "NCHW"), None], 1)
    assert change.text.startswith(text[change.start : change.end])
    new = apply(text, [change])
    assert new.count("\r\n") in (0, new.count("\n"))
    settings, before = yaml.safe_load(new), yaml.safe_load(text) or {}
    shapes = {"inputs": [list("nchw"), ["..."]], "outputs": [list("nchw")]}
    assert settings["operators"].pop(name) == {"guess": True, **shapes}
    assert settings == before | {"operators": before.get("operators") or {}}
    assert name in load(new).layer["operators"]


@pytest.mark.parametrize("text", ["operators: [a", "operators: {Warp: {like: Conv}}", "operators: [a]", "- a"])
def test_no_starting_rule_where_it_would_not_be_read(text):
    assert add_rule(text, "Warp", [], 1) is None
