"""The layout in which MIGraphX itself prints."""

from __future__ import annotations

import re

from shapelens.syntax.migraphx.cursor import items
from shapelens.syntax.migraphx.line import is_header, is_instruction, is_remark, parse_line
from shapelens.syntax.tree import Field

_LINE_END = re.compile(r"\r\n?|\n")
_BOM = "\ufeff"


def format_program(text: str) -> str:
    ending = _LINE_END.search(text)
    lines: list[str] = []
    after_code = False
    for written in _LINE_END.split(text):
        line = written.removeprefix(_BOM).strip()
        if (after_code and is_header(line)) or (not line and lines and lines[-1]):
            lines.append("")
        after_code = bool(line) and not is_remark(line)
        if line:
            lines.append(_line(line) if after_code else line)
    if lines and lines[-1]:
        lines.append("")
    return _BOM * text.startswith(_BOM) + (ending[0] if ending else "\n").join(lines)


def _line(line: str) -> str:
    field, parse_error = parse_line(line)
    if field is None or parse_error:
        return line
    if is_instruction(field):
        return "".join(map(_part, field.children))
    name = field.children[0]
    return f'module: "{name.raw}" {line[field.value_start + name.size + 1 :].lstrip()}'.rstrip()


def _part(field: Field) -> str:
    raw, names = field.raw or "", [child.raw or "" for child in field.children]
    match field.name:
        case "name":
            return f"{raw} = "
        case "parameter":
            return f":{raw}"
        case "attributes":
            return f"[{','.join(f'{child.name}={_braces(child.raw)}' for child in field.children)}]"
        case "values":
            return "{ ... }" if raw[1:-1].strip() == "..." else _braces(raw)
        case "inputs":
            return f"({','.join(names)})"
        case "modules":
            return f", [{', '.join(names)}]"
        case "shape":
            return f" -> {_shape(field)}"
    return f" {raw}" if raw.startswith("#") else raw


def _shape(field: Field) -> str:
    if field.is_list:
        return f"[{', '.join(map(_shape, field.children))}]"
    return ", ".join(_braces(child.raw) for child in field.children)


def _braces(raw: str | None) -> str:
    """A list with one blank after each comma; any other value as it is."""
    if not raw or raw[0] != "{" or raw[-1] != "}":
        return raw or ""
    return "{" + ", ".join(part for _, part in items(raw)) + "}"
