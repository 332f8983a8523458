"""YAML as nodes that know their lines. No tag is ever constructed, and every scalar stays text."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import contextmanager

import yaml

from shapelens.syntax.usage import UsageError, one_of

MAX_DEPTH = 20
MAX_VALUES = 50_000  # with every alias written out


class Mistake(Exception):
    """The line and column start at 0."""

    def __init__(self, message: str, line: int, column: int = 0) -> None:
        super().__init__(message)
        self.message = message
        self.line = line
        self.column = column


def mistake(at: yaml.Node | yaml.Event, message: str) -> Mistake:
    assert at.start_mark is not None
    return Mistake(message, at.start_mark.line, at.start_mark.column)


@contextmanager
def blamed_on(node: yaml.Node) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise mistake(node, str(error)) from error


def compose(text: str) -> yaml.Node | None:
    try:
        _check_size(text)
        root: yaml.Node | None = yaml.compose(text, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        assert mark is not None
        message = ", ".join(filter(None, (error.context, error.problem)))
        opening, found = (text[at.index : at.index + 1] for at in (error.context_mark or mark, mark))
        if found == "\t":
            message = "YAML allows no tab here; use spaces"
        elif opening == "*":
            message += "; a glob that starts with * needs quotes"
        elif opening == found == "[" and isinstance(error, yaml.parser.ParserError):
            message += '; inside [ ], an expression with brackets needs quotes, as in "size[0]"'
        raise Mistake(message, mark.line, mark.column) from error
    except yaml.reader.ReaderError as error:
        raise Mistake("YAML allows no control characters", text.count("\n", 0, error.position)) from error
    return root


def _check_size(text: str) -> None:
    """Counts from the events, before anything recurses or follows an alias."""
    total = 0
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, yaml.SafeLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, total))
            sizes[event.anchor] = MAX_VALUES  # an alias inside its own anchor has no end
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = total - before
        total += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(opened) > MAX_DEPTH:
            raise mistake(event, f"the file nests more than {MAX_DEPTH} deep")
        if total > MAX_VALUES:
            raise mistake(event, f"the file has more than {MAX_VALUES:,} values, with its aliases written out")


def is_null(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and node.tag.endswith(":null")


def _unexpected(node: yaml.Node, what: str) -> Mistake:
    # `repr` shows a no-break space, which makes `key: value` one word.
    found = f", but found {node.value[:80]!r}" if isinstance(node, yaml.ScalarNode) and node.value else ""
    return mistake(node, f"expected {what}{found}")


def scalar(node: yaml.Node, what: str) -> str:
    if not isinstance(node, yaml.ScalarNode) or is_null(node):
        raise _unexpected(node, what)
    return str(node.value)


def choice(node: yaml.Node, choices: Collection[str], what: str) -> str:
    with blamed_on(node):
        return one_of(scalar(node, f"a {what}: {', '.join(choices)}"), choices, what)


def items(node: yaml.Node, what: str) -> list[yaml.Node]:
    if not (isinstance(node, yaml.SequenceNode) or is_null(node)):
        raise _unexpected(node, what)
    return [] if is_null(node) else list(node.value)


def entries(node: yaml.Node, what: str, keys: Collection[str] | None = None, word: str = "key") -> dict[str, yaml.Node]:
    """A mapping's values by key. With `keys`, no others are allowed."""
    if not (isinstance(node, yaml.MappingNode) or is_null(node)):
        raise _unexpected(node, what)
    found: dict[str, yaml.Node] = {}
    for key, value in () if is_null(node) else node.value:
        name = scalar(key, "a name") if keys is None else choice(key, keys, word)
        if name in found:
            raise mistake(key, f"'{name}' is given twice")
        found[name] = value
    return found
