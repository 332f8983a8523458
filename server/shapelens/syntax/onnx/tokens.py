"""The words of the syntax, and the patterns by which the parser finds its feet after an error.

No pattern looks past the next node or declaration, so that an edit cannot change how far earlier text is read.
"""

from __future__ import annotations

import re

ELEMENTS = (
    *("float", "double", "float16", "bfloat16", "bool", "string", "complex64", "complex128"),
    *(f"{sign}int{bits}" for sign in ("", "u") for bits in (64, 32, 16, 8, 4, 2)),
    *("float8e4m3fn", "float8e4m3fnuz", "float8e5m2", "float8e5m2fnuz", "float8e8m0"),
    *("float6e2m3", "float6e3m2", "float4e2m1", "undefined"),
)
CONTAINERS = ("seq", "optional", "map", "sparse_tensor", "opaque")
TYPE_WORDS = frozenset((*ELEMENTS, *CONTAINERS))
_SINGULAR = ("int", "float", "string", "tensor", "graph", "sparse_tensor", "type_proto")
KINDS = (*_SINGULAR, *(kind + "s" for kind in _SINGULAR))
# The keys of a header, and what each holds.
MODEL_KEYS = {
    **dict.fromkeys(("ir_version", "model_version"), "int"),
    **dict.fromkeys(("producer_name", "producer_version", "domain", "doc_string"), "string"),
    **{"opset_import": "ints by name", "metadata_props": "strings by name"},
}
FUNCTION_KEYS = {**dict.fromkeys(("domain", "overload", "doc_string"), "string"), "opset_import": "ints by name"}
MAX_DEPTH = 32
MAX_DIGITS = 400

# onnx knows only '#' comments. onnx-mlir drops whole lines that start with '//'.
BLANK = r"(?:[ \t\f\v\ufeff]++|[\r\n](?:[ \t]*+//[^\r\n]*+)?+|#[^\r\n]*+)*+"
WORD = r"[A-Za-z_][A-Za-z0-9_]*+"
INTEGER = r"-?[0-9]{1,20}+(?![\w.])"
_DIGITS = rf"[0-9]{{1,{MAX_DIGITS}}}+"
NUMBER = rf"-?(?:{_DIGITS}(?:\.(?:{_DIGITS})?+)?+(?:[eE][+-]?{_DIGITS})?+|(?i:infinity|inf|nan))(?![\w.])"
TYPE_START = rf'(?:{"|".join(sorted(TYPE_WORDS))})(?:[\[(]|[ \t]++[\w"\[(])'

_NAME = rf'(?:{WORD}|"(?:[^"\\\r\n=]++|\\.)*+")'
_LABEL = rf"(?:\[[ \t]*+{_NAME}?+[ \t]*+\]\s*+)?+"
# Neither a type, a graph nor a string, so in a sound file it is never the value of an attribute.
_CALL = (
    rf"[ \t]*+=\s*+(?!(?:{'|'.join(CONTAINERS)})\s*+\(){WORD}(?:[.:]{_NAME})*+\s*+"
    rf"(?:<|\((?:{_NAME}|[\s,]++)*+\)(?!{BLANK}=))"
)
NODE_START = rf"{_LABEL}{_NAME}{_CALL}"
NODE_LINE = rf"{_LABEL}{_NAME}(?:[ \t]*+,[ \t]*+{_NAME}?+)*+{_CALL}"
ATTRIBUTE_START = rf"{WORD}\s*+(?::\s*+{WORD}\s*+=|=\s*+(?:[-0-9\[]|{WORD}\s*+\([^()={{}}]*+\)\s*+=>))"
KEY = rf"(?:{'|'.join({**MODEL_KEYS, **FUNCTION_KEYS})})\s*+:\s*+[-0-9\"\[]"


def _string(marks: str, unless: str) -> str:
    """A string, without its closing quote. It ends early at one of `marks` where `unless` matches."""
    return rf'"(?:[^"\\{marks}]++|\\[\s\S]|(?!{unless})[{marks}])*+'


_NEXT_ITEM = rf",\s*+{TYPE_START}|\)\s*+(?:=>|{NODE_START})"
OPEN_NAME = _string(r"\r\n,)>", rf"[\r\n]|{_NEXT_ITEM}|[)>]\s*+\{{|\)\s*+<")
OPEN_STRING = _string(r"\r\n,)", rf"[\r\n][ \t]*+{NODE_LINE}|{_NEXT_ITEM}")
OPEN_PROSE = _string(r"\r\n,>", rf"[\r\n,][ \t]*+{KEY}|,[\r\n]++[ \t]*+{KEY}|>{BLANK}{_NAME}\s*+\({TYPE_START}")
OPEN_DOMAIN = _string(r"\r\n:>", r"[\r\n>]|: *+[0-9]++\s*+[,\]]")
CLOSING_QUOTE = r'"(?![\w/])'  # with a word after it, it rather opens the next string

_IS_WORD = re.compile(WORD).fullmatch
_ESCAPE = re.compile(r"\\([\s\S])")


def unquote(raw: str | None) -> str:
    """What a name or a string says. A backslash only takes the next character as it is."""
    if not raw or '"' not in raw:
        return raw or ""
    inner = raw.removeprefix('"').removesuffix('"')
    return _ESCAPE.sub(r"\1", inner) if "\\" in inner else inner


def quote(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def spelt(name: str) -> str:
    """A name with quotes only where it needs them."""
    return name if _IS_WORD(name) and name not in TYPE_WORDS else quote(name)
