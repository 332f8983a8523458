"""What only a real process shows."""

import os
import pty
import signal
import subprocess
import sys
from contextlib import suppress

from tests.commands import BAD, GOOD, INSTALLED, run, run_installed, write
from tests.lsp.raw import listening


def test_processes_give_the_same_report():
    write({f"net{number}.prototxt": BAD if number % 2 else GOOD for number in range(6)})
    ran = run_installed("check", "--jobs", "2")
    assert ran == run("check", "--jobs", "1")
    assert ran.out.count("error[shape-mismatch]") == 3


def test_the_other_commands_run_in_an_ascii_locale():
    write({"a.prototxt": GOOD.replace("join", "输出"), "b.prototxt": GOOD.replace("join", "输出").replace("4", "5")})
    for args in (["shapes", "a.prototxt"], ["summary", "a.prototxt"], ["diff", "a.prototxt", "b.prototxt"]):
        ran = run_installed(*args, env={"PYTHONIOENCODING": "ascii"})
        assert (ran.status, ran.err) == (0, "")
        assert "输出" in ran.out


def test_a_closed_pipe_is_no_traceback():
    write({"net.prototxt": GOOD})
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([INSTALLED, "shapes", "net.prototxt"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_an_interrupt_is_no_traceback():
    os.mkfifo("net.prototxt")

    def hear_interrupts():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    command = [INSTALLED, "check", "net.prototxt"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=hear_interrupts) as process:
        with open("net.prototxt", "w"):  # returns once the command is reading
            process.send_signal(signal.SIGINT)
        assert (process.communicate()[1], process.returncode) == (b"", 130)


def on_terminal(**env):
    ours, theirs = pty.openpty()
    env = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | env
    with subprocess.Popen([INSTALLED, "check"], stdout=theirs, stderr=theirs, env=env):
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    return shown.decode()


def test_a_terminal_gets_progress_and_colour():
    write({"a.prototxt": BAD, "b.prototxt": GOOD})
    shown = on_terminal()
    assert "1 of 2 files" in shown
    assert "\x1b[1;31merror" in shown
    assert "\x1b[1;" not in on_terminal(NO_COLOR="1")


def test_check_loads_nothing_heavy():
    write({"net.prototxt": GOOD})
    command = [sys.executable, "-X", "importtime", "-m", "shapelens", "check", "net.prototxt"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "click" in loaded
    assert not loaded & {"pygls", "onnx", "numpy", "yaml", "pathspec", "multiprocessing", "asyncio"}


def test_custom_operators_reach_check_and_the_headless_client():
    write({"net.prototxt": BAD.replace('"Convolution"', '"Binary"').replace('"ReLU"', '"Swash"')})
    assert run_installed("check").status == 0
    rules = "operators:\n  Binary: {like: Convolution}\n  Swash: {inputs: [[x...]], outputs: [[x...]]}\n"
    write({"shapelens.yaml": rules})
    ran = run_installed("check")
    assert (ran.status, "Set pad: 1 on 'conv'" in ran.out, "unknown-operator" in ran.out) == (1, True, False)
    with listening() as address:
        for more in ([], ["--connect", str(address)]):
            assert subprocess.run([f"{INSTALLED}-headless", *more], capture_output=True, text=True).stdout == ran.out
    assert " Binary " in run("shapes", "net.prototxt").out
