"""Shape rules written as patterns, such as `[*,n,n] [*,n,k] -> [*,n,k]`.

A letter is a dim that is equal wherever it stands, a number is itself, and `?` is any dim. `*` stands for leading dims
that are equal wherever it stands, and `_` for any shape. The last pattern of a side also serves the tensors after it.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from shapelens.dialects.tensorflow.operation import Op, joined
from shapelens.shapes.checks import require_dim, require_rank, same_shape
from shapelens.shapes.dims import Dim
from shapelens.shapes.failure import Side
from shapelens.shapes.tensor import Shape, Tensor

_Pattern = tuple[bool, tuple[str, ...]]  # whether it has leading dims, and the others


@cache
def _parse(side: str) -> tuple[_Pattern | None, ...]:
    words = (None if word == "_" else [*filter(None, word[1:-1].split(","))] for word in side.split())
    return tuple(None if w is None else ("*" in w, tuple([dim for dim in w if dim != "*"])) for w in words)


def _spread(side: str, count: int) -> Iterator[tuple[int, _Pattern]]:
    patterns = _parse(side)
    for index in range(count if patterns else 0):
        if pattern := patterns[min(index, len(patterns) - 1)]:
            yield index, pattern


def _bind(op: Op, side: str) -> tuple[dict[str, Dim], Shape | None]:
    dims: dict[str, Dim] = {}
    owners: dict[str, Side] = {}
    leading: dict[int, Tensor] = {}
    for index, (leads, letters) in _spread(side, len(op.inputs)):
        count = len(letters)
        x = require_rank(op[index], min=count, input=index) if leads else op.ranked(index, count)
        first = (x.rank or count) - count
        if leads:
            leading[index] = Tensor(None, x.shape and x.shape[:first])
        for axis, letter in enumerate(letters, first):
            if letter.isdigit():
                require_dim(x, axis, int(letter), input=index)
            elif letter != "?":
                dims[letter] = require_dim(x, axis, dims.get(letter), input=index, other=owners.get(letter))
                if x.dim(axis) is not None:
                    owners.setdefault(letter, Side(index, axis))
    return dims, same_shape(list(leading.values()), list(leading)).shape


def match(op: Op, inputs: str) -> dict[str, Dim]:
    """Checks the inputs, and gives the dim behind each letter."""
    return _bind(op, inputs)[0]


def apply(op: Op, pattern: str) -> list[Tensor]:
    inputs, _, outputs = pattern.partition("->")
    dims, leading = _bind(op, inputs)
    results = [Tensor()] * len(op.outputs)
    for index, (leads, letters) in _spread(outputs, len(results)):
        own = tuple([int(letter) if letter.isdigit() else dims.get(letter) for letter in letters])
        results[index] = joined(leading if leads else (), own)
    return results
