"""Past a limit comes a refusal. Sizes are such that work or memory out of proportion would meet the caps."""

import pytest

from tests.robustness.capped import run, verdicts
from tests.robustness.forms import FORMS, chain

LIMIT = {"error: limit-exceeded"}
SYNTAX = {"error: syntax-error"}
IN_STRINGS = "ge torchair"  # its shapes are text inside strings, and unknown where they cannot be read
ORDERED = ("caffe", "onnx", "onnx syntax", "migraphx")


def in_every_form(write):
    return {name: write(form) for name, form in FORMS.items()}


def inserted(form, text):
    """A sound graph with a text in place of a dim."""
    return form.write(chain(2), y=(2, 777)).replace("777", text)


@pytest.mark.parametrize("opening", ["{", "[", "(", "a {"])
def test_open_brackets(tmp_path, opening):
    texts = {f"{name}, at the end": form.write(chain(2)) + opening * 200_000 for name, form in FORMS.items()}
    said = verdicts(tmp_path, texts | in_every_form(lambda form: inserted(form, opening * 200_000)))
    assert not said.pop(IN_STRINGS)
    assert {name: found for name, found in said.items() if not found or not found <= LIMIT | SYNTAX} == {}


def test_a_long_number(tmp_path):
    said = verdicts(tmp_path, in_every_form(lambda form: inserted(form, "9" * 100_000)))
    assert said == dict.fromkeys(FORMS, LIMIT) | {IN_STRINGS: set()}


def test_an_unclosed_string(tmp_path):
    said = verdicts(tmp_path, in_every_form(lambda form: inserted(form, '"' + "a b\\\\" * 400_000 + "\n")))
    assert all("error: syntax-error" in found for found in said.values()), said


def test_a_huge_rank(tmp_path):
    nodes = [("add", "sum", "y", "x"), ("relu", "active", "y")]
    said = verdicts(tmp_path, in_every_form(lambda form: form.write(nodes, y=(2,) * 5_000)))
    assert said == dict.fromkeys(FORMS, LIMIT)


def test_a_cycle(tmp_path):
    said = verdicts(tmp_path, in_every_form(lambda form: form.write(chain(1_500, first="n1499"))))
    assert said == {name: {"error: used-before-definition" if name in ORDERED else "error: cycle"} for name in FORMS}


def test_a_long_chain_is_valid(tmp_path):
    texts = in_every_form(lambda form: form.write(chain(60_000 if form is FORMS["caffe"] else 1_500)))
    assert verdicts(tmp_path, texts) == {name: set() for name in FORMS}


def test_a_crowd(tmp_path):
    tensorflow, recipe, program = FORMS["tensorflow"], FORMS["recipe"], FORMS["migraphx"]
    texts = {
        "users": program.write([*(("relu", f"n{i}", "x") for i in range(10_000)), ("add", "e", "x", "y")], y=(2, 5)),
        "writers": tensorflow.write([("relu", "x", "x")] * 10_000),
        "records": recipe.write([("relu", "n", "x")] * 5_000),
        "inputs": tensorflow.write([("AddN", "n", *(f"n{i}" for i in range(5_000)))]),
        "outputs": FORMS["caffe"].write([]).replace('top: "x"', 'top: "x" ' * 5_000),
        "slips": program.write([("relu", f"n{i}", f"nn{i}") for i in range(2_000)]),
        "one line": recipe.write([("relu", f"é{i}", f"à{i}") for i in range(2_000)]).replace("\n", " "),
    }
    many = "information: too-many"
    assert verdicts(tmp_path, texts) == {
        "users": {"error: shape-mismatch"},
        "writers": {"error: duplicate-name", many},
        "records": {"error: duplicate-name", many},
        "inputs": {"error: undefined-name", "error: missing-attribute", many},
        "outputs": {"error: duplicate-name", many},
        "slips": {"error: undefined-name", many},
        "one line": {"error: undefined-name", many},
    }


@pytest.mark.parametrize(
    "config",
    [
        "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(15)) + "b: [*a15, *a15]",
        "a0: &a0 {k: 1}\n" + "".join(f"a{i + 1}: &a{i + 1} {{<<: [*a{i}, *a{i}]}}\n" for i in range(60)),
        "exclude: &loop [*loop]",
        "exclude: " + "[" * 200_000,
    ],
    ids=["aliases", "merges", "loop", "brackets"],
)
def test_a_configuration_that_blows_up(tmp_path, config):
    (tmp_path / "shapelens.yaml").write_text(config)
    (tmp_path / "net.prototxt").write_text(FORMS["caffe"].write([]))
    done = run(tmp_path, "check")
    assert done.returncode == 2
    assert "shapelens.yaml" in done.stderr
    assert "more than" in done.stderr
    assert len(done.stderr) < 500
