import json
from xml.etree import ElementTree

import pytest

from shapelens.reports.data import failed_file
from shapelens.reports.formats import FORMATS, render
from shapelens.reports.patch import render_patch


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def span(line, start, end):
    return {"start": {"line": line, "column": start}, "end": {"line": line, "column": end}}


def file(path="net.prototxt", **changes):
    diagnostic = {
        "code": "shape-mismatch",
        "severity": "error",
        "node": "join",
        "message": "heights differ",
        "label": "float32[2]",
        "range": span(2, 2, 8),
        "related": [{"message": "it shrinks here", "range": span(1, 1, 7)}],
        "fixes": [{"title": "Set pad: 1", "safe": True, "edits": [{"range": span(1, 6, 7), "text": "1"}]}],
    }
    return {"path": path, "dialect": "caffe", "diagnostics": [diagnostic | changes]}


SOURCE = '\ufeffpad: 0\r\n\tbottom: "输"'


def test_text_draws_under_the_source():
    assert render("text", [file()], {"net.prototxt": SOURCE}).splitlines() == [
        "error[shape-mismatch]: heights differ",
        " --> net.prototxt:2:2",
        '2 |     bottom: "输"',
        "  |     ^^^^^^ float32[2]",
        "1 | pad: 0",
        "  | ------ it shrinks here",
        "fix: Set pad: 1",
        "",
    ]


def test_a_long_line_is_cut_around_the_mark():
    marked = file(range=span(1, 5001, 5005), related=[], message="m" * 5000)
    lines = render("text", [marked], {"net.prototxt": "宽" * 5000 + "here" + "x" * 5000}).splitlines()
    assert max(map(len, lines)) < 600
    assert lines[2].startswith("1 | ...宽") and lines[2].endswith("x...")
    assert lines[3].index("^") == len("1 | ...") + 2 * lines[2].count("宽")


@pytest.mark.parametrize("form", FORMATS)
def test_no_control_character_gets_through(form):
    nasty = "\x1b[2J\x9b\u202e\udce9\n::error::"
    files = [file(f"a{nasty}", message=nasty, label=nasty, node=nasty), failed_file(f"b{nasty}", nasty)]
    report = render(form, files, {f"a{nasty}": "\x1b\x07\x00\n\x1b[2J\udce9 abc"})
    assert report.replace("\n", "").isprintable()
    assert "\n::error::" not in report


def test_sarif_has_related_locations_fixes_and_failures():
    files = [file("my nets/a#1.prototxt", message="no {0}"), failed_file("b", "gone")]
    [run] = json.loads(render("sarif", files, {}))["runs"]
    [result] = run["results"]
    assert result["message"]["text"].splitlines() == [
        "my nets/a#1.prototxt:2: no {{0}}",
        f"[my nets/a#1.prototxt:1]({result['relatedLocations'][0]['id']}): it shrinks here",
        "fix: Set pad: 1 (my nets/a#1.prototxt:1)",
    ]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20nets/a%231.prototxt"},
        "region": {"startLine": 2, "startColumn": 2, "endLine": 2, "endColumn": 8},
    }
    assert result["relatedLocations"][0]["physicalLocation"]["region"]["startLine"] == 1
    assert result["fixes"][0]["artifactChanges"][0]["replacements"][0]["insertedContent"] == {"text": "1"}
    assert run["invocations"][0]["executionSuccessful"] is False


def test_github_escapes_properties_and_messages():
    assert render("github", [file("./a,b:c", message="100%")], {}) == (
        "::error title=shapelens (shape-mismatch),file=a%2Cb%3Ac,line=2,endLine=2,col=2,endColumn=8"
        "::a,b:c:2: 100%25%0Aa,b:c:1: it shrinks here%0Afix: Set pad: 1 (a,b:c:1)\n"
    )


def test_names_make_no_links_in_sarif():
    [run] = json.loads(render("sarif", [file("a[1]", message=r"[x](0) [y\](0)", fixes=[])], {}))["runs"]
    assert run["results"][0]["message"]["text"].splitlines() == [
        r"a[1]:2: [x\](0) [y\\\](0)",
        r"[a\[1\]:1](0): it shrinks here",
    ]


@pytest.mark.parametrize("form", ["github", "sarif"])
def test_paths_start_at_the_repository(form, tmp_path, monkeypatch):
    for folder in (".git", "nets"):
        (tmp_path / folder).mkdir()
    monkeypatch.chdir("nets")
    report = render(form, [file(), failed_file("b.prototxt", "gone")], {})
    assert report.count(".prototxt") == report.count("nets/net.prototxt") + report.count("nets/b.prototxt") > 4


def test_github_puts_errors_first_and_counts_what_it_will_not_show():
    def report(**counts):
        return render("github", [file(severity=s) for s, count in counts.items() for _ in range(count)], {})

    lines = report(hint=10, warning=1, error=12).splitlines()
    assert [line.split()[0] for line in lines] == ["::error"] * 12 + ["::warning"] + ["::notice"] * 11
    assert lines[13].endswith("Only in this step's log: 2 more errors, 1 more notice.")
    assert "log" not in report(hint=10, warning=10, error=10)


@pytest.mark.parametrize(("strict", "failures"), [(False, "1"), (True, "2")])
def test_junit_fails_where_the_exit_status_does(strict, failures):
    clean = {"path": "c", "dialect": "caffe", "diagnostics": []}
    files = [file(message='<a> & "b"'), file(severity="warning"), clean, failed_file("d", "gone")]
    root = ElementTree.fromstring(render("junit", files, {}, strict=strict))
    assert (root.get("tests"), root.get("failures"), root.get("errors")) == ("4", failures, "1")
    assert root.find(".//failure").get("message") == '<a> & "b"'


def test_a_patch_keeps_line_ends():
    assert render_patch("f", "a\r\nb", "a\r\nc").split("@@\n")[1] == (
        " a\r\n-b\n\\ No newline at end of file\n+c\n\\ No newline at end of file\n"
    )
