import pytest

from tests.commands import BAD, GOOD, run, write

INPUT = GOOD.partition("\n")[0] + "\n"
WARP = INPUT + 'layer { name: "w" type: "Warp" bottom: "data" top: "w" }\n'
WARP += 'layer { name: "r" type: "ReLU" bottom: "w" top: "r" }\n'
HEADER = '<ir_version: 8, opset_import: ["" : 17, "acme" : 1]>\n'


def coverage(text, *options):
    return run("check", "-", "--format", "json", *options, stdin=text).files[0]["coverage"]


def test_the_tally_counts_what_is_unknown_and_names_the_first_reason():
    write({"net.prototxt": WARP})
    assert run("check").out.splitlines()[-2:] == [
        "Not checked: 2 of 3 tensors not fully known and 1 node without a rule.",
        "First reason: net.prototxt:2:19: there is no rule for Warp.",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "# shapelens: ignore-file[unknown-operator]\n" + WARP,
        "# shapelens: ignore-file[shape-mismatch]\n" + BAD,
        "# shapelens: ignore-file[unknown-operator]\n" + HEADER + "g (float[2] x) => (float[2] y) { y = acme.F(x) }",
        "base_lr: 0.1",
    ],
)
def test_what_is_unchecked_is_never_plainly_without_problems(text):
    ran = run("check", "-", "--format", "concise", stdin=text)
    assert (ran.status, ran.err.splitlines()[0]) == (0, "Checked 1 file: nothing wrong in what could be checked.")


@pytest.mark.parametrize(
    ("inputs", "body", "kinds"),
    [
        ("float[n, 3] x", "y = Relu(x)", {}),
        ("float[n, 3] x", "i = NonZero(x) y = Cast<to=1>(i)", {"data": 2}),
        ("float[n, 3] x", "i = acme.F(x) j = NonZero(i) y = Cast<to=1>(j)", {"operator": 3}),
        ("float[] x", "y = Relu(x)", {"input": 2}),
        ("float[6] x, int64[2] s", "y = Reshape(x, s)", {"undecided": 1}),
    ],
)
def test_each_unknown_tensor_counts_under_its_true_reason(inputs, body, kinds):
    found = coverage(f"{HEADER}g ({inputs}) => (float[] y) {{ {body} }}")
    assert {reason["kind"]: reason["tensors"] for reason in found["reasons"]} == kinds
    assert found["unknown"] == sum(kinds.values())


def test_what_follows_a_shown_error_is_only_in_the_json():
    assert [reason["kind"] for reason in coverage(BAD)["reasons"]] == ["error"]
    assert "Not checked" not in run("check", "-", stdin=BAD).out


@pytest.mark.parametrize("text", ["", "\ufeff \r\n\t\n", "# to do\n\n# soon"])
@pytest.mark.parametrize("name", ["a.prototxt", "a.pbtxt", "a.onnxtxt", "a.migraphx", "a.recipe"])
def test_an_empty_file_is_a_warning(name, text):
    write({name: text})
    for paths in ([], [name]):
        [file] = run("check", "--format", "json", *paths).files
        assert [(found["code"], found["severity"]) for found in file["diagnostics"]] == [("empty-file", "warning")]
    assert run("check").out.endswith("Checked 1 file: 1 warning.\n")
