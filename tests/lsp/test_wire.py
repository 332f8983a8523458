"""Values of enumerations that only a newer client knows."""

from enum import EnumType
from typing import get_args

import attrs
from lsprotocol import types

from shapelens.lsp import wire
from tests.commands import BAD
from tests.lsp.raw import position

NEWER = {
    "general": {"positionEncodings": ["utf-64", "utf-8"]},
    "workspace": {
        "workspaceEdit": {"resourceOperations": ["copy", "create"], "failureHandling": "retry"},
        "symbol": {"symbolKind": {"valueSet": [1, 99]}, "tagSupport": {"valueSet": [99]}},
    },
    "textDocument": {
        "hover": {"contentFormat": ["asciidoc", "markdown"]},
        "completion": {"insertTextMode": 99, "completionItemKind": {"valueSet": [99]}},
        "publishDiagnostics": {"tagSupport": {"valueSet": [99]}},
        "rename": {"prepareSupportDefaultBehavior": 99},
    },
}


def test_a_newer_client_is_served(raw):
    assert raw.greet(NEWER, trace="compact")["positionEncoding"] == "utf-8"
    raw.open("untitled:a", BAD)
    document = {"textDocument": {"uri": "untitled:a"}}
    whole = {"start": position(0, 0), "end": position(99, 0)}
    theirs = {"range": whole, "message": "", "severity": 99, "tags": [99]}
    context = {"diagnostics": [theirs], "triggerKind": 99, "only": ["quickfix", "newer"]}
    actions = raw.ask("textDocument/codeAction", document | {"range": whole, "context": context})["result"]
    assert "pad: 1" in actions[0]["title"]
    asked = document | {"position": position(0, 0), "context": {"triggerKind": 99}}
    assert "result" in raw.ask("textDocument/completion", asked)
    item = {"label": "x", "kind": 99, "tags": [99], "insertTextFormat": 99}
    item["documentation"] = {"kind": "asciidoc", "value": "x"}
    assert raw.ask("completionItem/resolve", item)["result"] == item


def enumerations(annotation):
    if isinstance(annotation, EnumType):
        return [annotation]
    return [found for part in get_args(annotation) for found in enumerations(part)]


def test_every_field_of_the_protocol_takes_an_unknown_value():
    converter = wire.converter()
    classes = [kind for kind in vars(types).values() if isinstance(kind, type) and attrs.has(kind)]
    fields = {field.type for kind in classes for field in attrs.fields(kind) if enumerations(field.type)}
    assert len(fields) > 40
    for annotation in fields:
        value = "newer" if issubclass(enumerations(annotation)[0], str) else 99
        sent = [value] if "Sequence" in str(annotation) else value
        taken = converter.structure(sent, annotation)
        assert (list(taken) if isinstance(sent, list) else taken) == sent, annotation
