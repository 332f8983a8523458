"""JUnit XML: a suite for each file, which fails just where the exit status does."""

from __future__ import annotations

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from shapelens.reports.data import Json, fails, headline, notes, printable, start_of
from shapelens.reports.mentions import origin_lines


def render_junit(files: Sequence[Json], strict: bool) -> str:
    root = Element("testsuites", name="shapelens")
    root.extend([_suite(file, strict) for file in files])
    _count(root)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _suite(file: Json, strict: bool) -> Element:
    path = printable(file["path"])
    suite = Element("testsuite", name=path)
    for found in file["diagnostics"]:
        case = SubElement(suite, "testcase", name=f"{found['code']} at {start_of(found)}", classname=path, file=path)
        message = headline(file, found)
        if not file.get("binary"):
            case.set("line", str(found["range"]["start"]["line"]))
        if fails(found, strict):
            detail = SubElement(case, "failure", type=found["code"], message=printable(message))
        else:
            detail = SubElement(case, "system-out")
        lines = [f"{path}:{start_of(found)}: {found['severity']}: {message}", *origin_lines(found), *notes(file, found)]
        detail.text = "\n".join(map(printable, lines))
    if "error" in file or not file["diagnostics"]:
        case = SubElement(suite, "testcase", name="check", classname=path, file=path)
        if "error" in file:
            SubElement(case, "error", message=printable(file["error"]))
        elif "skipped" in file:
            SubElement(case, "skipped", message="This is no YOLO model or Darknet network")
    _count(suite)
    return suite


def _count(element: Element) -> None:
    for key, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
        element.set(key, str(sum(1 for _ in element.iter(tag))))
