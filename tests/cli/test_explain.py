import json
import re
from pathlib import Path

import pytest

import shapelens
from shapelens.dialects.caffe.dialect import Caffe
from shapelens.graph.codes import CODES
from tests.commands import BAD, GOOD, run, run_installed, write

PAGE = Path(__file__).parents[2] / "docs" / "diagnostics.md"
NO_CODES = {"check-ignore", "dist-packages", "ls-files", "nearest-exact", "site-packages", "system-out"}


def found(text, options=""):
    [file] = run("check", "-", "--format", "json", *options.split(), stdin=text).files
    assert "error" not in file
    return {diagnostic["code"] for diagnostic in file["diagnostics"]}


@pytest.mark.parametrize("name", [name for name in CODES if CODES[name].example])
def test_an_example_gives_its_code_and_is_clean_once_mended(name):
    code = CODES[name]
    assert name in found(code.version(mended=False), code.options)
    assert found(code.version(mended=True), code.options) == set()


def test_only_a_bug_gives_the_code_without_an_example(monkeypatch, bugs_are_reported):
    monkeypatch.setattr(Caffe, "infer", lambda *args: 1 // 0)
    assert found(GOOD) == {"internal-error"}


def test_the_list_has_just_the_codes_in_the_source():
    paths = [path for path in Path(shapelens.__file__).parent.rglob("*.py") if path.name != "codes.py"]
    source = "".join(path.read_text() for path in paths)
    raised = re.findall(r'\b(?:Failure|Diagnostic|_Hint)\(\s*"([a-z-]+)"', source)
    hyphenated = re.findall(r'"([a-z]+(?:-[a-z]+)+)"', source)
    assert {*raised, *hyphenated} - NO_CODES == set(CODES)


def test_the_page_is_current():
    """Run `shapelens explain --format markdown > docs/diagnostics.md`."""
    assert run("explain", "--format", "markdown").out == PAGE.read_text()


def test_the_installed_command_lists_explains_and_suggests():
    assert [line.split()[0] for line in run_installed("explain").out.splitlines()] == list(CODES)
    ran = run_installed("explain", "window-too-large")
    assert (ran.status, ran.err) == (0, "")
    assert "Fix: " in ran.out
    assert "kernel_size: 11" in ran.out
    ran = run_installed("explain", "shape-mismach")
    assert (ran.status, ran.out) == (2, "")
    assert "did you mean 'shape-mismatch'?" in ran.err


def test_sarif_rules_are_described():
    write({"net.prototxt": BAD})
    [rule] = json.loads(run("check", "--format", "sarif").out)["runs"][0]["tool"]["driver"]["rules"]
    assert rule["shortDescription"]["text"] == CODES["shape-mismatch"].summary
    assert rule["help"]["markdown"] in PAGE.read_text()
