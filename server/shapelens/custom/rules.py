"""The rule for a custom operator, checked and parsed from its JSON form."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from shapelens.custom.expressions import MAX_NUMBER, Term, parse
from shapelens.custom.rule_types import as_numbers, as_words, is_word
from shapelens.shapes.dtypes import KNOWN
from shapelens.syntax.spelling import closest
from shapelens.syntax.usage import UsageError, one_of

MAX_ITEMS = 64  # of any list in a rule
RULE_KEYS = ("like", "inputs", "attributes", "require", "outputs", "guess")
TENSOR_KEYS = ("shape", "type")

Path: TypeAlias = tuple[str | int, ...]

is_type_name = re.compile(r"[A-Z]\d?").fullmatch


class RuleError(UsageError):
    """`path` leads from the rule to the value at fault."""

    def __init__(self, message: str, path: Path) -> None:
        super().__init__(message)
        self.path = path


class Written(NamedTuple):
    """A dim or a requirement. With no `term` it is any size, and with `many` any number of axes."""

    text: str
    term: Term | None = None
    many: bool = False

    @property
    def name(self) -> str | None:
        return str(self.term.value) if self.term and self.term.form == "name" else None


class Pattern(NamedTuple):
    dims: tuple[Written, ...]
    type: str | None

    def __str__(self) -> str:
        return f"{self.type or ''}[{', '.join(dim.text for dim in self.dims)}]"


class Rule(NamedTuple):
    like: str | None
    inputs: tuple[Pattern, ...]
    attributes: Mapping[str, Any]  # with their defaults
    require: tuple[Written, ...]
    outputs: tuple[Pattern, ...]
    is_guess: bool = False


@lru_cache(maxsize=1024)
def load_rule(text: str) -> Rule:
    """From JSON text, which is how `Options` holds a rule. Raises RuleError."""
    data = _mapping(json.loads(text), (), "'like', or 'outputs'", RULE_KEYS)
    if "like" in data:
        if other := next((key for key in data if key != "like"), None):
            raise RuleError(f"a rule with 'like' takes no '{other}'", (other,))
        return Rule(_text(data["like"], ("like",), "an operator's name"), (), {}, (), ())
    if "outputs" not in data:
        raise RuleError("a rule needs 'like' or 'outputs'", ())
    attributes = _attributes(data.get("attributes"))
    inputs, outputs = ([_pattern(*pair) for pair in _list(data.get(key), (key,))] for key in ("inputs", "outputs"))
    require = [_expression(*pair) for pair in _list(data.get("require"), ("require",))]
    rule = Rule(None, tuple(inputs), attributes, tuple(require), tuple(outputs))
    _check_names(rule)
    _check_numbers(rule)
    if not isinstance(data.get("guess", False), bool):
        raise RuleError("expected true or false", ("guess",))
    return rule._replace(is_guess=data.get("guess", False) and _is_unedited(rule))


def _is_unedited(rule: Rule) -> bool:
    """Whether it still says only what a starting rule does: the first output is as the first input."""
    given, made = ([str(pattern) for pattern in side] for side in (rule.inputs, rule.outputs))
    return not (rule.attributes or rule.require) and made[:1] == given[:1] and {*given[1:], *made[1:]} <= {"[...]"}


@contextmanager
def _at(path: Path) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise RuleError(str(error), path) from error


def _mapping(data: object, path: Path, what: str, keys: Collection[str] | None = None) -> dict[str, Any]:
    if not isinstance(data, dict) or len(data) > MAX_ITEMS:
        raise RuleError(f"expected {what}", path)
    for key in data:
        with _at((*path, key)):
            one_of(key, data if keys is None else keys, "key")
    return data


def _list(data: object, path: Path) -> list[tuple[Any, Path]]:
    if not isinstance(data, list | None):
        raise RuleError(f"expected a list for '{path[-1]}'", path)
    if data and len(data) > MAX_ITEMS:
        raise RuleError(f"a list may have {MAX_ITEMS} entries, but this one has {len(data):,}", path)
    return [(item, (*path, index)) for index, item in enumerate(data or ())]


def _text(data: object, path: Path, what: str) -> str:
    if not isinstance(data, str | int | float) or data == "":
        raise RuleError(f"expected {what}", path)
    return str(data).strip()


def _expression(data: object, path: Path) -> Written:
    text = _text(data, path, "an expression")
    with _at(path):
        return Written(text, parse(text))


def _attributes(data: object) -> dict[str, Any]:
    found = _mapping({} if data is None else data, ("attributes",), "defaults by name, as in 'stride: 1'")
    for name, default in found.items():
        path = ("attributes", name)
        if _expression(name, path).name != name:
            raise RuleError(f"'{name}' cannot be a name in an expression", path)
        for value, where in _list(default, path) if isinstance(default, list | None) else [(default, path)]:
            if not (isinstance(value, str) or (isinstance(value, int | float) and abs(value) < MAX_NUMBER)):
                raise RuleError("expected a number, a word, a list of these, or null for no default", where)
    return found


def _pattern(data: object, path: Path) -> Pattern:
    what = "a list of dims, as in '- [n, c, h, w]', or 'shape' and 'type'"
    found = {"shape": data} if isinstance(data, list) else _mapping(data, path, what, TENSOR_KEYS)
    dims = tuple(_dim(*pair) for pair in _list(found.get("shape", ["..."]), (*path, "shape")))
    dtype = _text(found["type"], (*path, "type"), "a type") if "type" in found else None
    if dtype and not is_type_name(dtype) and dtype not in KNOWN:
        near = closest(dtype, KNOWN) or next((known for known in ("float32", "int32") if dtype == known[:-2]), None)
        hint = f"did you mean '{near}'?" if near else "expected one such as float32, or a name such as T"
        raise RuleError(f"unknown type '{dtype[:80]}'; {hint}", (*path, "type"))
    return Pattern(dims, dtype)


def _dim(data: object, path: Path) -> Written:
    text = "?" if data is None else _text(data, path, "a size, a name, an expression, or null for an unknown size")
    if text in ("?", "..."):
        return Written(text, many=text == "...")
    dim = _expression(text.removesuffix("..."), path)._replace(text=text, many=text.endswith("..."))
    if dim.many and not dim.name:
        raise RuleError("only a name can stand before '...'", path)
    if text.startswith("-") and text[1:].isdigit():
        raise RuleError("a size cannot be negative; write null for an unknown one", path)
    return dim


def _check_names(rule: Rule) -> None:
    """Each name is an attribute or stands alone in an input's shape, and is either one dim or a run of them."""
    is_run: dict[str, bool] = {}
    for index, pattern in enumerate(rule.inputs):
        if sum(dim.many for dim in pattern.dims) > 1:
            raise RuleError("an input's shape can have only one '...'", ("inputs", index))
        for dim in pattern.dims:
            if dim.name and dim.name not in rule.attributes:
                is_run.setdefault(dim.name, dim.many)
    types = {pattern.type for pattern in rule.inputs}
    for key, patterns in (("inputs", rule.inputs), ("outputs", rule.outputs)):
        for index, pattern in enumerate(patterns):
            if pattern.type and is_type_name(pattern.type) and pattern.type not in types:
                raise RuleError(f"no input has the type {pattern.type}", (key, index, "type"))
            for axis, dim in enumerate(pattern.dims):
                with _at((key, index, "shape", axis)):
                    _check_uses(dim, [*is_run, *rule.attributes])
                    if is_run.get(dim.name or "", dim.many) != dim.many:
                        meant = f"{dim.name}{'...' * (not dim.many)}"
                        raise UsageError(f"an input has this name as '{meant}'; write it so here too")
    for index, requirement in enumerate(rule.require):
        with _at(("require", index)):
            _check_uses(requirement, [*is_run, *rule.attributes])


