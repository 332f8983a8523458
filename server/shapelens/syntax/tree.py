"""The tree that every parser builds: shared fields inside blocks that tile the text."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol


class Field:
    """`name: value`, `name { ... }` or `name: [a, b]`.

    A field does not know where it stands, so equal text can share one object. It is never changed once parsed.
    A scalar has `raw`, its value as written. A message or a list has `children`, and `offsets` from its own start.
    The children of a list bear the list's name and start at their value.
    """

    __slots__ = ("children", "decoded", "is_list", "name", "offsets", "raw", "size", "value_start")

    def __init__(
        self,
        name: str,
        size: int,
        value_start: int,
        raw: str | None = None,
        children: Sequence[Field] = (),
        offsets: Sequence[int] = (),
        is_list: bool = False,
    ) -> None:
        self.name = name
        self.size = size
        self.value_start = value_start
        self.raw = raw
        self.children = children
        self.offsets = offsets
        self.is_list = is_list
        self.decoded: Any = None  # the schema's cache

    def index_at(self, offset: int) -> int:
        """The last child that starts at or before an offset from the field's start; -1 if there is none."""
        return bisect_right(self.offsets, offset) - 1


class ParseError(NamedTuple):
    """A fault of syntax or schema, with offsets from the start of its block."""

    start: int
    end: int
    message: str
    code: str = "syntax-error"
    replacement: str | None = None  # text for the same span that would mend it
    next_block: tuple[int, int] | None = None  # the name, past this block's end, at which a missing closing shows


class Block:
    """The unit of reparsing: leading blank space and comments, then one node, declaration or fact.

    A container, such as ONNX's `graph { ... }`, is not one block. Its opening and its closing are blocks without a
    field (`nesting` 1 and -1), and what it holds are blocks whose `path` names it.
    """

    __slots__ = ("anchor", "field", "field_start", "nesting", "parse_errors", "path", "size", "state")

    def __init__(
        self,
        size: int,
        state: Hashable,
        path: tuple[str, ...] = (),
        field: Field | None = None,
        field_start: int = 0,
        parse_errors: tuple[ParseError, ...] = (),
        nesting: int = 0,
    ) -> None:
        self.size = size
        self.state = state  # all that the scanner needs to start again at this block
        self.path = path
        self.field = field
        self.field_start = field_start
        self.parse_errors = parse_errors
        self.nesting = nesting
        self.anchor = 0  # the document's record of where the block stands


class Place(NamedTuple):
    """A span, counted from the start of a block, so that edits elsewhere leave it valid."""

    block: Block
    start: int
    end: int


class Edit(NamedTuple):
    place: Place
    text: str


class At(NamedTuple):
    """A field where it stands in a block."""

    block: Block
    field: Field
    start: int

    @property
    def place(self) -> Place:
        return Place(self.block, self.start, self.start + self.field.size)

    @property
    def name_place(self) -> Place:
        """The field's name; for an element of a list, its value."""
        size = min(len(self.field.name), self.field.value_start) or self.field.size
        return Place(self.block, self.start, self.start + size)

    @property
    def value_place(self) -> Place:
        return Place(self.block, self.start + self.field.value_start, self.start + self.field.size)

    def children(self) -> Iterator[At]:
        """The fields directly inside, as written: a list is one child."""
        block, field, start = self
        for child, offset in zip(field.children, field.offsets, strict=True):
            yield At(block, child, start + offset)

    def values(self) -> list[At]:
        """The elements of a list, or else the field itself."""
        return list(self.children()) if self.field.is_list else [self]

    def all(self, name: str) -> list[At]:
        """Every value of a repeated field, however it is spelt."""
        block, field, start = self
        found: list[At] = []
        for index, child in enumerate(field.children):
            if child.name == name:
                found += At(block, child, start + field.offsets[index]).values()
        return found

    def get(self, *path: str) -> At | None:
        """The last value under a path of field names."""
        at = self
        for name in path:
            found = at.all(name)
            if not found:
                return None
            at = found[-1]
        return at


class Syntax(Protocol):
    """A parser that can start again at any block."""

    @property
    def start(self) -> Hashable:
        """The state at the start of a file."""

    @property
    def comment(self) -> str:
        """What starts a line comment."""

    def scan(self, text: str, state: Hashable) -> Iterator[Block]:
        """Blocks that tile `text`, lazily. It never fails.

        The last block has no field: it holds what trails, and may be empty. A block depends only on its state,
        its own text and the text of the next two blocks.
        """

    def fields(self, text: str, path: tuple[str, ...]) -> list[tuple[Field, int]] | None:
        """The nodes in a piece of the field at a path of names, with their offsets. None if it has any fault."""

    def format(self, text: str, indent: str) -> str:
        """Text without syntax errors in the standard layout, with its comments, meaning and line ends."""
