"""Standard output and standard error, and how a command ends."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from functools import wraps
from typing import NoReturn, ParamSpec, TextIO

from shapelens.reports.data import printable
from shapelens.syntax.usage import UsageError
from shapelens.text.files import cause, encode

CLEAN, FAULTY, WRONG_CALL = 0, 1, 2
INTERRUPTED, PIPE_CLOSED = 130, 141  # as a shell reports SIGINT and SIGPIPE

P = ParamSpec("P")


def write(text: str, stream: TextIO | None = None) -> None:
    """Always UTF-8 with the text's own line ends, whatever the locale."""
    stream = stream or sys.stdout
    data = memoryview(encode(text))
    while data:  # with PYTHONUNBUFFERED, a write may take only a part
        data = data[stream.buffer.write(data) :]
    stream.buffer.flush()


def complain(message: str, level: str = "error") -> None:
    write(f"{level}: {printable(message)}\n", sys.stderr)


def has_color(stream: TextIO) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or is_terminal(stream)


def is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def show_progress(done: int, total: int) -> None:
    """A count on a terminal, which is wiped when all is done."""
    if total > 1 and is_terminal(sys.stderr):
        write("\r\x1b[K" + (f"{done:,} of {total:,} files" if done < total else ""), sys.stderr)


def exits(command: Callable[P, int]) -> Callable[P, NoReturn]:
    """Makes a command's result its exit status, and ends without a traceback on what is no bug."""

    @wraps(command)
    def run(*args: P.args, **kwargs: P.kwargs) -> NoReturn:
        try:
            sys.exit(command(*args, **kwargs))
        except KeyboardInterrupt:
            sys.exit(INTERRUPTED)
        except BrokenPipeError:
            _drop_output()
            sys.exit(PIPE_CLOSED)
        except UsageError as error:
            complain(str(error))
        except OSError as error:
            complain(f"{error.filename}: {cause(error)}" if error.filename else cause(error))
            _drop_output()
        sys.exit(WRONG_CALL)

    return run


def _drop_output() -> None:
    """Python would try the failed write again as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
