"""What migraphx-driver prints around a program (src/driver/{main,verify}.cpp, src/verify_args.cpp, src/logger.cpp).

Each line is known by its own wording, so that a mistyped instruction is never taken for one.
"""

from __future__ import annotations

import re

_TIME = r"[\d.e+-]++ms"
_DATE = r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d"
_COLOUR = r"(?:\x1b\[[\d;]*+m)*+"
_BANNER = r"(?:Running )?\[ MIGraphX "
_OPENINGS = (
    # Progress.
    r"Reading:|Compilation time:|Quantizing (?:weights )?to |The program is already compiled|rocTX:",
    r"(?:Compiling|Running|Running performance report|Allocating params)[ .]*+$",
    r"Unused environment variable:|MIGraphX (?:Version:|program was likely)|\[WARNING\]:|WARNING:|Warning:",
    # The reports of `perf` and `time`.
    r"Summary:|Batch size:|Rate:|Total (?:instructions )?time:|Percentiles \(|Overhead(?: time)?:",
    # The report of `verify`.
    r"(?:rms_tol|atol|rtol|Verify|Verify steps|Skip|FAILED|Exception|RMS Error|Max diff|Failure starts at):",
    r"MIGraphX verification passed|Shape mismatch \{|Mismatch at \d|Non finite number found|(?:Ref|Target) data is all",
    r"Instruction \S++ threw an exception|(?:ref|target):(?:[\d\s,.e+-]|nan|inf)*+$",
    # The driver catches no exception, so the C++ runtime and the shell have the last word.
    r"terminate called |what\(\):|Aborted(?: \(core dumped\))?$",
)
_MESSAGE = re.compile(
    rf"{_BANNER}|\[{_DATE}\]$|MIGRAPHX_\w++=.*\\$|(?![^\s=]++\s*+=)"
    rf"(?:{'|'.join(_OPENINGS)}|\S++ {_TIME}\b|[^=]*: {_TIME} / \d++ = {_TIME})"
)
_STAMP = re.compile(rf"{_COLOUR}{_DATE}\.\d++ \[([A-Z]++)\] \[(.*?):\d++\] *+")
_NEW_RUN = re.compile(rf"(?:{_STAMP.pattern})?{_BANNER}")
_EXECUTION = re.compile(rf"(?:{_STAMP.pattern})?(?:Allocating params|Running performance report)")
_TIMED = re.compile(rf": {_TIME}, \S+%$")
_RESET = "\x1b[0m"


def is_message(line: str) -> bool:
    """Whether the driver says this itself, or through the logger, which stamps each line."""
    return bool(_MESSAGE.match(line) or _STAMP.match(line))


def logged_code(line: str) -> tuple[int, str] | None:
    """The line of a program that stands behind a logger's stamp, and where it starts. Only `verify` logs programs."""
    stamp = _STAMP.match(line)
    if stamp is None or stamp[1] != "INFO" or not stamp[2].endswith("verify.cpp"):
        return None
    code = line[stamp.end() :].removesuffix(_RESET).rstrip()
    return (stamp.end(), code) if code and not _MESSAGE.match(code) else None


def is_banner(line: str) -> bool:
    """The first or last line of one run of the driver."""
    return _NEW_RUN.match(line) is not None


def starts_execution(line: str) -> bool:
    return _EXECUTION.match(line) is not None


def is_timed(line: str) -> bool:
    return line.endswith("%") and _TIMED.search(line) is not None
