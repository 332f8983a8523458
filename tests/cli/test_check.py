import json
from pathlib import Path

import pytest

from shapelens.cli import lint
from shapelens.cli.main import COMMANDS
from tests.commands import BAD, GOOD, WARNED, run, write


def test_exit_status_follows_the_worst_file():
    write({"good.prototxt": GOOD, "bad.prototxt": BAD, "warned.prototxt": WARNED})
    assert run("check", "good.prototxt") == (0, "Checked 1 file: no problems.\n", "")
    assert run("check", "good.prototxt", "bad.prototxt").status == 1
    assert run("check", "warned.prototxt").status == 0
    assert run("check", "warned.prototxt", "--strict").status == 1


def test_an_unreadable_path_hides_no_other_result():
    write({"bad.prototxt": BAD})
    ran = run("check", "gone.prototxt", "./bad.prototxt", "--format", "json")
    assert (ran.status, ran.paths) == (2, ["gone.prototxt", "./bad.prototxt"])
    assert ran.files[1]["diagnostics"][0]["code"] == "shape-mismatch"
    assert ran.err == "error: gone.prototxt: No such file or directory\n"


def test_a_bug_costs_one_file(monkeypatch, bugs_are_reported):
    write({"a.prototxt": GOOD, "b.prototxt": BAD})
    real = lint.diagnose
    monkeypatch.setattr(lint, "diagnose", lambda analysis: 1 / 0 if "a." in analysis.filename else real(analysis))
    ran = run("check", "--format", "concise")
    assert ran.status == 2
    assert "a.prototxt: shapelens has a bug (ZeroDivisionError" in ran.err
    assert ran.out.startswith("b.prototxt:")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le"])
def test_utf16_is_refused_by_name(encoding):
    write({"net.prototxt": GOOD.encode(encoding)})
    ran = run("check", "net.prototxt")
    assert ran.status == 2
    assert "UTF-16" in ran.err


@pytest.mark.parametrize("save", [lambda data: b"\xef\xbb\xbf" + data, lambda data: data.replace(b"\n", b" # \xe9\r")])
def test_positions_do_not_depend_on_how_a_file_was_saved(save):
    text = BAD.replace('"Input"', '"Input" nmae: "x"').encode()
    write({"plain.prototxt": text, "saved.prototxt": save(text)})
    plain, saved = run("check", "--format", "json").files
    assert plain["diagnostics"][0]["range"]["start"] == {"line": 1, "column": 34}
    assert plain["diagnostics"] == saved["diagnostics"]


def test_stdin_takes_the_name_and_the_settings_of_its_file():
    write({"sub/shapelens.yaml": "severity: {shape-mismatch: warning}"})
    assert run("check", "-", stdin=BAD).status == 1
    ran = run("check", "-", "--stdin-filename", "sub/net.prototxt", "--format", "concise", stdin=BAD)
    assert ran.status == 0
    assert ran.out.startswith("sub/net.prototxt:")


def test_an_input_must_fit_a_named_graph():
    write({"a.prototxt": GOOD, "b.prototxt": GOOD.replace('"data"', '"image"')})
    ran = run("check", "a.prototxt", "b.prototxt", "--input", "data=2,3,8,8")
    assert ran.status == 2
    assert ran.err == "error: b.prototxt: there is no input named 'data'; the graph's inputs are 'image'\n"


def test_an_input_must_fit_one_graph_of_a_folder():
    write({"a.prototxt": GOOD, "b.prototxt": GOOD.replace('"data"', '"image"'), "solver.prototxt": "base_lr: 0.1"})
    assert run("check", "--input", "data=2,3,8,8").status == 0
    ran = run("check", "--input", "dta=2,3,8,8")
    assert ran.status == 2
    assert "did you mean 'data'?" in ran.err
    assert "solver" not in ran.err


def test_a_malformed_input_is_a_wrong_call():
    ran = run("check", "--input", "data=1,-3")
    assert ran.status == 2
    assert "cannot be negative" in ran.err


def test_flags_win_over_the_configuration():
    config = "overrides: [{files: '*.prototxt', inputs: {data: [5, 3, 8, 8]}}]"
    write({"net.prototxt": GOOD, "shapelens.yaml": config, "other.yaml": ""})

    def batch(*flags):
        return run("shapes", "net.prototxt", "--format", "json", *flags).files[0]["tensors"][-1]["shape"][0]

    assert [batch(), batch("--input", "data=n,3,8,8"), batch("--config", "other.yaml")] == [5, "n", 1]


def test_mistakes_in_the_configuration_are_wrong_calls():
    write({"net.prototxt": GOOD, "shapelens.yaml": "\nphaze: test"})
    ran = run("check")
    assert ran.status == 2
    assert ran.err.endswith("shapelens.yaml:2:1: unknown key 'phaze'; did you mean 'phase'?\n")
    write({"shapelens.yaml": "overrides: [{files: '*', inputs: {dta: [1]}}]"})
    ran = run("check")
    assert ran.status == 2
    assert ran.err.endswith("shapelens.yaml)\n")


def test_the_report_has_every_independent_failure():
    second = 'layer { name: "big" type: "Convolution" bottom: "data" top: "big"\n'
    write({"net.prototxt": BAD + second + "convolution_param { num_output: 1 kernel_size: 11 } }"})
    assert run("check", "--report", "report.json").status == 1
    join, big = json.loads(Path("report.json").read_text())["op"]
    assert (join["name"], join["type"], join["file"], join["line"]) == ("join", "Concat", "net.prototxt", 7)
    assert join["input1"] == {"data_type": "float32", "layout": "NCHW", "shape": [1, 4, 6, 6]}
    assert join["output0"]["shape"] != [1, 7, 8, 8]
    assert (big["error_type"], big["code"], big["line"]) == ("infer_shape_error", "window-too-large", 9)


def test_the_report_never_replaces_a_graph():
    write({"a.prototxt": GOOD, "b.prototxt": GOOD})
    assert run("check", "--report", "a.prototxt", "b.prototxt").status == 2
    assert Path("a.prototxt").read_text() == GOOD


def test_help_lists_every_command():
    listed = run("--help").out.partition("Commands:")[2]
    assert [line.split()[0] for line in listed.strip().splitlines()] == list(COMMANDS)
