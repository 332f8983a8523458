"""However a file is saved or spelt, the shapes are the same, and diagnostics and fixes meet the same text."""

import re
from functools import cache
from itertools import count

import pytest

from shapelens.dialects.detect import classify
from shapelens.text.files import decode, encode
from tests.commands import run
from tests.robustness.forms import samples

SAMPLES = samples()
BOM = "\ufeff"
_COMMENT = r"(?m)^[ \t]*(?:#|//).*\n|  (?:#|//) .*"
_STRING = r'"(?:[^"\\]|\\.)*"'


def outside_strings(pattern, new):
    def change(text):
        plain = re.sub(_COMMENT, "", text)
        return re.sub(rf"(?P<string>{_STRING})|{pattern}", lambda match: match["string"] or new(match), plain)

    return change


def in_strings(new):
    return lambda text: re.sub(r'"([\w/:]+)"', lambda match: new(match[1]), re.sub(_COMMENT, "", text))


def commented(words):
    return lambda text: f"# {words}\n" + re.sub(r"(?<=[{})])\n", f" # {words}\n", text)


def as_lines(match):
    return " ".join(f"{match['name']}: {value}" for value in match["values"].split(","))


def as_list(match):
    return f"{match['name']}: [{', '.join(re.findall(r'(?<=: )[-0-9]+', match[0]))}]"


SAVED = {
    "byte order mark": lambda text: BOM + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "tabs": lambda text: re.sub(r"(?m)^(?=.) *", lambda match: "\t" * (1 + len(match[0]) // 2), text),
    "no last line end": str.rstrip,
    "other scripts": commented('卷积 свёртка שכבה 😀 \u2028 \x85 } "'),
    "Latin-1": commented(decode("café ÿ größe".encode("latin-1"))),
}
ONE_LINE = {"one line": lambda text: BOM + " ".join(re.sub(_COMMENT, "", text).split())}
SPELT = {
    "angle brackets": outside_strings("[{}]", lambda match: {"{": "<", "}": ">"}[match[0]]),
    "colons": outside_strings(r"(?<=\w) \{", lambda match: ": {"),
    "commas": outside_strings(r"\}(?![,\]])|: [\w.-]+", lambda match: match[0] + ","),
    "semicolons": outside_strings(r"\}(?![,\]])|: [\w.-]+", lambda match: match[0] + " ;"),
    "lists": outside_strings(r"\b(?P<name>dims?|ints): -?\d+(?:\s+(?P=name): -?\d+)*", as_list),
    "no lists": outside_strings(r"\b(?P<name>\w+): \[(?P<values>[-\d, ]+)\]", as_lines),
    "single quotes": in_strings(lambda word: f"'{word}'"),
    "adjacent strings": in_strings(lambda word: f"\"{word[:1]}\" '{word[1:]}'"),
    "escapes": in_strings(lambda word: f'"\\{ord(word[0]):03o}{word[1:]}"'),
    "hex": outside_strings(
        r"\b(?P<name>dim|size|dim_value|pad|i): (?P<n>\d+)", lambda m: f"{m['name']}: {int(m['n']):#x}"
    ),
    "octal": outside_strings(
        r"\b(?P<name>dim|size|dim_value|pad|i): (?P<n>\d+)", lambda m: f"{m['name']}: 0{int(m['n']):o}"
    ),
}


def changes_for(text):
    kind = classify(text, "")[0]
    if kind[0] == "yolo":  # YAML allows no tab before a key or a row
        return {name: change for name, change in SAVED.items() if name != "tabs"}
    return SAVED | ({} if kind[0] in ("migraphx", "darknet") else ONE_LINE if kind[1] == "syntax" else ONE_LINE | SPELT)


@cache
def result(text):
    return run("shapes", "--format", "json", "-", stdin=encode(text)).files[0]


def marked(text, found):
    """The text that a diagnostic's range covers, by lines and columns as an editor counts them."""
    text = text.removeprefix(BOM)
    starts = dict(zip(count(1), [0, *(match.end() for match in re.finditer(r"\r\n?|\n", text))]))
    start, end = (starts[at["line"]] + at["column"] - 1 for at in (found["range"]["start"], found["range"]["end"]))
    return text[start:end]


def said(text, spelt=lambda marked: marked):
    diagnostics = result(text)["diagnostics"]
    return [(found["code"], found["message"], spelt(marked(text, found)).split()) for found in diagnostics]


def fixed(text):
    return run("check", "--fix", "--unsafe-fixes", "-", stdin=encode(text)).out


@pytest.mark.parametrize("name", SAMPLES)
def test_the_same_shapes_and_places(name):
    text = SAMPLES[name]
    for how, change in changes_for(text).items():
        changed = change(text)
        assert result(changed)["tensors"] == result(text)["tensors"], how
        if how in SPELT:
            assert said(changed, lambda marked: marked[:1]) == said(text, lambda marked: marked[:1]), how
        else:
            assert said(changed) == said(text), how


@pytest.mark.parametrize("name", [name for name in SAMPLES if "broken" in name])
def test_a_fix_keeps_the_bytes(name):
    text = SAMPLES[name]
    mended = fixed(text)
    assert mended != text
    for how, change in changes_for(text).items():
        if how in SAVED:
            assert fixed(change(text)) == change(mended), how
        else:
            assert result(fixed(change(text)))["tensors"] == result(mended)["tensors"], how
