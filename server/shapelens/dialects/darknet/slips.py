"""Lines that Darknet accepts, but reads otherwise than they look."""

import re
from collections.abc import Iterator

from shapelens.dialects.darknet.catalog import CHOICES, EVERY_KEY, FORKS_ACTIVATIONS, KINDS, Kind
from shapelens.dialects.darknet.read import atoi, key_place, keys_of, number_place
from shapelens.graph.diagnostic import Diagnostic, Related
from shapelens.graph.model import Node
from shapelens.syntax.darknet import squeezed
from shapelens.syntax.spelling import closest, did_you_mean
from shapelens.syntax.tree import At, Place

MAX_LINES = 200  # of one section

_PLAIN = re.compile(r"\s*+[-+]?\s*+[0-9]{1,10}(?:\.0*+)?\s*+")
_MISWRITTEN = re.compile(r"(\w++)[\s:]++(\S.*)")


def misspelt(kind: Kind, key: str) -> str | None:
    """Another section's key is in the wrong place, however like one of this section's it looks."""
    return None if key in EVERY_KEY else closest(key, kind.keys)


def forks_keys(node: Node) -> list[str]:
    kind = KINDS[node.op]
    strangers = [key for key in node.attrs if key not in EVERY_KEY][:MAX_LINES]
    return [key for key in strangers if key.isidentifier() and not misspelt(kind, key)]


def slips(node: Node, line_end: str) -> Iterator[Diagnostic]:
    kind, keys = KINDS[node.op], keys_of(node.at)
    for at in list(node.at.children())[:MAX_LINES]:
        key = squeezed(at.field.name)
        if not at.field.raw:
            yield _without_value(at)
        elif key not in kind.keys:
            yield from _unread(node, kind, key, at)
        elif keys[key] == at:
            yield from _misread(node, kind, key, at, line_end)
        elif node.attrs[key] != squeezed(at.field.raw):
            message = f"Darknet reads only the first '{key}' of a section, so this one has no effect"
            first = Related(keys[key].place, "this one counts")
            yield _warning("duplicate-field", message, at.place)._replace(related=(first,))


def _warning(code: str, message: str, place: Place, replacement: str | None = None) -> Diagnostic:
    return Diagnostic(code, "warning", message, place, replacement=replacement)


def _without_value(at: At) -> Diagnostic:
    match = _MISWRITTEN.fullmatch(at.field.name)
    meant = f"{match[1]}={match[2]}" if match and match[1] in EVERY_KEY else None
    return _warning(
        "invalid-value", "Darknet skips a line that is not key=value" + did_you_mean(meant), at.place, meant
    )


def _unread(node: Node, kind: Kind, key: str, at: At) -> Iterator[Diagnostic]:
    """Other programs keep settings in [net], where Darknet itself says nothing of them."""
    message, meant = f"Darknet does not read '{key}' in [{node.op}]", misspelt(kind, key)
    if meant and meant not in node.attrs:
        default = kind.numbers.get(meant)
        message += f", so {meant} keeps its default" + (f" of {default}" if default is not None else "")
        yield _warning("unknown-field", message + did_you_mean(meant), key_place(at), meant)
    elif kind is not KINDS["net"] and (meant or key in EVERY_KEY or not key.isidentifier()):
        yield _warning("unknown-field", message, key_place(at))


def _misread(node: Node, kind: Kind, key: str, at: At, line_end: str) -> Iterator[Diagnostic]:
    raw, place = at.field.raw or "", number_place(at)
    value, comment = raw[: place.end - place.start], raw[place.end - place.start :]
    is_list = key == "layers" or (key == "from" and node.op == "shortcut")
    aside = Place(at.block, place.end, at.place.end), line_end + comment.lstrip()
    if is_list and "," in comment:
        extra = ", ".join(str(atoi(piece)) for piece in comment.split(",")[1:9])
        message = f"Darknet counts the commas in this comment too, so {key} also names {extra}"
        yield _warning("invalid-value", message, *aside)
    if key in CHOICES and comment:
        yield _warning(
            "invalid-value", f"Darknet takes this comment for a part of the {key}, and knows none such", *aside
        )
    elif key == "activation" and squeezed(value) not in (*CHOICES[key], *FORKS_ACTIVATIONS):
        meant = closest(value, CHOICES[key])
        message = f"Darknet has no activation '{value}', and takes relu" + did_you_mean(meant)
        yield _warning("unknown-enum-value", message, place, meant)
    pieces = value.split(",") if is_list or key == "mask" else [value] * (key in kind.numbers or key == "from")
    if not all(map(_PLAIN.fullmatch, pieces)):
        read = ",".join(str(atoi(piece)) for piece in pieces)
        meant = value.rstrip(", \t") if value.endswith(",") else None
        yield _warning("invalid-value", f"Darknet reads '{value}' as {read}", place, meant)
