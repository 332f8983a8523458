import os
from pathlib import Path

from shapelens.cli import fixing, lint
from shapelens.engine.analysis import Analysis
from shapelens.graph.diagnostic import Diagnostic, Fix
from shapelens.syntax.tree import Edit, Place
from tests.commands import BAD, GOOD, run, write

FIX = ("check", "--fix", "--unsafe-fixes")


def saved(text):
    return b"\xef\xbb\xbf# caf\xe9\r\n" + text.encode().replace(b"\n", b"\r\n").rstrip()


def test_a_fix_keeps_every_other_byte_the_mode_and_links():
    write({"real/net.prototxt": saved(BAD)})
    os.chmod("real/net.prototxt", 0o640)
    os.symlink("real/net.prototxt", "link.prototxt")
    ran = run(*FIX, "link.prototxt")
    assert ran.status == 0
    assert ran.out.startswith("Fixed link.prototxt: ")
    assert Path("real/net.prototxt").read_bytes() == saved(GOOD)
    assert os.stat("real/net.prototxt").st_mode & 0o777 == 0o640
    assert os.path.islink("link.prototxt")
    assert os.listdir("real") == ["net.prototxt"]


def test_fixes_go_on_until_none_applies():
    def twice(text):
        return text + text.replace('"data"', '"d"').replace('"conv"', '"c"').replace('"join"', '"j"')

    write({"net.prototxt": twice(BAD)})
    assert len(run(*FIX, "--format", "json").files[0]["fixed"]) == 2
    assert Path("net.prototxt").read_text() == twice(GOOD)


def test_a_file_that_changed_meanwhile_is_left_alone(monkeypatch):
    write({"net.prototxt": BAD})

    def meanwhile(*args):
        write({"net.prototxt": "# mine"})
        return fixing.apply_fixes(*args)

    monkeypatch.setattr(lint, "apply_fixes", meanwhile)
    ran = run(*FIX)
    assert ran.status == 2
    assert "changed meanwhile" in ran.err
    assert Path("net.prototxt").read_text() == "# mine"
    assert os.listdir() == ["net.prototxt"]


def test_a_wrong_call_changes_nothing():
    write({"net.prototxt": BAD})
    assert run(*FIX, "--input", "dta=1").status == 2
    assert Path("net.prototxt").read_text() == BAD


def test_diff_writes_nothing():
    write({"net.prototxt": BAD})
    ran = run(*FIX, "--diff")
    assert ran.status == 1
    assert [line for line in ran.out.splitlines() if line[0] in "+-"] == [
        "--- net.prototxt",
        "+++ net.prototxt",
        "-  convolution_param { num_output: 4 kernel_size: 3 pad: 0 }",
        "+  convolution_param { num_output: 4 kernel_size: 3 pad: 1 }",
    ]
    assert Path("net.prototxt").read_text() == BAD


def test_stdin_comes_out_fixed_or_as_it_was():
    assert run(*FIX, "-", stdin=BAD)[:2] == (0, GOOD)
    assert run(*FIX, "-", stdin=GOOD)[:2] == (0, GOOD)


def fixed_by(monkeypatch, text, replace, safe, unsafe):
    """With a fix that puts `replace(first character)` in place of the first character."""

    def offer(analysis, **_):
        place = Place(analysis.settle().document.blocks[0], 0, 1)
        fix = Fix("", (Edit(place, replace(analysis.buffer.slice(0, 1))),), safe)
        return [Diagnostic("syntax-error", "error", "", place, fixes=(fix,))]

    monkeypatch.setattr(fixing, "diagnose", offer)
    analysis = Analysis(text)
    return len(fixing.apply_fixes(analysis, offer(analysis), unsafe)[0])


def test_unsafe_fixes_need_their_flag_and_fixing_always_ends(monkeypatch):
    assert fixed_by(monkeypatch, "a: 1", str.swapcase, safe=False, unsafe=False) == 0
    assert fixed_by(monkeypatch, "a: 1", str.swapcase, safe=False, unsafe=True) == 2
    assert fixed_by(monkeypatch, "a: 1", lambda first: first * 2, safe=True, unsafe=False) == fixing.MAX_ROUNDS
