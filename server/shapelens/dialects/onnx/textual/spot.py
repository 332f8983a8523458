"""What belongs at a cursor. The text before it is parsed with one more letter, and that letter's field tells."""

from __future__ import annotations

import re
from collections.abc import Sequence

from shapelens.dialects.onnx.base import OnnxDialect
from shapelens.dialects.onnx.model import function_key
from shapelens.dialects.onnx.textual.read import read_node
from shapelens.dialects.onnx.textual.values import part, text_of
from shapelens.graph.context import FileFacts
from shapelens.graph.spot import Spot, Word
from shapelens.syntax.onnx import tokens
from shapelens.syntax.onnx.signature import INFO, INPUT, NODES, OUTPUT
from shapelens.syntax.tree import At, Block

_PROBE = "x"
_REST_OF_WORD = re.compile(r"\w*+")
_REST_OF_QUOTED = re.compile(r'(?:[^"\s,)>\\]|\\.)*+"?')
_TYPES = [
    *(Word(name, "element type") for name in tokens.ELEMENTS),
    *(Word(name, "type") for name in tokens.CONTAINERS),
]
_KINDS = [Word(kind, "type of attribute") for kind in tokens.KINDS]
_KEY_DOCS = {
    "ir_version": "The version of the file format.",
    "opset_import": 'The version of each domain of operators. The standard domain is "".',
    "domain": "The namespace of this model or function.",
    "overload": "Tells apart functions of one name and domain.",
}
_VALUES = {"string": '"$1"', "ints": "[$1]", "floats": "[$1]", "strings": '["$1"]', "ints by name": '["$1": $2]'}


def spot(dialect: OnnxDialect, block: Block, text: str, offset: int, facts: FileFacts) -> Spot | None:
    path = _path_to_end(dialect, block.path[0], text[:offset] + _PROBE)
    line = re.split("[\r\n]", text[:offset])[-1]
    if not path and block.parse_errors and "=" in line:
        # After a mistake the parser passes over all but a whole node, and this one is half typed.
        path = _path_to_end(dialect, NODES, line + _PROBE)
    if len(path) < 2:
        return None
    *_, parent, leaf = path
    quoted = (leaf.field.raw or "").startswith('"')
    rest = (_REST_OF_QUOTED if quoted else _REST_OF_WORD).match(text, offset)
    start, end = offset + len(_PROBE) - leaf.field.size, rest.end() if rest else offset
    complete = text[end:].lstrip().startswith((":", "="))
    name, holder = leaf.field.name, parent.field.name
    if name == "input":
        return Spot("tensor", start, end)
    if name == "op":
        return Spot("operator", start, end)
    if name == "kind":
        return Spot("value", start, end, _KINDS)
    if name == "element" or (name, holder) == ("key", "type"):
        return Spot("value", start, end, _TYPES)
    if name == "key":
        keys = tokens.FUNCTION_KEYS if path[0].field.name == "function" else tokens.MODEL_KEYS
        words = [Word(key, holds, _KEY_DOCS.get(key, "")) for key, holds in keys.items()]
        return Spot("field", start, end, words if complete else _with_values(words, ": "))
    if name != "name":
        return None
    if holder == "attribute" and part(path[-4].field, "op"):
        words = _attributes(dialect, path[-4], facts)
        return Spot("attribute", start, end, words if complete else _with_values(words, " = "))
    if holder == "reference" and path[0].field.name == "function":
        return Spot("value", start, end, [Word(each, "attribute of the function") for each in _given(path[0])])
    if holder in (INPUT, OUTPUT, INFO) and not part(parent.field, "type"):
        return Spot("value", start, end, _TYPES)
    return Spot("tensor", start, end) if holder in (OUTPUT, INFO) else None


def _path_to_end(dialect: OnnxDialect, section: str, text: str) -> list[At]:
    """The fields around the last letter of a text, outermost first; none if it is in no word."""
    at, start = None, 0
    for each in dialect.syntax.scan(text, (section, False)):
        if each.field and start + each.field_start + each.field.size == len(text):
            at = At(each, each.field, each.field_start)
        start += each.size
    path = [at] if at else []
    while path and path[-1].field.raw is None:
        last = list(path[-1].children())[-1:]
        path = path + last if last and last[0].place.end == path[0].place.end else []
    return path


def _given(holder: At) -> list[str]:
    listed = part(holder.field, "attributes")
    return [text_of(attribute, "name") for attribute in listed.children] if listed else []


def _attributes(dialect: OnnxDialect, at: At, facts: FileFacts) -> list[Word]:
    node, taken = read_node(at), _given(at)[:-1]
    function = facts.fact(function_key(node.data.domain, node.op, node.data.overload))
    defaults = function.data.attributes.items() if function else ()
    words = dialect.attributes(node, facts) or [Word(name, value.kind if value else "") for name, value in defaults]
    return [word for word in words if word.text not in taken]


def _with_values(words: Sequence[Word], joint: str) -> list[Word]:
    kinds = (re.split(r",| =", word.detail)[0] for word in words)
    return [
        word._replace(snippet=word.text + joint + _VALUES.get(kind, "")) if word.text.isidentifier() else word
        for word, kind in zip(words, kinds, strict=True)
    ]