def _check_numbers(rule: Rule) -> None:
    """A word where a number is needed would make the size unknown, and so turn the rule off without a sign."""
    terms: dict[Path, Term | None] = {("require", index): written.term for index, written in enumerate(rule.require)}
    for key, patterns in (("inputs", rule.inputs), ("outputs", rule.outputs)):
        for index, pattern in enumerate(patterns):
            terms |= {(key, index, "shape", axis): dim.term for axis, dim in enumerate(pattern.dims)}
    words = {name for term in terms.values() if term for name in as_words(term)}
    advice = "write a number, true or false, without quotes"
    for path, term in terms.items():
        for part in as_numbers(term, rule.attributes) if term else ():
            name = str(part.value)
            if is_word(part):
                raise RuleError(f"'{name[:80]}' is a word, but a number is needed here; {advice}", path)
            default = rule.attributes.get(name) if part.form == "name" and name not in words else None
            where = ("attributes", name)
            for value, place in _list(default, where) if isinstance(default, list) else [(default, where)]:
                if isinstance(value, str):
                    message = f"the rule needs '{name}' as a number, but its default '{value[:80]}' is a word"
                    raise RuleError(f"{message}; {advice}", place)


def _check_uses(written: Written, known: Collection[str]) -> None:
    for name in written.term.names() if written.term else ():
        if name not in known:
            near = closest(name, known)
            hint = f"did you mean '{near}'?" if near else "name it in an input's shape, or list it under 'attributes'"
            raise UsageError(f"unknown name '{name}'; {hint}")
