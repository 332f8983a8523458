"""`--fix` is killed, or the file is saved by someone else, at each step of the writing in turn."""

import os
import signal
import sys
from itertools import count

import pytest

from shapelens.text import files
from tests.commands import BAD, GOOD, run

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")


def fix_until(step, path, interrupt):
    """In a child process, interrupts before a step: a call of C code while the file is being written."""
    steps = count()

    def writing(frame):
        return frame is not None and (frame.f_code is files.replace_text.__code__ or writing(frame.f_back))

    def watch(frame, event, called):
        if event == "c_call" and frame.f_code.co_filename == files.__file__ and writing(frame) and next(steps) == step:
            interrupt()

    if (child := os.fork()) == 0:
        status = 99
        try:
            sys.setprofile(watch)
            status = run("check", "--fix", "--unsafe-fixes", str(path)).status
        finally:
            os._exit(status)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def outcomes(folder, interrupt):
    """The exit status and the file after an interruption at each step, up to the first run that ends well."""
    path, found = folder / "net.prototxt", []
    run("check", "-", stdin=BAD)  # loads the modules once, for all the children
    while not found or found[-1][0] != 0:
        path.write_text(BAD)
        found.append((fix_until(len(found), path, lambda: interrupt(path)), path.read_text()))
        assert len(found) < 100
    return found


def test_a_kill_leaves_the_old_file_or_the_new(tmp_path):
    found = outcomes(tmp_path, lambda path: os.kill(os.getpid(), signal.SIGKILL))
    assert set(found) == {(-signal.SIGKILL, BAD), (-signal.SIGKILL, GOOD), (0, GOOD)}
    assert run("check", "--format", "json", str(tmp_path)).paths == [str(tmp_path / "net.prototxt")]


def test_a_change_while_the_draft_is_written_is_kept(tmp_path):
    """The last run's change comes after the file was compared, which only a lock that editors honour could prevent."""
    *refused, _ = outcomes(tmp_path, lambda path: path.write_text("# mine"))
    assert len(refused) > 5
    assert set(refused) == {(2, "# mine")}
