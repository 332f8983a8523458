"""Diagnostics for a terminal: with excerpts of the source, or one to a line."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from shapelens.reports.data import BOM, Json, counted, headline, printable, start_of, width
from shapelens.reports.origins import origin_words, origins_of
from shapelens.text.buffer import Buffer

MAX_EXCERPT = 120  # characters of a line
MAX_MESSAGE = 500
_LEAD = 40  # characters that an excerpt keeps before the marked text
_COUNTS = ("tensors", "unknown", "unchecked_nodes")
_INHERENT = ("data", "undecided")  # reasons that a user can do nothing about

_COLORS = {
    "error": "1;31",
    "warning": "1;33",
    "information": "1;36",
    "hint": "1;32",
    "frame": "1;34",
    "fix": "1;32",
    "bold": "1",
}


def _paint(text: str, style: str, color: bool) -> str:
    return f"\x1b[{_COLORS[style]}m{text}\x1b[0m" if color else text


def _brief(message: str) -> str:
    """Cut in the middle, since a message ends with what was found."""
    half = MAX_MESSAGE // 2
    return printable(message if len(message) <= MAX_MESSAGE else f"{message[:half]} ... {message[-half:]}")


def _kind(diagnostic: Json, color: bool) -> str:
    return _paint(f"{diagnostic['severity']}[{diagnostic['code']}]", diagnostic["severity"], color)


def render_concise(files: Sequence[Json], color: bool = False) -> str:
    return "".join(
        f"{printable(file['path'])}:{start_of(found)}: {_kind(found, color)}: {_brief(headline(file, found))}\n"
        for file in files
        for found in file["diagnostics"]
    )


def render_full(files: Sequence[Json], sources: Mapping[str, str], color: bool = False) -> str:
    lines: list[str] = []
    for file in files:
        buffer = Buffer(sources[file["path"]].removeprefix(BOM) if file["diagnostics"] else "")
        for diagnostic in file["diagnostics"]:
            lines += _drawn(file, buffer, diagnostic, color)
    return "".join(f"{line}\n" for line in lines)


def _drawn(file: Json, buffer: Buffer, diagnostic: Json, color: bool) -> Iterator[str]:
    marks = [(diagnostic["range"], "^", diagnostic.get("label", ""), diagnostic["severity"])]
    marks += [(related["range"], "-", related["message"], "frame") for related in diagnostic["related"]]
    gutter = max(len(str(span["start"]["line"])) for span, *_ in marks)
    yield f"{_kind(diagnostic, color)}: {_paint(_brief(headline(file, diagnostic)), 'bold', color)}"
    where = f"{printable(file['path'])}:{start_of(diagnostic)}" + " of its dump" * ("binary" in file)
    yield f"{' ' * gutter}{_paint('-->', 'frame', color)} {where}"
    shown = None
    for span, sign, label, style in marks:
        number = span["start"]["line"]
        line, indent, length = _excerpt(buffer, span)
        if (number, line) != shown:
            yield f"{_paint(f'{number:>{gutter}} |', 'frame', color)} {line}".rstrip()
        shown = number, line
        underline = _paint(f"{sign * length} {_brief(label)}".rstrip(), style, color)
        yield f"{_paint(' ' * gutter + ' |', 'frame', color)} {' ' * indent}{underline}"
    for part, origin in origins_of(diagnostic):
        yield f"{_paint(part, 'frame', color)}: {_brief(origin_words(origin))}"
    for fix in diagnostic["fixes"]:
        yield f"{_paint('fix' if fix['safe'] else 'unsafe fix', 'fix', color)}: {_brief(fix['title'])}"
    yield ""


def _excerpt(buffer: Buffer, span: Json) -> tuple[str, int, int]:
    """The first line of a range, cut to fit, with the width of what precedes the range and of the range itself."""
    line = span["start"]["line"] - 1
    first, last = buffer.line_start(line), buffer.line_end(line)
    start = buffer.offset(line, span["start"]["column"] - 1)
    end = buffer.offset(line, span["end"]["column"] - 1) if span["end"]["line"] == line + 1 else last
    left = first if min(end, start + _LEAD) - first <= MAX_EXCERPT else start - _LEAD
    right = min(last, left + MAX_EXCERPT)
    end = min(end, right)

    def piece(start: int, end: int) -> str:
        return printable(buffer.slice(start, end).replace("\t", "    ").replace("\f", " "))

    before, marked = "..." * (left > first) + piece(left, start), piece(start, end)
    return before + marked + piece(end, right) + "..." * (right < last), width(before), max(width(marked), 1)


def _gaps(files: Sequence[Json]) -> Iterator[str]:
    """What was not checked. That shapes are unknown after an error which was shown is no news."""
    graphs = [file for file in files if "coverage" in file]
    reasons = [
        (file, reason)
        for file in graphs
        for reason in file["coverage"]["reasons"]
        if reason["kind"] != "error" or not any(found["severity"] == "error" for found in file["diagnostics"])
    ]
    if reasons:
        total, unknown, nodes = (sum(file["coverage"][key] for file in graphs) for key in _COUNTS)
        parts = [f"{unknown:,} of {counted(total, 'tensor')} not fully known"] * bool(unknown)
        parts += [f"{counted(nodes, 'node')} without a rule"] * bool(nodes)
        affected = sum(bool(file["coverage"]["reasons"]) for file in graphs)
        yield f"Not checked: {' and '.join(parts)}" + f", in {counted(affected, 'file')}" * (len(files) > 1) + "."
        file, reason = min(reasons, key=lambda pair: pair[1]["kind"] in _INHERENT)
        where = printable(file["path"]) + f":{start_of(reason)}" * ("binary" not in file)
        yield f"First reason: {where}: {_brief(reason['message'])}."
    plain = [file for file in files if not file["dialect"] and "skipped" not in file]
    plain = [file for file in plain if all(found["code"] != "empty-file" for found in file["diagnostics"])]
    if plain:
        yield f"No graph, so only the syntax was checked: {_first_of(plain)}."
    if skipped := [file for file in files if "skipped" in file]:
        yield f"No YOLO model or Darknet network, so not checked: {_first_of(skipped)}."


def _first_of(files: Sequence[Json]) -> str:
    return printable(files[0]["path"]) + f" and {len(files) - 1:,} more" * (len(files) > 1)


def render_tally(files: Sequence[Json]) -> str:
    """What was checked, fixed and found, and what --fix would do."""
    diagnostics = [found for file in files for found in file["diagnostics"]]
    counts = Counter(found["severity"] for found in diagnostics)
    nouns = {"error": "error", "warning": "warning", "information": "note", "hint": "hint"}
    failed = sum("error" in file for file in files)
    found = ", ".join(counted(counts[severity], noun) for severity, noun in nouns.items() if counts[severity])
    lines = [f"Fixed {printable(file['path'])}: {_brief(title)}" for file in files for title in file.get("fixed", ())]
    gaps = list(_gaps([file for file in files if "error" not in file]))
    checked = sum("error" not in file and "skipped" not in file for file in files)
    if checked or not files:
        clean = "nothing wrong in what could be checked" if gaps else "no problems"
        lines.append(f"Checked {counted(checked, 'file')}: {found or clean}.")
    lines += gaps
    if failed and len(files) > 1:
        lines.append(f"{counted(failed, 'file')} had a fault in the call or on disk.")
    dumps = {file.get("dump_format", "") for file in files if "binary" in file and file["diagnostics"]}
    for form in sorted(dumps):
        model, flag = ("an ONNX", f" --format {form}") if form else ("another" if len(dumps) > 1 else "a", "")
        lines.append(f"Lines in {model} binary model are those of 'shapelens dump MODEL{flag}'.")
    lines += _mendable([file for file in files if "binary" not in file], "", "; look at --diff first")
    lines += _mendable([file for file in files if file.get("dump_format")], " --output FILE", "")
    return "".join(f"{line}\n" for line in lines)


def _mendable(files: Sequence[Json], flags: str, caution: str) -> Iterator[str]:
    grave = (found for file in files for found in file["diagnostics"] if found["severity"] in ("error", "warning"))
    safe = Counter(any(fix["safe"] for fix in found["fixes"]) for found in grave if found["fixes"])
    if safe[True]:
        yield f"{safe[True]:,} can be fixed with --fix{flags}."
    if safe[False]:
        yield f"{safe[False]:,} can be fixed with --fix --unsafe-fixes{flags}{caution}."
